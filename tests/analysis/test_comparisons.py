"""Fair comparisons: the spread between runs, ranks, leaks, breakdowns and gaps."""

import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import QUICK, ROOT, TOY_TASK, bench, result, rna, run_config, write, write_table
from pytest import approx

from bench import load_results
from bench.analysis.board import Board, boards, by_name
from bench.analysis.breakdowns import breakdown
from bench.analysis.contest import Contest
from bench.analysis.gaps import counterparts, gaps
from bench.analysis.views import View
from bench.results.schema import Leakage, Result, Seeds
from bench.results.store import Store, load
from bench.results.verify import trusted
from bench.scoring import metrics
from bench.scoring.measures import measure
from bench.scoring.paired import Spread, difference
from bench.scoring.summary import Scores
from bench.structure import Prediction, from_brackets
from bench.tables.breakdown import breakdown_table
from bench.tables.leaderboard import leaderboard
from bench.tables.matrix import TaskColumn, matrix_rows
from bench.tables.paper import models_by_tasks
from bench.wording.verdicts import Verdict

LINEAR_PARTITION = "published-linearpartition-c"
FORMAT_1 = ROOT / "tests/fixtures/format-1"


def committed(task, *models):
    return [load(Store(ROOT / "results").result_path(task, model), Result) for model in models]


def committed_board(task, *models):
    """With the audits, and by name."""
    store = Store(ROOT / "results")
    results = committed(task, *models) if models else trusted(store, [task])
    (board,) = boards(results, store)
    return board, by_name(board.results)


def test_a_probe_is_tested_with_its_own_spread_between_seeds_or_the_floors():
    board, named = committed_board("atlas", "one-hot-3", "one-hot", "rnafold")
    floor, probe, rnafold = named["one-hot-3"], named["one-hot"], named["rnafold"]
    spread = Spread(floor.seeds.sd, 5, 1)
    assert [board.spread(one, board.headline) for one in (floor, probe, rnafold)] == [spread, spread, None]
    scores = [board.by_rna(one, "bp_f1") for one in (floor, probe)]
    found = board.difference(floor, probe, board.headline)
    assert found == difference(*scores, board.family_codes, [spread, spread])
    # Its best and worst seed differ by 0.025, which the spread alone must cover.
    assert difference(scores[0] + np.ptp(floor.seeds.values), scores[0], board.family_codes, [spread] * 2).p > 0.05


@pytest.mark.parametrize("task", ["bprna-new", "archiveii-family"])
def test_ranks_follow_the_score_in_two_leagues(task):
    board, named = committed_board(task)
    for is_probe in (False, True):
        peers = [one for one in board.ranked if (one.model.protocol == "probe") == is_probe]
        scores = [one.headline().value for one in peers]
        places = [board.place(one, board.headline) for one in peers]
        assert [place.rank for place in places] == [1 + sum(other > score for other in scores) for score in scores]
        tests = board.compare_pairs([(peers[0], other) for other in peers[1:]], board.headline)
        assert [place.tied for place in places] == [False, *(not test.significant for test in tests)]
    if task == "bprna-new":
        rnafold, published = (board.place(named[name], board.headline) for name in ("rnafold", LINEAR_PARTITION))
        assert rnafold.standing and not published.standing and rnafold.rank < published.rank


def test_equal_scores_share_a_rank_and_a_model_alone_has_won_nothing():
    board, _ = committed_board("atlas", "rnafold", "published-rnafold", "published-one-hot", "one-hot-3")
    places = {name: (place.rank, place.standing) for name, place in board.ranking(board.headline).items()}
    assert places == {
        "published-rnafold": (1, "best"),
        "rnafold": (1, "best"),
        "published-one-hot": (3, None),
        "one-hot-3": (1, None),
    }


@pytest.mark.parametrize(
    ("task", "model", "leaked", "marked"),
    [
        ("archiveii-kfold", "published-sincfold", 3219, True),  # 692 are identical
        ("archiveii-kfold", "one-hot-3", 2237, True),
        ("bprna-ts0", "published-sincfold", 365, False),
        ("bprna-ts0", "one-hot-3", 127, False),
        ("bprna-ts0", "efold", None, True),
        ("bprna-ts0", "rnafold", None, False),
    ],
)
def test_a_model_leaks_what_the_set_that_it_trained_on_does(task, model, leaked, marked):
    board, named = committed_board(task, model)
    exposure = board.exposure(named[model])
    assert (exposure.leaked and len(exposure.leaked), exposure.trained_on_test_rnas) == (leaked, marked)
    assert not exposure.undeclared


