"""A model's metrics on a set of RNAs, each with its intervals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bench.scoring import intervals
from bench.scoring.counts import Counts
from bench.scoring.metrics import SCORINGS, Values, per_rna, pseudoknot_recall

DIGITS = 12  # beyond this, sums differ between processors


@dataclass(frozen=True)
class Estimate:
    value: float
    ci_low: float | None  # None where one family gives no interval
    ci_high: float | None
    n: int  # RNAs, or families for a family mean
    family_ci_low: float | None = None  # resampling whole families
    family_ci_high: float | None = None
    over_predicted: float | None = None  # the same mean without the RNAs that have no prediction


def rounded(value: float, digits: int = DIGITS) -> float | None:
    return None if np.isnan(value) else round(float(value), digits)


def summarise(counts: Counts, families: Sequence[str | None], auc: Values | None = None) -> dict[str, Estimate]:
    codes, answered = intervals.family_codes(families), counts.answered.astype(bool)
    scores = per_rna(counts)
    groups = [scores, {"bp_recall_pseudoknot": pseudoknot_recall(counts)}, {} if auc is None else {"shadow_auc": auc}]
    estimates: dict[str, Estimate] = {}
    for group in filter(None, groups):
        values = np.array(list(group.values()))
        defined = ~np.isnan(values[0])
        if not defined.any():
            continue
        values, kept_codes, kept = values[:, defined], codes[defined], answered[defined]
        by_rna, by_family = intervals.bootstrap_interval(values), intervals.whole_family_interval(values, kept_codes)
        for name, row, (low, high), (family_low, family_high) in zip(group, values, by_rna, by_family, strict=True):
            over_predicted = rounded(row[kept].mean()) if kept.any() else None
            bounds = rounded(low), rounded(high), len(row), rounded(family_low), rounded(family_high)
            estimates[name] = Estimate(round(float(row.mean()), DIGITS), *bounds, over_predicted)
    if any(family is not None for family in families):
        f1 = np.array([scores[name] for name in SCORINGS.values()])
        means = intervals.family_means(f1, codes)
        predicted_means = intervals.family_means(f1[:, answered], codes[answered]) if answered.any() else None
        for row, (name, (low, high)) in enumerate(
            zip(SCORINGS.values(), intervals.across_families_interval(means), strict=True)
        ):
            over_predicted = None if predicted_means is None else rounded(predicted_means[row].mean())
            bounds = rounded(low), rounded(high), means.shape[1], None, None
            estimates[f"{name}_family_mean"] = Estimate(
                round(float(means[row].mean()), DIGITS), *bounds, over_predicted
            )
    return estimates
