"""Precision, recall and calibration of pair probabilities, from counts at each threshold."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from bench.scoring.counts import Integers
from bench.scoring.probabilities import scored_cells
from bench.structure import Floats, Pairs

THRESHOLDS = [step / 100 for step in range(100)]


class CalibrationBand(NamedTuple):
    """The cells whose probability is above `least` and at most a tenth more. The first band also holds the zeros."""

    least: float
    cells: int
    correct: int


@dataclass(frozen=True)
class Curve:
    """Cells with j - i > 3, pooled over the RNAs that have a matrix. They are counts, so that RNAs and folds add up."""

    thresholds: list[float]
    predicted: list[int]  # cells above each threshold
    correct: list[int]  # true pairs among them
    reference: int
    cells: Annotated[int, Field(exclude_if=lambda cells: not cells)] = 0  # all of them, or 0 if uncounted

    @classmethod
    def of(cls, matrix: Floats, true_pairs: Pairs) -> "Curve":
        probabilities, is_true = scored_cells(matrix, true_pairs)
        passed = np.searchsorted(np.array(THRESHOLDS, dtype=matrix.dtype), probabilities)

        def above(some: Integers) -> list[int]:
            return [*(len(some) - np.bincount(some, minlength=len(THRESHOLDS) + 1).cumsum())[:-1].tolist()]

        return cls(THRESHOLDS, above(passed), above(passed[is_true]), int(is_true.sum()), len(passed))

    def points(self) -> list[tuple[float, float, float]]:
        """(threshold, precision, recall). Where nothing is predicted, precision is undefined and there is no point."""
        counts = zip(self.thresholds, self.predicted, self.correct, strict=True) if self.reference else ()
        return [(at, right / guessed, right / self.reference) for at, guessed, right in counts if guessed]

    def calibration(self) -> list[CalibrationBand]:
        """Without a count of all `cells`, the lowest band is unknown."""
        above = list(zip(self.thresholds, self.predicted, self.correct, strict=True))[::10]
        edges = [(0.0, self.cells, self.reference), *above[1:], (1.0, 0, 0)]
        bands = [CalibrationBand(low[0], low[1] - high[1], low[2] - high[2]) for low, high in pairwise(edges)]
        return bands if self.cells else bands[1:]


def pooled(curves: Sequence[Curve]) -> Curve | None:
    if not curves:
        return None
    predicted, correct = np.sum([(one.predicted, one.correct) for one in curves], axis=0).tolist()
    uncounted = any(one.cells < max(one.predicted[0], one.reference) for one in curves)
    cells = 0 if uncounted else sum(one.cells for one in curves)
    return Curve(curves[0].thresholds, predicted, correct, sum(one.reference for one in curves), cells)
