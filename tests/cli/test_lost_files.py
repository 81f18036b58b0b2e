"""No command replaces or deletes a file that bench did not write."""

import json
import os
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, TOY_TASK, bench, files_in, write


@pytest.mark.parametrize("command", [["export", "toy"], ["audit", "toy"], ["audit", "toy", "--train", "train.fa"]])
def test_out_leaves_other_files_alone_and_may_be_repeated(toy, command):
    write("bench.toml", TOY_TASK)
    bench("export", "toy", "--part", "train", "--out", "train.fa")
    bench(*command, "--out", "written")
    Path("link").symlink_to("toy.csv")
    Path("dangling").symlink_to("absent")
    os.mkfifo("pipe")
    before = files_in(".")
    bench(*command, "--out", "written")
    for name in ("toy.csv", "train.fa", "bench.toml", "link", "dangling", "pipe", "."):
        assert f"{name}: writing would overwrite" in bench(*command, "--out", name, code=2).err
    assert files_in(".") == before and Path("dangling").is_symlink()


def test_predictions_in_a_results_place_are_not_overwritten(toy):
    predictions = json.dumps([{"id": rna.id, "structure": "." * len(rna.sequence)} for rna in toy])
    path = write("results/toy/m.json", predictions)
    write("bench.toml", TOY_TASK + f'[models.m]\nkind = "predictions"\npath = "{path}"\n')
    assert "did not write this file" in bench("evaluate", path, "--task", "toy", "--name", "m", code=2).err
    assert "did not write this file" in bench("run-all", "--force", code=1).err
    assert path.read_text() == predictions


def test_a_result_that_was_cut_short_is_written_again(toy):
    write("bench.toml", TOY_TASK + 'split = "none"\n')
    bench("evaluate", "toy.csv", "--task", "toy", "--name", "m")
    whole = Path("results/toy/m.json").read_bytes()
    write("results/toy/m.json", whole[:100])
    bench("evaluate", "toy.csv", "--task", "toy", "--name", "m")
    assert Path("results/toy/m.json").read_bytes() == whole


def test_a_build_keeps_the_users_files_and_drops_its_own_stale_ones():
    shutil.copytree(ROOT / "tests/fixtures/format-1", "results")
    bench("build-site")
    theirs = ["assets/logo.svg", "assets/mine.js", "models/notes.html", "tasks/toy/tables/mine.csv", "tasks/x/y", "a"]
    for name in theirs:
        write(f"site/{name}", "mine")
    bench("remove", "one-hot-3")
    write("bench.toml", "[tasks.toy]\npublish_structures = false\n")
    bench("build-site")
    bench("build-site", "--out", "fresh")
    assert files_in("site") == files_in("fresh") | dict.fromkeys(theirs, b"mine")


def test_a_users_file_where_the_site_needs_its_name_stops_the_build():
    bench("build-site")
    write("site/models/one-hot-3.html", "mine")
    before = files_in("site")
    shutil.copytree(ROOT / "tests/fixtures/format-1", "results")
    assert "site/models/one-hot-3.html: bench did not make it" in bench("build-site", code=2).err
    assert files_in("site") == before
