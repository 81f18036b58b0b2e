"""A model's metrics on a set of RNAs, each with its intervals. With several runs, each score is their mean."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bench.scoring import intervals
from bench.scoring.counts import Integers, Values
from bench.scoring.metrics import METRICS, Evidence, Metric, Unit, ratio
from bench.structure.pairs import Mask

if TYPE_CHECKING:
    import pandas as pd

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


def estimates_of(rows: Values, predicted: Iterable[Values], codes: Integers | None, least: float) -> list[Estimate]:
    """Each row's mean: of RNAs in the families `codes`, or with None of families, whose scores go down to `least`.

    `predicted` has each row again, without the RNAs that have no prediction.
    """
    if codes is None:
        bounds = np.hstack([intervals.across_families_interval(rows, least), np.full((len(rows), 2), np.nan)])
    else:
        by_rna, unrelated = intervals.bootstrap_interval(rows), 1 < len(codes) == len(set(codes.tolist()))
        bounds = np.hstack([by_rna, by_rna if unrelated else intervals.whole_family_interval(rows, codes)])
    found = []
    for row, ends, answered in zip(rows, bounds, predicted, strict=True):
        low, high, family_low, family_high = map(rounded, ends)
        value, alone = round(float(row.mean()), DIGITS), rounded(answered.mean()) if len(answered) else None
        found.append(Estimate(value, low, high, len(row), family_low, family_high, alone))
    return found


@dataclass(frozen=True)
class Scores:
    """One or more runs of a model on the same RNAs."""

    runs: Sequence[Evidence]
    families: Sequence[str | None]

    @cached_property
    def codes(self) -> Integers:
        return intervals.family_codes(self.families)

    @cached_property
    def has_families(self) -> bool:
        return any(family is not None for family in self.families)

    @cached_property
    def answered(self) -> Mask:
        """The RNAs that every run predicted."""
        answered: Mask = np.all([run["answered"] for run in self.runs], axis=0)
        return answered

    def among(self, kept: Mask | NDArray[np.intp]) -> "Scores":
        """On some of the RNAs."""
        runs = [Evidence({name: column[kept] for name, column in run.items()}) for run in self.runs]
        return Scores(runs, np.array(self.families, dtype=object)[kept].tolist())

    def by_rna(self, metric: Metric) -> Values | None:
        """NaN where it is undefined. None if its measure was never taken."""
        if any(metric.needs not in run for run in self.runs):
            return None
        values = np.array([metric.score(run) for run in self.runs], dtype=np.float64)
        if len(values) == 1:
            return values.ravel()
        defined = (~np.isnan(values)).sum(axis=0)
        return np.where(defined > 0, ratio(np.nansum(values, axis=0), defined), np.nan)

    def by_family(self, metric: Metric, codes: Integers, among: Mask) -> Values:
        """The score of each family that has an RNA in `among`, in order of code. The metric must be known."""
        if metric.pooled:
            dense = np.unique(codes[among], return_inverse=True)[1]
            pooled: Values = np.mean([metric.pooled(run, among, dense) for run in self.runs], axis=0)
            return pooled
        values = self.by_rna(metric)
        assert values is not None
        means: Values = intervals.family_means(values[None, among], codes[among])[0]
        return means

    def mean(self, metric: Metric, unit: Unit) -> float | None:
        """An estimate's value, without the cost of its intervals."""
        values = self.by_rna(metric)
        if values is None or not (defined := metric.counted(values, unit)).any():
            return None
        return rounded(self._units(metric, values, unit, defined).mean())

    def run_means(self, metric: Metric, unit: Unit) -> list[float | None]:
        return [Scores([run], self.families).mean(metric, unit) for run in self.runs]

    def _units(self, metric: Metric, values: Values, unit: Unit, among: Mask) -> Values:
        return values[among] if unit == "rna" else self.by_family(metric, self.codes, among)

    def estimates(self, metrics: Collection[Metric], unit: Unit) -> dict[Metric, Estimate]:
        """Of those that are defined on some RNA. Metrics that are defined on the same RNAs share their resamples."""
        sharing: defaultdict[tuple[bytes, float], dict[Metric, Values]] = defaultdict(dict)
        for metric in metrics:
            values = self.by_rna(metric)
            if values is not None and (defined := metric.counted(values, unit)).any():
                sharing[defined.tobytes(), metric.range[0]][metric] = values
        found: dict[Metric, Estimate] = {}
        for (flags, least), group in sharing.items():
            defined = np.frombuffer(flags, bool)
            rows = np.array([self._units(*one, unit, defined) for one in group.items()])
            predicted = (self._units(*one, unit, defined & self.answered) for one in group.items())
            codes = self.codes[defined] if unit == "rna" else None
            found |= zip(group, estimates_of(rows, predicted, codes, least), strict=True)
        return found

    def stored_means(self) -> dict[str, tuple[Metric, Unit]]:
        """The means that a result holds, where they are known, by their key in its `metrics`."""
        means: list[tuple[Metric, Unit]] = [(metric, "rna") for metric in METRICS]
        means += [(metric, "family") for metric in METRICS if metric.family_mean and self.has_families]
        return {metric.key(unit, has_families=self.has_families): (metric, unit) for metric, unit in means}

    def summary(self, metrics: Collection[Metric] = METRICS) -> dict[str, Estimate]:
        means = {key: mean for key, mean in self.stored_means().items() if mean[0] in metrics}
        units: tuple[Unit, ...] = "rna", "family"
        found = {unit: self.estimates([one for one, its in means.values() if its == unit], unit) for unit in units}
        return {key: found[unit][metric] for key, (metric, unit) in means.items() if metric in found[unit]}

    def frame(self, ids: Sequence[str]) -> "pd.DataFrame":
        """A row for each RNA, and a column for each metric that is known."""
        import pandas as pd

        about = {"family": self.families, "length": self.runs[0]["length"], "answered": self.answered}
        known = {metric.name: values for metric in METRICS if (values := self.by_rna(metric)) is not None}
        return pd.DataFrame(about | known, index=pd.Index(ids, name="id"))
