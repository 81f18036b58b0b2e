"""What a verdict says, and the cautions that go with it."""

import json

import pytest
from helpers import ROOT, bench

from bench.analysis.board import boards
from bench.analysis.breakdowns import breakdown
from bench.results.schema import Result
from bench.results.store import Store, load
from bench.tables import render
from bench.tables.breakdown import breakdown_table
from bench.tables.leaderboard import leaderboard
from bench.wording.notes import board_notes, task_size
from bench.wording.training import training_in_words
from bench.wording.verdicts import Verdict

STORE = Store(ROOT / "results")


def committed(task, *models):
    return [load(STORE.result_path(task, model), Result) for model in models]


def verdict(task, first, second, mean=None):
    pair = committed(task, first, second)
    (board,) = boards(pair, STORE)
    return Verdict(board, *pair, board.view(mean=mean))


def test_a_model_that_trained_on_the_test_rnas_never_wins_without_that_being_said():
    arguments = "compare", "bprna-ts0", "efold", "rnafold", "--results", STORE.root
    found = verdict("bprna-ts0", "efold", "rnafold")
    assert found.sentence == "efold is significantly better than rnafold."
    assert "efold trained on test RNAs (†): the declared data (bpRNA-1m)" in found.cautions[0]
    assert bench(*arguments).out.splitlines()[1:] == found.lines
    (record,) = json.loads(bench(*arguments, "--json").out)["comparisons"]
    assert (record["verdict"], record["cautions"], record["significant"]) == (found.sentence, found.cautions, True)
    assert {"model", "other", "difference", "ci_low", "ci_high", "p", "p_corrected", "n"} < set(record)


def test_a_table_of_many_comparisons_keeps_the_cautions():
    assert "- B trained on test RNAs (†)" in bench("compare", "pdb", "rnafold", "--results", STORE.root).out


def test_two_programs_that_learn_nothing_need_no_caution():
    assert verdict("pdb", "rnafold", "rnafold-mea").cautions == []


def test_a_known_spread_is_in_the_test_and_needs_no_caution():
    found = verdict("atlas", "one-hot", "one-hot-3")
    assert "with the spread between training runs" in found.lines[2]
    assert not any("training runs" in line for line in (found.sentence, *found.cautions))


def test_an_unknown_spread_limits_the_verdict_to_these_training_runs():
    found = verdict("bprna-ts0", "published-sincfold", "rnafold")
    assert found.sentence == "published-sincfold is significantly better than rnafold in these training runs."


def test_with_few_effective_families_the_family_means_verdict_is_given_too():
    pair = "archiveii-family", "published-one-hot", "rnafold"
    by_rna, by_family = verdict(*pair, "rna"), verdict(*pair, "family")
    assert "only 4.6 families of equal size" in by_rna.cautions[0] and by_rna.cautions[0].endswith(by_family.sentence)
    assert by_rna.by_family == by_family.comparison and by_family.by_family is None


def test_the_leaderboards_verdict_stands_beside_that_of_the_pair():
    results = committed("bprna-new", "rnafold", "rnafold-mea", "published-one-hot")
    (board,) = boards(results, STORE)
    on_the_board = Verdict(board, results[2], results[0], board.headline, ("A", "B")).lines[1]
    assert on_the_board.startswith("On the leaderboard: A is significantly below the leader")
    assert "leaderboard" not in " ".join(Verdict(board, *results[1:], board.headline).lines)


def test_rounds_are_called_rounds():
    pair = committed("eternabench", "rnafold-mea", "rnafold")
    for result in pair:
        result.task.families_are = "rounds"
    (board,) = boards(pair, STORE)
    tables = [leaderboard(board, view) for view in board.views]
    tables.append(breakdown_table([breakdown(board, board.headline, "family")]))
    text = " ".join([*(render(table, "markdown") for table in tables), task_size(board)])
    text += " ".join(line for view in board.views for line in Verdict(board, *pair, view).lines)
    assert "famil" not in text.lower()
    assert all(words in text for words in ("mean over rounds", "RNAs in 17 rounds", "| Round "))


def test_the_board_says_why_a_program_did_not_finish():
    (board,) = boards(committed("bprna-ts0", "efold"))
    (result,) = board.results
    assert "17 not predicted: the program failed" in board_notes(board, result)
    result.coverage.reasons = {"too long": 10, "timed out": 7}
    assert "17 not predicted: too long (10), timed out (7)" in board_notes(board, result)


@pytest.mark.parametrize(
    ("model", "words"),
    [("published-rnafold", "Its training data is not declared."), ("rnafold", "Nothing: it learns from no RNAs.")],
)
def test_what_bench_does_not_know_is_not_declared(model, words):
    assert training_in_words(committed("atlas", model)) == words