def test_one_rule_for_a_model_trained_here_and_one_that_names_the_same_folds(toy):
    # The second RNA trains and the first is tested: one is now a near copy of the other.
    write_table("toy.csv", [toy[0], replace(toy[0], id="relative", sequence=toy[0].sequence[:-1] + "U"), *toy[2:]])
    write("bench.toml", TOY_TASK)
    bench("export", "toy", "--folds", "folds")
    imported = '[models.{}]\nkind = "predictions"\npath = "toy.csv"\n'
    models = imported.format("honest") + 'training_sequences = "folds"\n' + imported.format("silent")
    models += imported.format("cheat") + 'training_sequences = "toy.csv"\n[models.one-hot-3]\n'
    run_config(TOY_TASK + models + QUICK)
    (board,) = boards(load_results(), Store(Path("results")))
    found = {one.model.name: board.exposure(one) for one in board.results}
    assert found["honest"] == found["one-hot-3"] and toy[0].id in found["honest"].leaked
    assert [name for name, one in found.items() if one.trained_on_test_rnas] == ["cheat"]
    assert [name for name, one in found.items() if one.undeclared] == ["silent"]
    for by in ("seen", "identity"):
        for means in breakdown(board, board.headline, by).means.values():
            assert set(means) == set(found) and means["honest"].n == means["one-hot-3"].n
    (without,) = json.loads(bench("compare", "toy", "one-hot-3", "silent", "--without-leaked", "--json").out)[
        "comparisons"
    ]
    assert without["n"] == len(board.ids) - len(found["one-hot-3"].leaked)


def test_training_on_the_test_rnas_is_marked_even_where_the_split_leaks_them_all(toy):
    near_copies = [replace(toy[0], id=f"copy-{size}", sequence=toy[0].sequence + "A" * size) for size in range(4)]
    write_table("toy.csv", near_copies)
    model = '[models.cheat]\nkind = "predictions"\npath = "toy.csv"\ntraining_sequences = "toy.csv"\n'
    run_config(TOY_TASK + 'split = "kfold"\nfolds = 2\n[models.copy-nearest]\n' + model)
    (board,) = boards(load_results(), Store(Path("results")))
    cheat, lookup = (board.exposure(by_name(board.results)[name]) for name in ("cheat", "copy-nearest"))
    assert cheat.leaked == lookup.leaked == cheat.identical == set(board.ids)
    assert cheat.trained_on_test_rnas and not lookup.trained_on_test_rnas


def test_a_breakdown_follows_the_mean_and_the_scoring():
    board, named = committed_board("archiveii-family", "published-ernie-rna", "rnafold")

    def band(scoring, unit):
        means = breakdown(board, View(scoring, unit), "length").means["100–149"]
        return [means[name].value for name in ("published-ernie-rna", "rnafold")]

    assert band("exact", "family") == approx([0.585, 0.683], abs=5e-4)
    assert band("exact", "rna") == approx([0.79, 0.62], abs=5e-3)
    by_family = breakdown(board, View("slip", "family"), "family", [named["rnafold"]]).means
    assert [means["rnafold"].value for means in by_family.values()] == approx(named["rnafold"].families.f1_slip)


def test_a_split_by_similarity_is_set_against_k_folds_by_its_own_groups(toy):
    # The toy RNAs are so short that they leak each other by chance, so each family gets a tail of its own.
    tails = {one.family: "".join(random.Random(one.family).choices("ACGU", k=50)) for one in toy}
    rnas = [replace(one, sequence=one.sequence + tails[one.family], family=None, clan=None) for one in toy]
    write_table("toy.csv", rnas)
    tasks = "".join(f'[tasks.{split}]\ndata = "toy.csv"\nsplit = "{split}"\n' for split in ("kfold", "similarity"))
    run_config(tasks + "link_f1 = 0.95\n[models.copy-nearest]\n")
    ((seen, unseen),) = counterparts(boards(load_results()))
    (gap,) = gaps(seen, unseen)
    assert (seen.name, gap.trained, gap.drop.n) == ("kfold", "here", len(set(unseen.families)))
    assert gap.unseen == approx(gap.result.headline().value) and gap.drop.mean > 0


def test_a_board_without_some_rnas_is_the_board_of_the_rest(toy):
    run_config(TOY_TASK + 'split = "none"\n[models.rnafold]\n[models.rnafold-mea]\n')
    left_out = [one.id for one in toy[:15]]  # a whole family, and part of another
    write_table("toy.csv", toy[15:])
    bench("run-all", "--results", "rest")
    ours, theirs = boards(load_results())[0].without(left_out), boards(load_results("rest"))[0]
    assert (ours.ids, ours.families) == (theirs.ids, theirs.families)
    for one, other in zip(ours.results, theirs.results, strict=True):
        assert ours.metrics(one) == other.metrics
        assert [ours.estimate(one, view) for view in ours.views] == [
            theirs.estimate(other, view) for view in ours.views
        ]
    for view in ours.views:
        assert leaderboard(ours, view).records == leaderboard(theirs, view).records
        assert ours.difference(*ours.results, view) == theirs.difference(*theirs.results, view)


