"""The front page's answers, on the committed results."""

import pytest
from helpers import ROOT
from scipy import stats

from bench.analysis.board import Board
from bench.analysis.recommendations import answers, relatives
from bench.analysis.sources import read_boards
from bench.results.store import Store

pytestmark = pytest.mark.xdist_group("answers")


@pytest.fixture(scope="module")
def committed():
    return {board.name: board for board in read_boards(Store(ROOT / "results"))}


def test_a_tasks_design_or_its_audit_says_whether_relatives_were_seen(committed):
    kinds = {
        "seen": ["atlas", "bprna-ts0", "bprna-clan-seen", "archiveii-kfold"],
        "unseen": ["bprna-new", "bprna-clan-unseen", "archiveii-family"],
        None: ["pdb", "synthetic"],
    }
    for kind, tasks in kinds.items():
        assert [relatives(committed[task]) for task in tasks] == [kind] * len(tasks)


def test_each_question_goes_to_its_largest_task(committed):
    found = answers(list(committed.values()))
    assert {question: answer.board.name for question, answer in found.items()} == {
        "unseen": "bprna-new",
        "seen": "bprna-ts0",
        "representation": "bprna-clan-unseen",
    }
    assert found["representation"].result.model.name == "vienna-features"


def test_a_leader_that_trained_on_the_test_rnas_is_passed_over(committed):
    board = committed["archiveii-kfold"]  # whoever trains on its folds meets 692 test sequences
    answer = answers([board])["seen"]
    assert answer.passed_over["leaked"] is board.ranked[0]
    assert not any(one.training_set for one in (answer.result, *answer.rivals))


def test_an_answer_keeps_its_exceptions(committed):
    """Between two programs, with TS0 standing in for a larger task of unseen families."""
    new, larger = (
        Board(name, [one for one in committed[name].results if one.model.name in ("rnafold", "mxfold2")])
        for name in ("bprna-new", "bprna-ts0")
    )
    larger.task = larger.task.model_copy(update={"split": "family"})
    answer = answers([new, larger])["unseen"]
    assert stats.ttest_rel(*(one.families.f1 for one in new.ranked)).pvalue < 0.05
    assert answer.result.model.name == "mxfold2" and answer.beaten_on[new].model.name == "rnafold"


def test_where_no_task_speaks_of_relatives_there_is_one_answer(committed):
    found = answers([committed["pdb"], committed["synthetic"]])
    assert list(found) == ["any", "representation"] and found["any"].board.name == "pdb"
