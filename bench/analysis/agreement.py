"""Whether the models stand in the same order on reactivities as on structures."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from statistics import fmean

import numpy as np

from bench.analysis.board import Board
from bench.analysis.ranking import LEAGUES, league
from bench.analysis.recommendations import has_real_structures, relatives
from bench.results.schema import Result

FEWEST_MODELS = 3


@dataclass(frozen=True)
class Agreement:
    structures: Board
    reactivities: Board
    models: list[tuple[Result, Result]]  # each one's result on the structures and on the reactivities

    @cached_property
    def votes(self) -> list[int]:
        """For every two models: 1 if they stand in the same order on both tasks, -1 if not, and 0 for a tie."""
        scores = np.array([[result.headline().value for result in pair] for pair in self.models])
        return [int(np.sign(first - second).prod()) for first, second in combinations(scores, 2)]

    @property
    def tau(self) -> float:
        """Kendall's. It comes with no test, since a board's models are no independent sample."""
        return fmean(self.votes)


def agreements(reactivities: Board, boards: Sequence[Board]) -> list[Agreement]:
    """With each task of real structures that shares enough models.

    The first is the fairest: designed RNAs have no relatives, so it is a task of unseen families if there is one.
    """
    found = [
        Agreement(board, reactivities, models)
        for board in boards
        if has_real_structures(board) and (models := _shared(board, reactivities))
    ]

    def fairness(one: Agreement) -> tuple[bool, int, int]:
        return relatives(one.structures) == "unseen", len(one.models), len(one.structures.ids)

    return sorted(found, key=fairness, reverse=True)


def _shared(structures: Board, reactivities: Board) -> list[tuple[Result, Result]]:
    """Probes are ranked apart from the rest, so these are of one league: the larger. Empty if they are too few."""
    measured = {one.model.name: one for one in reactivities.ranked if one.model.role != "control"}
    pairs = [(one, measured[one.model.name]) for one in structures.ranked if one.model.name in measured]
    leagues = ([pair for pair in pairs if league(pair[0]) == name] for name in LEAGUES)
    models = max(leagues, key=len)
    return models if len(models) >= FEWEST_MODELS else []
