"""A name that is given twice never hides what stood under it first."""

import io
import json
import os
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from helpers import bench, write
from test_format_tools import EXPECTED, QUERIES, TOYS, predicted

from bench import score
from bench.errors import UserError
from bench.models.imported.embeddings import Embeddings
from bench.reading.options import ReadOptions
from bench.reading.reader import read, read_measured
from bench.reading.sequences import read_sequences

pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")
TOY = TOYS[0]


def save_table(path, header, rows):
    if path.endswith(".parquet"):
        pyarrow.parquet.write_table(pyarrow.table(list(map(list, zip(*rows, strict=True))), names=header), path)
    elif path.endswith(".json"):
        write(path, json.dumps({"columns": header, "data": rows}))
    else:
        write(path, "".join(",".join(row) + "\n" for row in [header, *rows]))
    return path


def save_archive(path, members):
    if path.endswith(".tar"):
        with tarfile.open(path, "w") as archive:
            for name, content in members:
                archive.add(write("member", content), name)
    else:
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in members:
                archive.writestr(name, content)
    return path


TABLES = pytest.mark.parametrize("path", ["t.csv", "t.json", "t.parquet"])


@TABLES
def test_two_columns_of_structures_under_one_name_are_rivals(path):
    save_table(path, ["id", "ss", "ss"], [[toy.id, toy.right, toy.other] for toy in TOYS])
    with pytest.raises(UserError, match="2 structures that differ"):
        predicted(path)
    assert predicted(path, structure="first") == EXPECTED


@TABLES
def test_other_columns_may_share_a_name(path):
    save_table(path, ["id", "structure", "note", "note"], [[toy.id, toy.right, "1", "2"] for toy in TOYS])
    assert predicted(path) == EXPECTED


def test_a_spreadsheets_empty_columns_do_not_hide_a_frames_index():
    save_table("t.csv", ["", "structure", "", ""], [[toy.id, toy.right, "", ""] for toy in TOYS])
    assert predicted("t.csv") == EXPECTED


@TABLES
@pytest.mark.parametrize("reader", [read, read_sequences])
def test_a_column_that_is_read_by_name_is_there_once(path, reader):
    save_table(path, ["sequence", "sequence", "structure"], [[TOY.seq, TOY.seq[::-1], TOY.right]])
    with pytest.raises(UserError, match=f"^{path}.*two columns are called 'sequence'"):
        list(reader(path))


def test_so_is_one_that_selects_rows():
    save_table("t.csv", ["id", "structure", "run", "run"], [[TOY.id, TOY.right, "1", "2"]])
    with pytest.raises(UserError, match="two columns are called 'run'"):
        predicted("t.csv", select={"run": "1"})


def test_a_data_frames_columns():
    frame = pd.DataFrame([[TOY.seq, TOY.seq, TOY.right]] * 3, columns=["sequence", "sequence", "structure"])
    with pytest.raises(UserError, match="reference: two columns are called 'sequence'"):
        score(frame, [TOY.right] * 3)


def test_two_runs_of_numbered_reactivities():
    numbered = [f"reactivity_{number}" for number in range(1, 7)]
    save_table("t.csv", ["id", "sequence", *numbered * 2], [["a", "GGAACC", *["0.1"] * 6, *["0.9"] * 6]])
    with pytest.raises(UserError, match="each hold a number for each base"):
        read_measured(Path("t.csv"), ReadOptions())


@pytest.mark.parametrize(
    "form", ['{{"rna_1": "{}", "rna_1": "{}"}}', '[{{"id": "rna_1", "structure": "{}", "structure": "{}"}}]']
)
def test_a_json_key_has_one_value(form):
    with pytest.raises(UserError, match=r"^t\.json, line 1: '\w+' is given twice with different values"):
        predicted(write("t.json", form.format(TOY.right, TOY.other)), QUERIES[1:])
    assert predicted(write("t.json", form.format(TOY.right, TOY.right)), QUERIES[1:]) == EXPECTED[1:]


@pytest.mark.parametrize("path", ["a.zip", "a.tar"])
def test_two_files_of_one_name_in_an_archive_are_rivals(path):
    def members(which):
        return [(f"{toy.id}.dbn", f"{toy.seq}\n{getattr(toy, which)} (-{len(which)}.0)\n") for toy in TOYS]

    assert predicted(save_archive(path, members("right") * 2)) == EXPECTED
    with pytest.raises(UserError, match="2 structures that differ"):
        predicted(save_archive(path, members("other") + members("right")))
    assert predicted(path, structure="last") == EXPECTED


def test_a_hard_link_in_a_tar_is_read_as_in_its_folder():
    os.link(write("in/a.dbn", f"{TOY.seq}\n{TOY.right}\n"), "in/b.dbn")
    with tarfile.open("in.tar", "w") as archive:
        archive.add("in")
    assert [one.id for one in read("in.tar")] == [one.id for one in read("in")] == ["a", "b"]


def test_two_arrays_of_one_name():
    def npy(value):
        np.save(stream := io.BytesIO(), np.full((len(TOY.seq),) * 2, value))
        return stream.getvalue()

    save_archive("a.npz", [("rna_1.npy", npy(0.0)), ("rna_1.npy", npy(0.01))])
    with pytest.raises(UserError, match=r"^a\.npz: 'rna_1\.npy' is given twice"):
        predicted("a.npz", QUERIES[1:])
    with pytest.raises(UserError, match=r"a\.npz: 'rna_1\.npy' is given twice"):
        Embeddings(kind="embeddings", path="a.npz").inspect(QUERIES[1:])


def test_select_takes_one_value_of_a_column():
    save_table("t.csv", ["id", "sequence", "structure"], [[toy.id, toy.seq, toy.right] for toy in TOYS])
    done = bench("score", "t.csv", "t.csv", "--select", "id=rna_1", "--select", "id=rna_2", code=2)
    assert "'id' is given twice" in done.err
