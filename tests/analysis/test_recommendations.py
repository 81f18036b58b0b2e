"""The front page's answers, on the committed results."""

import pytest
from helpers import ROOT
from scipy import stats

from bench.analysis.board import Board
from bench.analysis.recommendations import answers, relatives
from bench.analysis.sources import read_boards
from bench.report.pages.language_models import conclusion
from bench.report.sections.overall import short_table
from bench.results.store import Store
from bench.scoring.paired import holm

pytestmark = pytest.mark.xdist_group("answers")


@pytest.fixture(scope="module")
def committed():
    return {board.name: board for board in read_boards(Store(ROOT / "results"))}


def test_a_tasks_design_or_its_audit_says_whether_relatives_were_seen(committed):
    kinds = {
        "seen": ["atlas", "bprna-ts0", "bprna-clan-seen", "archiveii-kfold"],
        "unseen": ["bprna-new", "bprna-clan-unseen", "archiveii-family"],
        None: ["pdb", "synthetic", "pseudobase", "lncrna"],
    }
    for kind, tasks in kinds.items():
        assert [relatives(committed[task]) for task in tasks] == [kind] * len(tasks)


def test_each_question_goes_to_its_task_and_to_a_program_with_its_inputs(committed):
    found = answers(list(committed.values()))
    assert {question: answer.board.name for question, answer in found.items()} == {
        "unseen": "bprna-new",
        "seen": "bprna-ts0",
        "shape": "hajdin",
        "pseudoknots": "pseudobase",
        "long-rnas": "lncrna",
    }
    for question, answer in found.items():
        for one in (answer.result, *answer.rivals, *answer.passed_over.values()):
            assert one.model.inputs == (["reactivity"] if question == "shape" else [])


def test_no_rna_behind_an_answer_leaked_to_it_or_to_a_rival(committed):
    for answer in answers(list(committed.values())).values():
        whole = committed[answer.board.name]
        for one in (answer.result, *answer.rivals):
            exposure = whole.exposure(one)
            assert not exposure.overlap and exposure.identical.union(exposure.leaked or ()).isdisjoint(answer.board.ids)
        means = [answer.board.score(one, whole.headline) for one in (answer.result, *answer.rivals)]
        assert means[0] == max(means)


def test_a_model_that_leaks_nearly_every_rna_is_passed_over(committed):
    board = committed["archiveii-kfold"]  # its folds leak 3,219 of its 3,865 RNAs
    (answer,) = answers([board]).values()
    assert answer.passed_over["leaked"].training_set and len(answer.board.ids) >= len(board.ids) / 4
    assert not any(one.training_set for one in (answer.result, *answer.rivals))


def test_an_answer_keeps_its_exceptions(committed):
    """Between two programs, with TS0 standing in for a larger task of unseen families."""

    def two(task, **changes):
        results = (one for one in committed[task].results if one.model.name in ("rnafold", "mxfold2"))
        return Board(task, [one.model_copy(update={"task": one.task.model_copy(update=changes)}) for one in results])

    new, larger = two("bprna-new"), two("bprna-ts0", split="family")
    answer = answers([new, larger])["unseen"]
    assert stats.ttest_rel(*(one.families.f1 for one in new.ranked)).pvalue < 0.05
    beaten_on = {board.name: [one.model.name for one in better] for board, better in answer.beaten_on.items()}
    assert answer.result.model.name == "mxfold2" and beaten_on == {"bprna-new": ["rnafold"]}


def test_where_no_task_speaks_of_relatives_there_is_one_answer(committed):
    found = answers([committed["pdb"], committed["synthetic"]])
    assert list(found) == ["unseen"] and found["unseen"].board.name == "pdb"


def test_at_most_15_percent_of_the_front_table_is_empty_and_it_has_one_mark(committed):
    table = short_table(list(committed.values()))
    cells = [cell for row in table.cells for cell in row[1:]]
    assert sum(cell.value is None for cell in cells) <= 0.15 * len(cells)
    assert {cell.mark for cell in cells} == {"", "†"} and not any(cell.standing for cell in cells)
    assert (
        len(table.rows) >= 8
        and len(table.columns) <= 8
        and table.columns[-1].heading == "Time at 300\N{NO-BREAK SPACE}nt"
    )


def test_the_conclusion_on_language_models_follows_from_the_families_scores(committed):
    def winners(task):
        f1 = {one.model.name: one.families.f1 for one in committed[task].results}
        frozen = [one.model.name for one in committed[task].results if one.model.one_hot_control]
        tests = [stats.ttest_rel(f1[name], f1["published-one-hot"]) for name in frozen]
        corrected = holm([test.pvalue for test in tests])
        return {name for name, test, p in zip(frozen, tests, corrected, strict=True) if p < 0.05 and test.statistic > 0}

    assert winners("bprna-new") & winners("archiveii-family") == {"published-rinalmo", "published-ernie-rna"}
    assert "and 2 of 6 on every task where they have none" in conclusion(list(committed.values()))
