"""95 % intervals. Arrays hold one row per score and one column per RNA or family."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from bench.scoring.counts import Integers, Values
from bench.scoring.metrics import Unit

RESAMPLES = 1000
BOOTSTRAP_SEED = 0
FEWEST_FAMILIES_TO_BOOTSTRAP = 20
_DRAWS_AT_ONCE = 1 << 16  # so that they stay in the processor's cache


def _resamples(units: int) -> Iterator[NDArray[np.uint8]]:
    """How often each unit is drawn in each resample, a few resamples at a time."""
    random = np.random.RandomState(BOOTSTRAP_SEED)  # the one generator whose stream NumPy has frozen
    step = max(1, _DRAWS_AT_ONCE // units)
    for start in range(0, RESAMPLES, step):
        rows = min(step, RESAMPLES - start)
        draws = random.randint(units, size=(rows, units), dtype=np.int64) + np.arange(rows)[:, None] * units
        yield np.bincount(draws.ravel(), minlength=rows * units).reshape(rows, units).astype(np.uint8)


# Every model of a task sees the same resamples, and drawing them costs more than using them. They take 1 kB a unit.
_kept_if_small = lru_cache(maxsize=512)(lambda units: list(_resamples(units)))
_kept_if_large = lru_cache(maxsize=8)(lambda units: list(_resamples(units)))


def resampled_sums(values: Values) -> Values:
    """Each row's sum in each resample of the columns: rows x RESAMPLES. Every row sees the same resamples."""
    rows, units = values.shape
    resamples = (_kept_if_small if units <= 6000 else _kept_if_large if units <= 30_000 else _resamples)(units)
    # BLAS adds in an order that depends on its threads. So each value is split in two, with few enough bits in either
    # part that every sum of them is exact.
    spare_bits = 52 - units.bit_length()
    step = np.ldexp(1.0, np.frexp(np.abs(values).max(axis=1, keepdims=True))[1] - spare_bits)
    coarse, fine_step = np.rint(values / step) * step, np.ldexp(step, -spare_bits)
    parts = np.vstack([coarse, np.rint((values - coarse) / fine_step) * fine_step])
    sums: Values = np.vstack([weights.astype(np.float64) @ parts.T for weights in resamples]).T
    return np.ascontiguousarray(sums[:rows] + sums[rows:])


def percentiles(draws: Values) -> Values:
    """rows x 2: low and high. As np.percentile gives them, in a quarter of its time."""
    ordered = np.sort(draws, axis=1)
    below, share = np.divmod(np.array([0.025, 0.975]) * (draws.shape[1] - 1), 1)
    low, high = ordered[:, below.astype(int)], ordered[:, below.astype(int) + 1]
    bounds: Values = np.where(share < 0.5, low + (high - low) * share, high - (high - low) * (1 - share))
    return bounds


@lru_cache(maxsize=4)  # every model of a task asks for the same ones
def family_codes(families: tuple[str | None, ...]) -> Integers:
    """A number for each RNA's family, in order of appearance. An RNA with no family is a family of one."""
    codes: dict[str | int, int] = {}
    keys = (index if family is None else family for index, family in enumerate(families))
    return np.array([codes.setdefault(key, len(codes)) for key in keys], dtype=np.int64)


def family_sums(scores: Values, codes: Integers) -> tuple[Values, Integers]:
    """The sum in each family that has an RNA, and those families' sizes."""
    sizes = np.bincount(codes)
    return np.bincount(codes, scores)[sizes > 0].astype(np.float64, copy=False), sizes[sizes > 0]


def family_means(scores: Values, codes: Integers) -> Values:
    sums, sizes = family_sums(scores, codes)
    return sums / sizes


def whole_family_interval(values: Values, codes: Integers) -> Values:
    """For a mean over RNAs, resampling whole families. NaN with a single family."""
    sums, (sizes, *_) = zip(*(family_sums(row, codes) for row in values), strict=True)
    if len(sizes) < 2:
        return np.full((len(values), 2), np.nan)
    drawn = resampled_sums(np.vstack([*sums, sizes]))
    return percentiles(drawn[:-1] / drawn[-1])


def of_mean(values: Values, unit: Unit, least: float = 0.0) -> Values:
    """A bootstrap, or for few families a t interval, which is cut to the scale [least, 1]. NaN with a single family."""
    units = values.shape[1]
    if unit == "rna" or units >= FEWEST_FAMILIES_TO_BOOTSTRAP:
        return percentiles(resampled_sums(values) / units)
    if units < 2:
        return np.full((len(values), 2), np.nan)
    from scipy.special import stdtrit  # here, since it takes longer to import than a small file takes to score

    half = stdtrit(units - 1, 0.975) * values.std(axis=1, ddof=1) / np.sqrt(units)
    interval: Values = np.clip(values.mean(axis=1)[:, None] + np.outer(half, [-1, 1]), least, 1)
    return interval
