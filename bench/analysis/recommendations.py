"""What to fold an RNA with: the front page's questions, and the task and the program that answer each."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, get_args

import numpy as np

from bench.analysis.audits import closeness
from bench.analysis.board import Board, by_name, remembered
from bench.results.schema import Result

Relatives = Literal["seen", "unseen"]
# The reader has only the sequence, a relative's structure, SHAPE data, an RNA with a pseudoknot, or a long one.
Question = Literal["unseen", "seen", "shape", "pseudoknots", "long-rnas"]
Objection = Literal["leaked", "imported", "trained", "incomplete"]

MOST_UNANSWERED = 0.1  # of a task's RNAs; beyond it a score says more of a model's reach than of its accuracy
LEAST_KEPT = 0.25  # of a task's RNAs, when the leaked ones are left out


def has_real_structures(board: Board) -> bool:
    return board.task.truth == "pairs" and not board.task.references_from


@remembered
def relatives(board: Board) -> Relatives | None:
    """Whether the test RNAs have relatives in training: by the task's design, or else by its audit."""
    task = board.task
    if not has_real_structures(board) or task.speaks_for:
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


def copies(result: Result) -> bool:
    return result.model.role in ("lookup", "lookup-baseline")


def is_imported(result: Result) -> bool:
    """Whether bench only read its predictions, and did not run the model."""
    return result.model.kind in ("published", "predictions")


def was_live(result: Result) -> bool:
    """An object handed to the Python API has no source file that a config could build it from."""
    has_source = "object" in result.model.settings and re.search(r"\bfiles [0-9a-f]+", result.model.revision)
    return result.model.kind == "python" and not has_source


def cannot_fold(result: Result) -> Objection | None:
    """Why `bench fold` could not run this predictor."""
    return "imported" if is_imported(result) or was_live(result) else "trained" if result.training else None


def is_incomplete(board: Board, result: Result) -> bool:
    return board.unanswered(result) > MOST_UNANSWERED * len(board.ids)


@remembered
def without_leaks(board: Board, league: str = "predictor") -> Board:
    """The board less the RNAs that a league's training leaks. A model that leaks nearly all of them keeps its leaks."""
    left_out: frozenset[str] = frozenset()
    for leaked in sorted((_leaks(board, one) for one in board.in_league(league)), key=len):
        if len(left_out | leaked) <= (1 - LEAST_KEPT) * len(board.ids):
            left_out |= leaked
    return board.without(left_out) if left_out else board


def evidence(board: Board) -> tuple[bool, float, int, int]:
    """Of two tasks that test the same thing, the greater is the one to go by."""
    length = float(np.median(board.counts["length"])) if board.task.speaks_for == "long-rnas" else 0
    return not board.task.demonstration, length, len(board.widest.families.name), len(board.ids)


def _leaks(board: Board, result: Result) -> frozenset[str]:
    exposure = board.exposure(result)
    return exposure.identical.union(exposure.leaked or ())


def _speaks_to(question: Question, board: Board) -> bool:
    if question == "seen":
        return relatives(board) == "seen"
    speciality = None if question == "unseen" else question
    return has_real_structures(board) and (question == "shape" or board.task.speaks_for == speciality)


def _league(question: Question) -> str:
    return "predictor+reactivity" if question == "shape" else "predictor"


def _contenders(question: Question, board: Board) -> list[Result]:
    """Best first. Only a reader who knows a relative's structure has something to copy."""
    found = (one for one in board.in_league(_league(question)) if one.model.role != "control")
    return [one for one in found if question == "seen" or not copies(one)]


def _objection(board: Board, result: Result) -> Objection | None:
    """Why it cannot be an answer."""
    if _leaks(board, result) or board.exposure(result).trained_on_test_rnas:
        return "leaked"
    return cannot_fold(result) or ("incomplete" if is_incomplete(board, result) else None)


def _candidates(question: Question, board: Board) -> list[Result]:
    found = [one for one in _contenders(question, board) if not _objection(board, one)]
    return found if question != "seen" or any(map(copies, found)) else []


class Recommendation:
    """The answer to a question, from the candidates on each task that speaks to it."""

    def __init__(self, question: Question, candidates: dict[Board, list[Result]]) -> None:
        def merit(board: Board) -> tuple[object, ...]:
            real, *size = evidence(board)
            return real, len(candidates[board]) > 1, relatives(board) == "unseen", relatives(board) != "seen", *size

        self.board = board = max(candidates, key=merit)  # without its leaked RNAs
        self.result, *self.rivals = candidates.pop(board)
        self.tied = [one for one in self.rivals if not _told_apart(board, self.result, one)]
        self.passed_over: dict[Objection, Result] = {}  # for each objection, the best model that scores higher
        for one in takewhile(lambda one: one is not self.result, _contenders(question, board)):
            self.passed_over.setdefault(_objection(board, one) or "leaked", one)
        self.beaten_on = {  # the question's other tasks, with the rivals that are significantly better
            other: better
            for other, found in candidates.items()
            if not other.task.demonstration and (relatives(other) == "seen") == (relatives(board) == "seen")
            if (better := _better_than(self.result, other, found))
        }


def answers(boards: Sequence[Board]) -> dict[Question, Recommendation]:
    """For the questions that some task can answer."""
    found = {}
    for question in get_args(Question):
        fair = (without_leaks(board, _league(question)) for board in boards if _speaks_to(question, board))
        if candidates := {board: some for board in fair if (some := _candidates(question, board))}:
            found[question] = Recommendation(question, candidates)
    return found


def _told_apart(board: Board, result: Result, other: Result) -> bool:
    """By a test that the site shows elsewhere, so that no two sentences disagree: the leaderboard's for its leader."""
    place = board.place(other, board.headline)
    if place and place.test and place.leader is result:
        return place.test.significant
    return board.against(result, board.headline)[other.model.name].significant


def _better_than(result: Result, board: Board, candidates: list[Result]) -> list[Result]:
    """The candidates that are significantly better there."""
    there = by_name(candidates).get(result.model.name)
    above = takewhile(lambda one: one is not there, candidates)
    return [one for one in above if _told_apart(board, there, one)] if there else []
