"""Pearson's correlation between measured reactivities and a model's scores of being unpaired.

Each RNA gives six sums. They add up, so the bases of any group of RNAs can be pooled without the reactivities.
"""

import numpy as np

from bench.scoring.counts import Columns, Integers, Values, Which
from bench.structure import Prediction, Rna

SUMS = ("scored_bases", "sum_x", "sum_y", "sum_xx", "sum_yy", "sum_xy")  # x is predicted, and y measured
UNPREDICTED = ("unpredicted_bases", "unpredicted_y", "unpredicted_yy")  # what an RNA with no prediction gives instead
POOLED = (*SUMS, "answered", *UNPREDICTED)  # the columns that `pooled_correlation` reads
_STORED_DIGITS = 13
_NO_VARIANCE = 1e-10  # as a share of the sum of squares; what is left below that is rounding


def sums(rna: Rna, prediction: Prediction | None) -> tuple[float, ...]:
    assert rna.reactivity is not None
    if prediction is None:
        return (0,) * len(SUMS)
    scored = ~np.isnan(rna.reactivity)
    x, y = (np.asarray(one, np.float64)[scored] for one in (prediction.unpaired(len(scored))[0], rna.reactivity))
    return len(x), *map(_stored_sum, (x, y, x * x, y * y, x * y))


def unpredicted(rna: Rna, prediction: Prediction | None) -> tuple[float, ...]:
    if prediction is not None:
        return (0,) * len(UNPREDICTED)
    measured = np.asarray(rna.reactivity, np.float64)
    y = measured[~np.isnan(measured)]
    return len(y), _stored_sum(y), _stored_sum(y * y)


def _stored_sum(terms: Values) -> float:
    return float(f"{terms.sum():.{_STORED_DIGITS}g}")


def pooled_correlation(known: Columns, among: Which, codes: Integers) -> Values:
    """Each family's, over the bases of its RNAs `among`. A base with no prediction gets the mean of those with one.

    Where those bases were not measured, the columns UNPREDICTED are absent and nothing can be filled in. Each such RNA
    then counts as 0: r is scaled by the share of RNAs that were predicted.
    """
    totals = np.array([np.bincount(codes, known[name][among]) for name in POOLED if name in known], dtype=np.float64)
    (n, x, y, xx, yy, xy), (answered, *missing) = totals[: len(SUMS)], totals[len(SUMS) :]
    if not missing:
        scaled: Values = np.nan_to_num(correlation(totals[: len(SUMS)])) * (answered / np.bincount(codes))
        return scaled
    (bases, its_y, its_yy), mean = missing, x / np.maximum(n, 1)
    filled = n + bases, x + mean * bases, y + its_y, xx + mean**2 * bases, yy + its_yy, xy + mean * its_y
    return np.nan_to_num(correlation(np.array(filled)))


def correlation(totals: Values) -> Values:
    """For each column of `totals`, whose rows are SUMS.

    It is NaN where the measured values do not differ, since no model could be scored. A constant prediction scores 0.
    """
    n, x, y, xx, yy, xy = totals
    spread_x, spread_y = _spread(n, x, xx), _spread(n, y, yy)
    r, varies = np.where(spread_y > 0, 0.0, np.nan), (spread_x > 0) & (spread_y > 0)
    r[varies] = (n * xy - x * y)[varies] / np.sqrt((spread_x * spread_y)[varies])
    return r.clip(-1, 1)


def _spread(n: Values, total: Values, squares: Values) -> Values:
    """n squared times the variance, and 0 where that is only rounding."""
    spread = n * squares - total * total
    return np.where(spread > _NO_VARIANCE * n * squares, spread, 0)