def test_models_trained_on_different_sets_have_that_in_words_and_in_a_papers_table_a_letter():
    board, _ = committed_board("atlas", "published-sincfold", "squarna", "rnafold")
    assert [row["training_set"] for row in leaderboard(board, board.headline).records] == [
        "the task’s whole training split",
        "SRtrain150",
        None,
    ]
    columns = [TaskColumn(board, board.headline, board.listed)]
    assert [row["atlas marks"] for row in models_by_tasks(columns).records] == ["a", "b", ""]
    assert [row["atlas marks"] for row in matrix_rows(columns, lambda *_: {})] == ["", "", ""]


def searched(result, leaked, *names):
    """As if a search of these public sets had found the first `leaked` test RNAs."""
    ids = result.rnas.id[:leaked]
    about = {"training_file": "", "training_hash": "h", "training_size": 9, "shuffled_rate": 0}
    return result.model_copy(update={"leakage": Leakage(leaked=ids, identical=ids, searched=list(names), **about)})


@pytest.mark.parametrize(("leaked", "marked"), [(0, False), (1, False), (2, True)])
def test_the_mark_needs_over_one_percent_once_the_training_set_is_searched(leaked, marked):
    contrafold, rnafold = committed("atlas", "contrafold", "rnafold")
    counted = searched(contrafold, leaked, "S-Processed")
    board = Board("atlas", [counted, rnafold])
    (row,) = (row for row in leaderboard(board, board.headline).records if row["model"] == "contrafold")
    assert (row["leaked"], bool(row["leak_mark"]), row["training_set"]) == (leaked, marked, "S-Processed")
    cautions = Verdict(board, counted, rnafold, board.headline).cautions
    assert any("†" in line for line in cautions) == marked
    assert len(Contest(board, board.headline, counted, [rnafold]).without_leaked().board.ids) == 100 - leaked


def test_data_that_was_not_searched_keeps_its_mark():
    result = searched(*committed("atlas", "efold"), 0, "Ribonanza")
    exposure = Board("atlas", [result]).exposure(result)
    assert exposure.trained_on_test_rnas and exposure.overlap == ("bpRNA-1m",)


@pytest.mark.parametrize("model", ["rnafold-mea", "efold"])
def test_without_leaked_works_for_a_program_with_no_counted_leak(model):
    printed = bench("compare", "atlas", model, "rnafold", "--without-leaked", "--results", ROOT / "results").out
    assert "on 100 RNAs" in printed and "none was left out" in printed


def test_the_same_predictions_stored_as_three_runs_are_one_run():
    efold, rnafold = committed("atlas", "efold", "rnafold")
    seeds = Seeds(metric="bp_f1", values=[efold.headline().value] * 3, mean=efold.headline().value, sd=0, averaged=True)
    thrice = efold.model_copy(update={"seeds": seeds, "runs": [efold.rnas, efold.rnas]})
    thrice.model.built_in = False
    board = Board("atlas", [thrice, rnafold])
    assert [leaderboard(board, board.headline).records[0][key] for key in ("sd", "runs")] == [None, 1]
    assert "not known for efold" in " ".join(Verdict(board, thrice, rnafold, board.headline).cautions)

    two = thrice.model_copy(update={"runs": [efold.rnas, rnafold.rnas]})
    board = Board("atlas", [two, rnafold])
    sd = np.std([efold.headline().value, rnafold.headline().value], ddof=1)
    assert board.spread(two, board.headline) == Spread(approx(sd), 2, 2)
    assert "A third run would help." in " ".join(Verdict(board, two, rnafold, board.headline).cautions)


def test_a_breakdown_counts_the_rnas_with_no_prediction():
    board, _ = committed_board("bprna-ts0", "published-ufold", "rnafold")
    rows = breakdown_table([breakdown(board, board.headline, "length")]).records
    assert sum(row["published-ufold not_predicted"] or 0 for row in rows) == 7
    assert not any("rnafold not_predicted" in row for row in rows)


