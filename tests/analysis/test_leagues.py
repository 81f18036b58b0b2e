"""Who is ranked and tested against whom, what an input adds, and the columns of cost."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import ROOT, bench
from pytest import approx
from scipy import stats

from bench.analysis.board import Board, boards, by_name
from bench.analysis.contest import rivals, standing
from bench.results.records import Cost, Costs
from bench.results.schema import Encoder, Result
from bench.results.store import Store, load
from bench.tables import render
from bench.tables.leaderboard import leaderboard
from bench.tables.matrix import TaskColumn
from bench.tables.paper import models_by_tasks
from bench.tables.task import inputs_table
from bench.wording.notes import rank_in_words
from bench.wording.verdicts import Verdict

COST = Cost(
    processor="any",
    lengths=[100, 300],
    seconds=[0.01, 0.456],
    times_rnafold=[2, 7.6],
    peak_megabytes=[40, 1234.5],
    start_up_seconds=1,
    time_limit=120,
    stopped="over 120 s at 1,000 nt",
)


def passed_off(stored, **changes):
    result = load(ROOT / f"results/pdb/{stored}.json", Result)
    return result.model_copy(update={"model": result.model.model_copy(update=changes)})


@pytest.fixture
def board():
    """The best score of all is made to come from SHAPE data, by a model that also claims to be the baseline."""
    shape = passed_off("squarna", name="shape", inputs=["reactivity"], sequence_only="rnafold", role="baseline")
    aligned = passed_off("copy-nearest", name="aligned", inputs=["alignment"], sequence_only="absent", role=None)
    bases = passed_off("one-hot-3", name="bases", readout="with-bases", role=None)
    return Board("pdb", [shape, aligned, bases, *map(passed_off, ("rnafold", "linearfold-c", "one-hot-3"))])


def test_each_set_of_inputs_and_each_reading_is_ranked_apart(board):
    rows = leaderboard(board, board.headline).records
    assert [(row["league"], row["rank"]) for row in rows] == [
        ("predictor", 1),
        ("predictor", 2),
        ("predictor+reactivity", 1),
        ("predictor+alignment", 1),
        ("probe", 1),
        ("with-bases", 1),
    ]
    shape = by_name(board.results)["shape"]
    assert rank_in_words(board, shape) == "The only ranked predictor given measured reactivities."


def test_a_model_with_further_inputs_is_no_rival_or_baseline_of_one_without(board):
    named = by_name(board.results)
    assert board.with_role("baseline") is named["rnafold"]
    assert set(board.over_baseline(board.headline)) == {"linearfold-c", "one-hot-3", "bases"}
    assert not any(one.model.inputs for one in standing(board, "linearfold-c").others)
    assert rivals(board, named["shape"]) == dict.fromkeys(
        ["the same program from the sequence alone", "the baseline"], named["rnafold"]
    )
    cautions = Verdict(board, named["rnafold"], named["shape"], board.headline).cautions
    assert any(line.startswith("Only shape is given measured reactivities") for line in cautions)


def test_what_an_input_adds_is_the_paired_test_against_the_same_program(board):
    (row,) = inputs_table(board, board.headline).records
    shape, plain = (board.by_rna(by_name(board.results)[name], "bp_f1") for name in ("shape", "rnafold"))
    test = stats.ttest_rel(shape, plain)
    assert (row["inputs"], row["model"], row["sequence_only"]) == ("reactivity", "shape", "rnafold")
    assert [row[key] for key in ("added", "ci_low", "ci_high", "p")] == approx(
        [(shape - plain).mean(), *test.confidence_interval(), test.pvalue]
    )
    assert inputs_table(Board("pdb", [passed_off("rnafold")]), board.headline) is None


def test_an_untrained_map_has_no_unknown_training_and_shows_its_precision_by_its_score():
    untrained = Encoder(layer=1, last_layer=1, untrained=True, architecture="any")
    twin = passed_off("contrafold", readout="dependency", encoder=untrained, training_data=[], kind="python")
    twin.leakage = None
    board = Board("pdb", [twin])
    table = leaderboard(board, board.headline)
    assert table.records[0]["training_set"] is None and not board.exposure(twin).undeclared
    assert table.cells[0][2].details == [f"average precision {twin.metric('bp_average_precision').value:.3f}"]


def test_dependency_maps_are_ranked_and_tested_by_average_precision():
    first, second = (passed_off("contrafold", name=name, readout="dependency") for name in "ab")
    # The first gets the worse F1 and the better average precision.
    first.rnas.counts["correct"] = [0] * 62
    second.rnas.values["bp_average_precision"] = [0.1] * 62
    second.metrics = {name: one for name, one in second.metrics.items() if name != "bp_average_precision"}
    board = Board("pdb", [first, second, passed_off("rnafold")])
    rows = leaderboard(board, board.headline).records
    assert [(row["model"], row["rank"]) for row in rows] == [("rnafold", 1), ("a", 1), ("b", 2)]
    assert rows[2]["bp_average_precision"] == approx(0.1)
    contest = standing(board, "b")
    assert (contest.view.field, contest.others) == ("bp_average_precision", [first])
    assert board.over_baseline(board.headline) == {}
    row = models_by_tasks([TaskColumn(board, board.headline, board.listed)]).records[2]
    assert (row["pdb rank"], row["pdb bp_average_precision"]) == (2, approx(0.1))


def test_tables_show_the_size_and_the_cost():
    shutil.copytree(ROOT / "results/pdb", "results/pdb")
    store = Store(Path("results"))
    store.save(store.costs_path, Costs(models={"squarna": COST}))
    chosen = "table", "--model", "squarna", "--format", "json"
    assert "times_rnafold" not in bench(*chosen).out
    (row,) = json.loads(bench(*chosen, "--cost").out)
    assert [row[key] for key in ("times_rnafold", "seconds", "peak_megabytes")] == [7.6, 0.456, 1234.5]
    (board,) = boards([passed_off("squarna", parameter_count=4_760_000)], store)
    text = render(leaderboard(board, board.headline), "markdown")
    assert "4.8 M" in text and "7.6 (0.46 s, 1,234 MB)" in text
    assert "Timing was stopped for" in text and "(over 120 s at 1,000 nt)." in text


def test_a_users_model_does_not_inherit_the_cost_of_a_built_in_one_of_its_name(monkeypatch):
    shipped = Store(Path("shipped"))
    shipped.save(shipped.costs_path, Costs(models={"squarna": COST}))
    monkeypatch.setattr("bench.analysis.board.reference_store", lambda: shipped)
    mine, ours = passed_off("squarna", built_in=False), passed_off("squarna", name="squarna@reference")
    (board,) = boards([mine, ours], Store(Path("results")))
    assert (board.cost(mine), board.cost(ours)) == (None, COST)


def test_a_built_in_model_with_changed_settings_does_not_inherit_the_shipped_cost(monkeypatch):
    shipped = Store(Path("shipped"))
    shipped.save(shipped.costs_path, Costs(models={"rnafold": COST}))
    monkeypatch.setattr("bench.analysis.board.reference_store", lambda: shipped)
    (board,) = boards([result := passed_off("rnafold")], Store(Path("results")))
    result.non_standard = {"task.train_size": 5}
    assert board.cost(result) == COST
    result.non_standard = {"model.method": "mea"}
    assert board.cost(result) is None


def test_what_an_input_adds_is_never_measured_against_other_settings_or_another_program():
    def partner(changes, *others):
        shape = passed_off("rnafold", name="shape", inputs=["reactivity"], sequence_only="rnafold")
        shape.non_standard = changes
        return Board("pdb", [shape, *others]).sequence_only(shape)

    shipped, changed = passed_off("rnafold", name="rnafold@reference"), passed_off("rnafold-mea", name="rnafold")
    changed.non_standard = {"model.method": "mea"}
    assert partner({}, changed) is None
    assert partner({}, passed_off("squarna", name="rnafold", built_in=False)) is None
    assert partner({"model.method": "mea"}, shipped) is None
    assert partner({"model.method": "mea"}, shipped, changed) is changed
    assert partner({"model.slope": 2.6}, shipped, changed) is shipped


def test_a_probe_borrows_the_spread_of_no_floor_that_is_read_in_another_way():
    floor = load(ROOT / "results/atlas/one-hot-3.json", Result)
    probe = load(ROOT / "results/atlas/one-hot.json", Result)
    with_bases = floor.model_copy(
        update={"model": floor.model.model_copy(update={"name": "bases", "readout": "with-bases"})}
    )
    assert Board("atlas", [with_bases, floor, probe]).spread_source(probe) is floor
