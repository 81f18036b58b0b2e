"""A model's metrics on a set of RNAs, each with its intervals. With several runs, each score is their mean."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from bench.scoring import intervals
from bench.scoring.counts import Integers, Values, Which
from bench.scoring.metrics import METRICS, Evidence, Metric, Unit, ratio
from bench.structure.pairs import Mask

if TYPE_CHECKING:
    import pandas as pd

DIGITS = 12  # beyond this, sums differ between processors

Key = TypeVar("Key")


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
    return None if value != value else round(float(value), digits)


class Scores:
    """One or more runs of a model on the same RNAs."""

    def __init__(self, runs: Sequence[Evidence], families: Sequence[str | None]) -> None:
        self.runs, self.families = runs, families
        self.answered: Mask = np.all([run["answered"] for run in runs], axis=0)  # the RNAs that every run predicted
        self._by_rna: dict[Metric, Values | None] = {}

    @cached_property
    def codes(self) -> Integers:
        return intervals.family_codes(tuple(self.families))

    def among(self, kept: Which) -> "Scores":
        """On some of the RNAs."""
        return _Part(self, kept)

    def by_rna(self, metric: Metric) -> Values | None:
        """NaN where it is undefined. None if its measure was never taken."""
        if metric not in self._by_rna:
            try:
                self._by_rna[metric] = _mean_of_runs([metric.score(run) for run in self.runs])
            except KeyError:
                self._by_rna[metric] = None
        return self._by_rna[metric]

    def counted(self, metric: Metric, unit: Unit) -> Mask:
        """The RNAs that its mean is over."""
        values = self.by_rna(metric)
        return np.zeros(len(self.families), bool) if values is None else metric.counted(values, unit)

    def by_family(self, metric: Metric, codes: Integers, among: Which) -> Values:
        """The score of each family that has an RNA in `among`, in order of code."""
        if not metric.pooled:
            return intervals.family_means(self.units(metric, "rna", among), codes[among])
        dense = np.unique(codes[among], return_inverse=True)[1]
        return _mean_of_runs([metric.pooled(run, among, dense) for run in self.runs])

    def units(self, metric: Metric, unit: Unit, among: Which) -> Values:
        """What a mean averages: the scores of the RNAs `among`, or of their families. The metric must be known."""
        values = self.by_rna(metric)
        assert values is not None
        return values[among] if unit == "rna" else self.by_family(metric, self.codes, among)

    def mean(self, metric: Metric, unit: Unit) -> float | None:
        """An estimate's value, without the cost of its intervals."""
        counted = self.counted(metric, unit)
        return rounded(self.units(metric, unit, counted).mean()) if counted.any() else None

    def run_means(self, metric: Metric, unit: Unit) -> list[float | None]:
        return [Scores([run], self.families).mean(metric, unit) for run in self.runs]

    def estimates(self, metrics: Iterable[Metric], unit: Unit) -> dict[Metric, Estimate]:
        return estimates({metric: (self, metric, unit) for metric in metrics})

    def stored_means(self) -> dict[str, tuple[Metric, Unit]]:
        """The means that a result holds, where they are known, by their key in its `metrics`."""
        means: list[tuple[Metric, Unit]] = [(metric, "rna") for metric in METRICS]
        has_families = any(self.families)
        means += [(metric, "family") for metric in METRICS if metric.family_mean and has_families]
        return {metric.key(unit, has_families=has_families): (metric, unit) for metric, unit in means}

    def summary(self, metrics: Collection[Metric] = METRICS) -> dict[str, Estimate]:
        return estimates({key: (self, *mean) for key, mean in self.stored_means().items() if mean[0] in metrics})

    def frame(self, ids: Sequence[str]) -> "pd.DataFrame":
        """A row for each RNA, and a column for each metric that is known."""
        import pandas as pd

        about = {"family": self.families, "length": self.runs[0]["length"], "answered": self.answered}
        known = {metric.name: values for metric in METRICS if (values := self.by_rna(metric)) is not None}
        return pd.DataFrame(about | known, index=pd.Index(ids, name="id"))


class _Part(Scores):
    """It picks its scores from the whole's. A site asks for thousands of parts, so it copies only what is asked for."""

    def __init__(self, whole: Scores, kept: Which) -> None:
        self._whole, self._kept, self.answered = whole, kept, whole.answered[kept]
        self.families = np.array(whole.families, object)[kept].tolist()

    @cached_property
    def runs(self) -> Sequence[Evidence]:  # type: ignore[override]
        return [Evidence({name: column[self._kept] for name, column in run.items()}) for run in self._whole.runs]

    def by_rna(self, metric: Metric) -> Values | None:
        return None if (values := self._whole.by_rna(metric)) is None else values[self._kept]


def _mean_of_runs(runs: Sequence[Values]) -> Values:
    """Of those in which a score is defined."""
    if len(runs) == 1:
        return runs[0]
    defined = (~np.isnan(runs)).sum(axis=0)
    return np.where(defined > 0, ratio(np.nansum(runs, axis=0), defined), np.nan)


def estimates(wanted: Mapping[Key, tuple[Scores, Metric, Unit]]) -> dict[Key, Estimate]:
    """Of those that are defined on some RNA. One bootstrap serves all that are over the same families."""
    alike: defaultdict[tuple[bytes, Unit, float], dict[Key, Values]] = defaultdict(dict)
    over_predicted = {}
    for key, (scores, metric, unit) in wanted.items():
        if (counted := scores.counted(metric, unit)).any():
            row = alike[scores.codes[counted].tobytes(), unit, metric.range[0]][key] = scores.units(
                metric, unit, counted
            )
            predicted = row if scores.answered.all() else scores.units(metric, unit, counted & scores.answered)
            over_predicted[key] = rounded(predicted.mean()) if len(predicted) else None
    found = {}
    for (codes, unit, least), rows in alike.items():
        bounds = _bounds(np.array(list(rows.values())), np.frombuffer(codes, np.int64), unit, least)
        for (key, row), ends in zip(rows.items(), bounds, strict=True):
            value, (low, high, family_low, family_high) = round(float(row.mean()), DIGITS), map(rounded, ends)
            found[key] = Estimate(value, low, high, len(row), family_low, family_high, over_predicted[key])
    return {key: found[key] for key in wanted if key in found}


def _bounds(rows: Values, codes: Integers, unit: Unit, least: float) -> Values:
    """Each row's interval, and for a mean over RNAs the one that resamples whole families."""
    own = intervals.of_mean(rows, unit, least)
    if unit == "family":
        return np.hstack([own, np.full_like(own, np.nan)])
    unrelated = 1 < len(codes) == np.count_nonzero(np.bincount(codes))
    return np.hstack([own, own if unrelated else intervals.whole_family_interval(rows, codes)])
