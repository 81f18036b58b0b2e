"""Bad records are counted or left out, and nothing in a file is passed over in silence."""

import os
import tarfile

import h5py
import numpy as np
import pytest
from helpers import rna, write
from test_format_tools import EXPECTED, TOYS, predicted

from bench.errors import UserError
from bench.reading.reader import read
from bench.structure import from_brackets

TOY = TOYS[0]
CT = f"{len(TOY.seq)} {{}}\n{TOY.rows('ct')}"
# A record, whose name goes into {}, and the same with a fault.
RECORDS = {
    "brackets.dbn": (f">{{}}\n{TOY.seq}\n{TOY.right}\n", f">{{}}\n{TOY.seq}\n{TOY.right[1:]}\n"),
    "no structure.dbn": (f">{{}}\n{TOY.seq}\n{TOY.right}\n", f">{{}}\n{TOY.seq}\n"),
    "a.st": (f"#Name: {{}}\n{TOY.seq}\n{TOY.right}\n", f"#Name: {{}}\n{TOY.seq}\n"),
    "short.ct": (CT, "".join(CT.splitlines(keepends=True)[:-1])),
    "partner.ct": (CT, CT.replace(" 17 2\n", " 71 2\n")),
    "a.bpseq": (f">{{}}\n{TOY.rows('bpseq')}", f">{{}}\n{TOY.rows('bpseq').replace('G 17', 'G 71')}"),
    "a.sto": (f"{{}} {TOY.seq}\n#=GC SS_cons {TOY.right}\n//\n", f"{{}} {TOY.seq}\n//\n"),
    "cell.csv": (f"{{}},{TOY.seq},{TOY.right}\n", f"{{}},{TOY.seq},(((\n"),
    "unquoted.csv": (f"{{}},{TOY.seq},{TOY.right}\n", f"{{}},{TOY.seq},[[2, 17]]\n"),
}


@pytest.mark.parametrize("name", RECORDS)
def test_bad_records_are_counted_or_left_out(name):
    good, bad = RECORDS[name]
    header = "id,sequence,structure\n" if name.endswith(".csv") else ""
    write(name, header + "".join(text.format(f"r{n}") for n, text in enumerate([good, bad, good, bad, good])))
    with pytest.raises(UserError, match=rf"(?s)^{name}, line \d+.*2 of the 5 records.*skip_invalid = true"):
        read(name)
    left_out = []
    kept = read(name, left_out=left_out)
    assert [(one.id, one.pairs.tolist()) for one in kept] == [(id, EXPECTED[1]) for id in ("r0", "r2", "r4")]
    assert [one.id for one in left_out] == ["r1", "r3"]


def test_a_bad_file_in_a_folder_is_left_out_by_its_name():
    write("in/good.ct", CT.format("title"))
    write("in/bad.ct", CT.format("title") + RECORDS["short.ct"][1].format("next"))
    write("in/cut.bpseq", TOY.rows("bpseq").replace("G 17", "G"))
    left_out = []
    assert [one.id for one in read("in", left_out=left_out)] == ["good"]
    assert [one.id for one in left_out] == ["bad", "cut"]


def test_records_are_not_all_left_out():
    with pytest.raises(UserError, match="2 of the 2 records"):
        read(write("a.dbn", ">a\nGAAAC\n(..)\n>b\nGAAAC\n((..)\n"), left_out=[])


COMMENTED = {
    "dbn": lambda t, comment: f"{comment}\n>{t.id}\n{t.seq}\n{t.right}\n",
    "ct": lambda t, comment: f"{comment}\n{len(t.seq)} {t.id}\n{t.rows('ct')}",
    "bpseq": lambda t, comment: f">{t.id}\n{t.rows('bpseq')}{comment}\n",
    "st": lambda t, comment: f"#Name: {t.id}\n{comment}\n{t.seq}\n{t.right}\n{'E' * 20}\n{'N' * 20}\n",
    "stockholm": lambda t, comment: f"# STOCKHOLM 1.0\n{comment}\n{t.id} {t.seq}\n#=GC SS_cons {t.right}\n//\n",
    "csv": lambda t, comment: f"{comment}\nid,structure\n{t.id},{t.right}\n",
}


@pytest.mark.parametrize("format", COMMENTED)
def test_a_structure_in_a_comment_must_agree(format):
    queries = [rna(TOY.right, TOY.seq).query()]
    for other in (TOY.other, (from_brackets(TOY.other) + 1).tolist()):
        with pytest.raises(UserError, match=r"2 structures that differ|a comment holds a further structure"):
            predicted(write("out", COMMENTED[format](TOY, f"# predicted: {other}")), queries)
    assert predicted("out", queries, format=format) == EXPECTED[1:]
    assert predicted(write("out", COMMENTED[format](TOY, f"# predicted: {TOY.right}")), queries) == EXPECTED[1:]


def test_a_link_in_a_tar_is_followed_or_refused():
    write("in/store/a.dbn", f"{TOY.seq}\n{TOY.right}\n")
    os.symlink("store/a.dbn", "in/b.dbn")
    with tarfile.open("in.tar", "w") as archive:
        archive.add("in")
    assert [one.id for one in read("in.tar")] == [one.id for one in read("in")] == ["b", "a"]
    os.symlink("../elsewhere.dbn", "in/c.dbn")
    with tarfile.open("in.tar", "w") as archive:
        archive.add("in")
    with pytest.raises(UserError, match=r"in/c\.dbn: .*a link.*tar -h"):
        read("in.tar")


@pytest.mark.parametrize("kind", ["link", "virtual", "external"])
def test_hdf5_whose_numbers_lie_in_another_file_is_refused(kind):
    with h5py.File("other.h5", "w") as other, h5py.File("out.h5", "w") as file:
        other["x"] = np.zeros((20, 20))
        if kind == "link":
            file["rna_1"] = h5py.ExternalLink("other.h5", "x")
        elif kind == "virtual":
            layout = h5py.VirtualLayout((20, 20), "f8")
            layout[:] = h5py.VirtualSource(other["x"])
            file.create_virtual_dataset("rna_1", layout)
        else:
            file.create_dataset("rna_1", (20, 20), "f8", external="raw.bin")
    with pytest.raises(UserError, match="'rna_1' lie in another file"):
        predicted("out.h5")


def test_folders_called_train_set_and_the_like_are_splits():
    for folder in ("train_set", "valid_set", "test_set", "TrainingSet", "contest"):
        write(f"in/{folder}/{folder}-1.dbn", f"{TOY.seq}\n{TOY.right}\n")
    assert [one.split for one in read("in")] == ["train", None, "test", "train", "valid"]


@pytest.mark.parametrize("format", ["ct", "bpseq", "csv"])
def test_a_structure_in_a_title_must_agree(format):
    body = {"ct": TOY.rows("ct"), "bpseq": TOY.rows("bpseq"), "csv": f"id,sequence,structure\na,{TOY.seq},{TOY.right}"}
    with pytest.raises(UserError, match="line 1: a comment holds a further structure"):
        read(write("out", f"predicted as {TOY.other}\n{body[format]}"))
