"""The test of a difference between two means: a jackknife over families, plus the spread between training runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from bench.scoring.counts import Integers, Values
from bench.scoring.metrics import Unit
from bench.scoring.summary import DIGITS

ALPHA = 0.05
FEW_FAMILIES = 10  # with fewer effective families the test is very cautious
_LEAST_P = 1e-30  # with several sources of noise, a smaller p is given as 0


@dataclass(frozen=True)
class Difference:
    """Its interval is the test's own, so it excludes 0 exactly when p is below ALPHA."""

    mean: float
    low: float | None  # None with a single RNA
    high: float | None
    p: float  # two-tailed, and not corrected
    n: int  # units
    clusters: int | None = None  # the families among those RNAs, if the test left them out one at a time
    effective_families: float | None = None  # 1 / the sum of their squared shares of the RNAs
    unit: Unit = "rna"

    @property
    def very_cautious(self) -> bool:
        return self.effective_families is not None and self.effective_families < FEW_FAMILIES


@dataclass(frozen=True)
class Spread:
    """How much a score varies when its model is trained again."""

    sd: float
    measured_on: int  # the training runs that gave `sd`
    runs: int = 1  # those that the score is the mean of


class Mean(NamedTuple):
    """A mean, and how far it moves when each family in turn is left out. A model's serves all of its tests."""

    value: float
    moves: Values
    n: int
    effective_families: float

    @classmethod
    def of(cls, scores: Values, families: Integers | None = None) -> "Mean":
        """With no families, or only one, each score stands alone, which gives the plain t-test."""
        n, total = len(scores), float(scores.sum())
        if n < 2:
            return cls(total, np.zeros(0), n, n)
        if families is None or families.min() == families.max():
            families = np.arange(n)
        sizes = np.bincount(families)
        sums, sizes = np.bincount(families, weights=scores)[sizes > 0], sizes[sizes > 0]
        return cls(total / n, (total - sums) / (n - sizes) - total / n, n, n**2 / float(np.square(sizes).sum()))


class _Noise(NamedTuple):
    """One independent source of noise in a difference."""

    error: float  # its standard error
    freedom: float


def paired(first: Mean, second: Mean, spreads: Iterable[Spread] = ()) -> Difference:
    """First minus second, on the same RNAs. `spreads` are those that are known of the two."""
    if first.n < 2:
        return Difference(round(first.value - second.value, DIGITS), None, None, 1.0, first.n)
    sampling = _jackknife(first.moves - second.moves, first.effective_families)
    found = _t_test(first.value - second.value, [sampling, *_between_runs(spreads)])
    if len(first.moves) == first.n:
        return Difference(*found, first.n)
    return Difference(*found, first.n, len(first.moves), first.effective_families)


def unpaired(first: Mean, second: Mean, spreads: Iterable[Spread] = ()) -> Difference:
    """First minus second, on different RNAs. `n` is the second's."""
    if min(first.n, second.n) < 2:
        return Difference(round(first.value - second.value, DIGITS), None, None, 1.0, second.n)
    sampling = [_jackknife(mean.moves, mean.effective_families) for mean in (first, second)]
    return Difference(*_t_test(first.value - second.value, [*sampling, *_between_runs(spreads)]), second.n)


def difference(
    first: Values, second: Values, families: Integers | None = None, spreads: Iterable[Spread] = ()
) -> Difference:
    """`paired`, from the two models' scores."""
    return paired(Mean.of(first, families), Mean.of(second, families), spreads)


def _jackknife(moves: Values, effective_families: float) -> _Noise:
    families = len(moves)
    return _Noise(math.sqrt((families - 1) / families * np.square(moves).sum()), max(1, effective_families - 1))


def _between_runs(spreads: Iterable[Spread]) -> list[_Noise]:
    return [_Noise(spread.sd / math.sqrt(spread.runs), spread.measured_on - 1) for spread in spreads]


def _t_test(mean: float, sources: Sequence[_Noise]) -> tuple[float, float, float, float]:
    """The mean, its 95 % interval and p, by Banerjee's rule (1961). With one source it is the plain t-test.

    Each source keeps its own t quantile. Pooling their degrees of freedom, as Welch does, trusts an SD from two runs
    most just when it came out too small.
    """
    mean, sources = round(mean, DIGITS) + 0.0, [one for one in sources if one.error >= 10.0**-DIGITS]
    if not sources:  # the same difference throughout
        return mean, mean, mean, 0.0 if mean else 1.0

    def half_width(level: float) -> float:
        return math.hypot(*(one.error * stdtrit(one.freedom, level / 2) for one in sources))

    if len(sources) == 1:
        p = 2 * float(stdtr(sources[0].freedom, -abs(mean) / sources[0].error))
    elif half_width(_LEAST_P) <= abs(mean):
        p = 0.0
    elif not mean:
        p = 1.0
    else:  # the level at which the interval just reaches 0
        from scipy.optimize import brentq

        p = math.exp(brentq(lambda log_p: half_width(math.exp(log_p)) - abs(mean), math.log(_LEAST_P), 0))
    half = half_width(ALPHA)
    return mean, round(mean - half, DIGITS), round(mean + half, DIGITS), p


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)))
    return [float(p) for p in corrected]
