"""Several training runs are one result."""

import json
import sys
from pathlib import Path
from statistics import mean, stdev

import pytest
from helpers import QUICK, TOY_TASK, bench, result, run_config, write
from pytest import approx

from bench import load_results
from bench.analysis.board import spread_of
from bench.analysis.views import View
from bench.structure import to_brackets

RUNS = '[models.mine]\nkind = "predictions"\npath = ["0.dbn", "1.dbn", "2.dbn"]\n'
SEEDED = """
class Seeded:
    def fit(self, train, validation, seed):
        self.known = {len(rna.sequence): rna.pairs[seed:] for rna in train}
    def predict(self, sequence):
        return self.known.get(len(sequence), [])
"""


def write_run(path, rnas, dropped):
    records = (f">{rna.id}\n{rna.sequence}\n{to_brackets(rna.pairs[dropped:], len(rna.sequence))}\n" for rna in rnas)
    write(path, "".join(records))


@pytest.fixture
def runs(toy):
    """Run n lacks n pairs of each RNA. Returns each run's F1 for each test RNA."""
    tested = sorted(toy[::4], key=lambda rna: rna.id)
    for run in range(3):
        write_run(f"{run}.dbn", tested, run)
    return [[2 * (len(rna.pairs) - run) / (2 * len(rna.pairs) - run) for rna in tested] for run in range(3)]


def test_a_list_of_paths_gives_the_mean_and_the_spread(runs):
    run_config(TOY_TASK + RUNS, "--no-audit")
    (stored,) = load_results()
    means = [mean(run) for run in runs]
    assert (stored.headline().value, stored.seeds.sd) == approx((mean(means), stdev(means)))
    assert stored.seeds.values == approx(means) and stored.run_count == 3
    assert stored.frame()["bp_f1"].tolist() == approx([mean(scores) for scores in zip(*runs, strict=True)])
    assert "from counts and structures" in bench("verify").out
    edited = result("mine")
    edited["runs"][1]["counts"]["correct"][0] -= 1
    write("results/toy/mine.json", json.dumps(edited))
    assert "metrics.bp_f1.value is" in bench("verify", code=1).out


def test_an_rna_that_one_run_lacks_shows_in_the_coverage(runs, toy):
    write_run("2.dbn", toy[4::4], 2)
    run_config(TOY_TASK + RUNS, "--no-audit")
    assert result("mine")["coverage"]["reasons"] == {"not predicted in every run": 1}
    bench("verify")


def test_the_same_predictions_given_several_times_are_one_run(runs):
    write("1.dbn", "\n" + Path("0.dbn").read_text())
    run_config(TOY_TASK + RUNS, "--no-audit")
    assert result("mine")["seeds"]["values"] == approx([mean(runs[0]), mean(runs[2])])
    bench("verify")
    run_config(TOY_TASK + RUNS.replace("2.dbn", "./0.dbn"), "--no-audit")
    assert result("mine")["seeds"] is None


def test_parts_of_one_run_are_refused(runs, toy):
    for run in range(3):
        write_run(f"{run}.dbn", toy[::4][run::3], 0)
    assert "parts of one run" in run_config(TOY_TASK + RUNS, code=1).err
    assert not Path("results/toy/mine.json").exists()


def test_seeds_are_averaged_except_for_a_probe(toy):
    write("seeded_model.py", SEEDED)
    table = '[models.mine]\nkind = "python"\nobject = "seeded_model:Seeded"\n[models.one-hot-3]\n'
    run_config(TOY_TASK + table + QUICK, "--seeds", 2, "--no-audit")
    sys.modules.pop("seeded_model")
    mine, probe = load_results()
    assert mine.seeds.sd > 0 and mine.headline().value == approx(mean(mine.seeds.values))
    assert probe.run_count == 1 and probe.headline().value == probe.seeds.values[0]
    assert spread_of(probe, View("exact", "rna")).sd == approx(probe.seeds.sd)
    bench("verify")
