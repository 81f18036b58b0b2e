"""Whether the models stand in the same order on reactivities as on structures."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean

import numpy as np

from bench.analysis.board import Board
from bench.analysis.recommendations import has_real_structures, relatives
from bench.analysis.views import LEAGUES, league

FEWEST_MODELS = 3


class Agreement:
    def __init__(self, structures: Board, reactivities: Board) -> None:
        self.structures, self.reactivities = structures, reactivities
        measured = {one.model.name: one for one in reactivities.ranked if one.model.role != "control"}
        pairs = [(one, measured[one.model.name]) for one in structures.ranked if one.model.name in measured]
        # Each model's two results. Leagues are ranked apart, so the models are those of the largest.
        self.models = max(([pair for pair in pairs if league(pair[0]) == name] for name in LEAGUES), key=len)
        scores = np.array([[result.headline().value for result in pair] for pair in self.models])
        # For every two models: 1 if they stand in the same order on both tasks, -1 if not, and 0 for a tie.
        self.votes = [int(np.sign(first - second).prod()) for first, second in combinations(scores, 2)]

    @property
    def tau(self) -> float:
        """Kendall's. It comes with no test, since a board's models are no independent sample."""
        return fmean(self.votes)


def agreements(reactivities: Board, boards: Sequence[Board]) -> list[Agreement]:
    """With each task of real structures that shares enough models.

    The first is the fairest: designed RNAs have no relatives, so it is a task of unseen families if there is one.
    """
    every = (Agreement(board, reactivities) for board in boards if has_real_structures(board))

    def fairness(one: Agreement) -> tuple[bool, int, int]:
        return relatives(one.structures) == "unseen", len(one.models), len(one.structures.ids)

    return sorted((one for one in every if len(one.models) >= FEWEST_MODELS), key=fairness, reverse=True)
