"""`bench restore` gives a fresh clone its structures back, and runs no model."""

import subprocess
from pathlib import Path

import pytest
from helpers import TOY_TASK, bench, files_in, run_config, write

CONFIG = TOY_TASK + 'split = "kfold"\nfolds = 2\n[models.rnafold]\n[models.copy-or-fold]\n'
CONFIG += '[models.mine]\nkind = "predictions"\npath = "mine.csv"\n'


def structures():
    return {name: data for name, data in files_in("results/toy/structures").items() if not name.startswith("folds")}


@pytest.fixture
def before(toy, monkeypatch):
    write("mine.csv", Path("toy.csv").read_text())
    run_config(CONFIG, "--no-audit", "--jobs", 1)
    found = structures()
    subprocess.run("git init -q && git add results && git clean -qfdX", shell=True, check=True)
    monkeypatch.setenv("BENCH_CACHE_DIR", "empty")
    for method in ("vienna.Rnafold.predict", "copying.Copying.predict"):
        monkeypatch.setattr(f"bench.models.baselines.{method}", None)
    return found


def test_every_kind_of_result_comes_back_as_it_was(before):
    committed = files_in("results")
    assert "Restored 3 of 3" in bench("restore").out
    assert structures() == before and files_in("results").items() > committed.items()
    assert "No result lacks" in bench("restore").out
    assert bench("verify").out.count("from counts and structures") == 3


def test_predictions_that_no_longer_give_the_counts_are_left_out(before):
    write("mine.csv", Path("toy.csv").read_text().replace("((((((....))))))", ".(((((....)))))."))
    done = bench("restore", code=1)
    assert "Restored 2 of 3" in done.out and "mine.json: its predictions no longer give its counts" in done.err
    assert not Path("results/toy/structures/predicted/mine.json.gz").exists()
    Path("bench.toml").unlink()
    assert "unknown task 'toy'" in bench("restore", code=1).err
