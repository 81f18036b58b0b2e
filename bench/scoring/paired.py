"""Paired comparisons of models, and the ranks that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr

from bench.scoring import intervals
from bench.scoring.metrics import Values
from bench.scoring.summary import DIGITS, rounded

ALPHA = 0.05

Unit = Literal["rna", "family"]


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float | None
    high: float | None
    p: float  # two-tailed paired t-test, not corrected
    n: int


def t_test(differences: Values) -> Values:
    """p for each row. Equal scores throughout, or a single unit, give no evidence: 1."""
    units = differences.shape[1]
    if units < 2:
        return np.ones(len(differences))
    mean, error = np.abs(differences.mean(axis=1)), differences.std(axis=1, ddof=1) / np.sqrt(units)
    t = np.divide(mean, error, out=np.full(len(mean), np.inf), where=error > 0)
    return np.where(mean < 10.0**-DIGITS, 1.0, 2 * stdtr(units - 1, -t))


def differences(scores: Values, pairs: Sequence[tuple[int, int]], unit: Unit) -> list[Difference]:
    """Row a minus row b for each (a, b). The columns are RNAs or family means, as `unit` says."""
    if not pairs:
        return []
    first, second = np.array(pairs).T
    gaps, units = scores[first] - scores[second], scores.shape[1]
    if unit == "family" and units < intervals.FEWEST_FAMILIES_TO_BOOTSTRAP:
        bounds = intervals.across_families_interval(gaps, least=-1)
    else:
        draws = intervals.resampled_sums(scores) / units
        bounds = intervals.percentiles(draws[first] - draws[second])
    return [
        Difference(round(float(gap.mean()), DIGITS), rounded(low), rounded(high), float(p), units)
        for gap, (low, high), p in zip(gaps, bounds, t_test(gaps), strict=True)
    ]


def difference(first: Values, second: Values, unit: Unit) -> Difference:
    return differences(np.array([first, second]), [(0, 1)], unit)[0]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)))
    return [float(p) for p in corrected]
