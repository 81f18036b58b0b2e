"""The test of a difference between two means: a jackknife over families, plus the spread between training runs."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from bench.scoring.counts import Integers, Values
from bench.scoring.intervals import family_sums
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
        if families is None or not np.ptp(families):
            return cls(total / n, (total - scores) / (n - 1) - total / n, n, n)
        sums, sizes = family_sums(scores, families)
        return cls(total / n, (total - sums) / (n - sizes) - total / n, n, n**2 / float(np.square(sizes).sum()))


class _Noise(NamedTuple):
    """One independent source of noise in a difference."""

    error: float  # its standard error
    freedom: float


def paired(first: Mean, second: Mean, spreads: Iterable[Spread] = ()) -> Difference:
    """First minus second, on the same RNAs. `spreads` are those that are known of the two."""
    gap = first._replace(value=first.value - second.value, moves=first.moves - second.moves)
    found, clustered = _t_test(gap.value, [gap], spreads), 0 < len(gap.moves) < gap.n
    return replace(found, clusters=len(gap.moves), effective_families=gap.effective_families) if clustered else found


def unpaired(first: Mean, second: Mean, spreads: Iterable[Spread] = ()) -> Difference:
    """First minus second, on different RNAs. `n` is the second's."""
    return _t_test(first.value - second.value, [first, second], spreads)


def difference(
    first: Values, second: Values, families: Integers | None = None, spreads: Iterable[Spread] = ()
) -> Difference:
    """`paired`, from the two models' scores."""
    return paired(Mean.of(first, families), Mean.of(second, families), spreads)


def _jackknife(sample: Mean) -> _Noise:
    families = len(sample.moves)
    error = math.sqrt((families - 1) / families * np.square(sample.moves).sum())
    return _Noise(error, max(1, sample.effective_families - 1))


def _t_test(mean: float, samples: Sequence[Mean], spreads: Iterable[Spread]) -> Difference:
    """The mean's 95 % interval and p, by Banerjee's rule (1961). With one source it is the plain t-test.

    Each source keeps its own t quantile. Pooling their degrees of freedom, as Welch does, trusts an SD from two runs
    most just when it came out too small.
    """
    mean, n = round(mean, DIGITS) + 0.0, samples[-1].n
    if any(sample.n < 2 for sample in samples):
        return Difference(mean, None, None, 1.0, n)
    between_runs = (_Noise(spread.sd / math.sqrt(spread.runs), spread.measured_on - 1) for spread in spreads)
    sources = [one for one in (*map(_jackknife, samples), *between_runs) if one.error >= 10.0**-DIGITS]
    if not sources:  # the same difference throughout
        return Difference(mean, mean, mean, 0.0 if mean else 1.0, n)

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
    return Difference(mean, round(mean - half, DIGITS), round(mean + half, DIGITS), p, n)


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction (Holm 1979)."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.empty(len(order))
    corrected[order] = np.minimum(1, np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)))
    return [float(p) for p in corrected]
