"""Which model to use: the questions that the front page answers, and the task and the model that answer each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from bench.analysis.audits import closeness
from bench.analysis.board import Board
from bench.analysis.contest import by_name
from bench.analysis.ranking import league
from bench.results.schema import Result

Relatives = Literal["seen", "unseen"]
# "any" stands in for the first two where no task says whether its RNAs have relatives in training.
Question = Literal["unseen", "seen", "any", "representation"]
Objection = Literal["leaked", "imported", "control"]


@dataclass(frozen=True)
class Recommendation:
    board: Board
    result: Result
    rivals: list[Result]  # the others that bench ran and that did not train on the test RNAs
    tied: list[Result]  # those of them that the paired test does not tell from it
    passed_over: dict[Objection, Result]  # for each objection, the best of those that score at least as high
    beaten_on: dict[Board, Result]  # the question's other tasks on which a candidate is significantly better


def has_real_structures(board: Board) -> bool:
    return board.task.truth == "pairs" and not board.task.references_from


def relatives(board: Board) -> Relatives | None:
    """Whether the test RNAs have relatives in training: by the task's design, or else by its audit."""
    task = board.task
    if not has_real_structures(board):
        return None
    if task.counterpart or task.split in ("family", "clan", "similarity") or task.settings.get("relatives") == "unseen":
        return "unseen"
    if task.split in ("kfold", "crossover"):
        return "seen"
    if audit := next(iter(board.audits.values()), None):
        found = closeness(audit)
        if (found["family_seen"] or 0) > found["test_rnas"] / 2:
            return "seen"
        if found["family_seen"] == 0 and found["with_family"] == found["test_rnas"]:
            return "unseen"
    return None


def can_be_run(result: Result) -> bool:
    """Bench ran the model itself, and did not just read its predictions."""
    return result.model.kind not in ("published", "predictions")


def answers(boards: Sequence[Board]) -> dict[Question, Recommendation | None]:
    """None where no result speaks to a question."""
    real = [board for board in boards if has_real_structures(board)]
    kinds = {board: relatives(board) for board in real}
    found: dict[Question, Recommendation | None] = {
        kind: _answer(kind, [board for board in real if kinds[board] == kind]) for kind in ("unseen", "seen")
    }
    if not any(found.values()) and (general := _answer("any", real)):
        found = {"any": general}
    # Few tasks are run with every encoder, so the fullest comes first, and then one of unseen families.
    merit = {board: (len(_contenders("representation", board)), kinds[board] == "unseen") for board in real}
    return found | {"representation": _answer("representation", real, merit)}


def _contenders(question: Question, board: Board) -> list[Result]:
    """Best first, without the controls. An RNA with no relative has nothing to copy from."""
    aside = {"control", "lookup", "lookup-baseline"} if question == "unseen" else {"control"}
    return [one for one in _league(question, board) if one.model.role not in aside]


def _league(question: Question, board: Board) -> list[Result]:
    return [one for one in board.ranked if (league(one) == "probe") == (question == "representation")]


def _objection(board: Board, result: Result) -> Objection | None:
    if board.exposure(result).trained_on_test_rnas:
        return "leaked"
    if not can_be_run(result):
        return "imported"
    return "control" if result.model.role == "control" else None


def _candidates(question: Question, board: Board) -> list[Result]:
    return [one for one in _contenders(question, board) if not _objection(board, one)]


def _answer(
    question: Question, boards: Sequence[Board], merit: dict[Board, tuple[int, bool]] | None = None
) -> Recommendation | None:
    candidates = {board: found for board in boards if (found := _candidates(question, board))}
    if not candidates:
        return None

    def evidence(board: Board) -> tuple[object, ...]:
        contested = len(candidates[board]) > 1
        size = len(board.widest.families.name), len(board.ids)
        return not board.task.demonstration, contested, merit and merit[board], size

    board = max(candidates, key=evidence)
    best, *others = candidates.pop(board)
    controls = [one for one in _league(question, board) if _objection(board, one) == "control"]
    rivals = others + controls
    passed_over: dict[Objection, Result] = {}
    for one in _league(question, board):
        if one.headline().value >= best.headline().value and (objection := _objection(board, one)):
            passed_over.setdefault(objection, one)
    others_of_its_kind = {other: found for other, found in candidates.items() if not other.task.demonstration}
    beaten_on = {
        other: leader for other, found in others_of_its_kind.items() if (leader := _better_than(best, other, found))
    }
    tied = [one for one in rivals if not _told_apart(board, best, one)]
    return Recommendation(board, best, rivals, tied, passed_over, beaten_on)


def _told_apart(board: Board, result: Result, other: Result) -> bool:
    """By a test that the site shows elsewhere, so that no two sentences disagree: the leaderboard's for its leader."""
    place = board.place(other, board.headline)
    if place and place.test and place.leader is result:
        return place.test.significant
    return board.against(result, board.headline)[other.model.name].significant


def _better_than(result: Result, board: Board, candidates: list[Result]) -> Result | None:
    """The best of the candidates that are significantly better there."""
    there = by_name(candidates).get(result.model.name)
    if there is None:
        return None
    above = takewhile(lambda one: one is not there, candidates)
    return next((one for one in above if _told_apart(board, there, one)), None)