def test_the_bands_of_length_fit_the_tasks_rnas():
    lengths = [303, *[450] * 5, *[900] * 5, *[1100] * 5, 1903]
    write_table("toy.csv", [rna("((((....))))".ljust(size, "."), name=f"r{n}") for n, size in enumerate(lengths)])
    run_config(TOY_TASK + 'split = "none"\n[models.truth]\nkind = "predictions"\npath = "toy.csv"\n')
    rows = json.loads(bench("table", "--by", "length", "--format", "json").out)
    assert [(row["length"], row["n"]) for row in rows] == [("300–599", 6), ("600–999", 5), ("1000–1999", 6)]


def test_a_task_of_pseudoknots_has_the_f1_of_crossing_pairs_beside_its_headline():
    board, named = committed_board("pdb-spot", "published-spot-rna", "rnafold")
    assert "bp_f1_crossing" not in leaderboard(board, board.headline).data_keys
    board.task.speaks_for = "pseudoknots"
    table, counts = leaderboard(board, board.headline), named["published-spot-rna"].rnas.evidence
    pairs = counts["knotted"] + counts["knotted_predicted"]
    assert [column.key for column in table.columns[2:4]] == ["f1", "bp_f1_crossing"]
    by_hand = np.mean(2 * counts["crossing_correct"][pairs > 0] / pairs[pairs > 0])
    assert [row["bp_f1_crossing"] for row in table.records] == approx([by_hand, 0])


def test_a_method_that_made_the_references_is_unranked(toy):
    oracle = '[models.oracle]\nkind = "predictions"\npath = "toy.csv"\n'
    run_config(TOY_TASK + 'references_from = "ViennaRNA"\n[models.mine]\nkind = "rnafold"\n' + oracle)
    (board,) = boards(load_results())
    ranks = {one.model.name: (bool(board.place(one, board.headline)), board.unranked(one)) for one in board.results}
    assert ranks == {"oracle": (True, None), "mine": (False, "built on ViennaRNA, which made the references")}


@pytest.mark.parametrize(
    ("predicted", "recall", "f1"), [("((.....))....", 0, 0), ("(...[...)..].", 2 / 3, 0.8), ("((..[..))..].", 1, 1)]
)
def test_a_pseudoknot_is_recalled_only_with_both_its_sides(predicted, recall, f1):
    predictions = [Prediction(from_brackets(brackets)) for brackets in (predicted, "(...)")]
    columns = measure([rna("((..[..))..]."), rna("(...)")], predictions)
    found = Scores([metrics.Evidence(columns)], [None, None]).summary()
    assert (found["bp_recall_crossing"].value, found["bp_recall_crossing"].n) == (approx(recall), 1)
    assert found["bp_f1_crossing"].value == approx(f1)


def test_one_declaration_adds_a_metric_and_old_results_still_verify(toy):
    shutil.copytree(FORMAT_1, "old")
    declared = metrics.Metric(
        "pairs_per_base", "", "", lambda known: known["predicted"] / known["length"], family_mean=True
    )
    metrics.METRICS.append(declared)
    try:
        run_config(TOY_TASK + "[models.rnafold]\n")
        assert {"pairs_per_base", "pairs_per_base_family_mean"} <= set(result("rnafold")["metrics"])
        bench("verify"), bench("verify", "--results", "old")
        assert all(one.metric("pairs_per_base") is None for one in load_results("old"))
        stored = result("rnafold")
        stored["metrics"]["pairs_per_base"]["value"] = 0.9
        write("results/toy/rnafold.json", json.dumps(stored))
        assert "pairs_per_base.value is 0.9" in bench("verify", code=1).out
    finally:
        metrics.METRICS.remove(declared)


def test_a_count_that_was_never_stored_is_absent_and_not_zero():
    for one in load_results(FORMAT_1):
        assert "crossing_correct" not in one.rnas.evidence and one.metric("bp_recall_crossing") is None


def edited_f1(stored):
    stored["metrics"]["bp_f1"]["value"] = 0.99


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("rnafold-mea", edited_f1, "metrics.bp_f1.value is 0.99"),
        ("copy", lambda stored: None, "it belongs at toy/rnafold-mea.json"),
        ("copy", lambda stored: stored["model"].update(name="copy"), "it is the same run as"),
    ],
)
def test_an_edited_or_copied_result_is_refused_by_name(name, change, message):
    shutil.copytree(FORMAT_1, "results")
    stored = result("rnafold-mea")
    change(stored)
    write(f"results/toy/{name}.json", json.dumps(stored))
    assert f"results/toy/{name}.json: {message}" in bench("build-site", code=2).err
    assert not Path("site/index.html").exists()
    assert message in bench("verify", code=1).out


def test_one_model_really_run_under_two_names_is_no_copy(toy):
    run_config(TOY_TASK + '[models.rnafold]\n[models.again]\nkind = "rnafold"\n')
    assert "2 of 2 results hold" in bench("verify").out
