"""Every model's scores on the same test RNAs, or on some of them: their means, and the differences between them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property
from itertools import compress
from statistics import stdev

import numpy as np

from bench.analysis.ranking import league
from bench.analysis.views import View
from bench.results.schema import Result, metric_suffix
from bench.scoring import intervals
from bench.scoring.counts import COUNT_NAMES, Columns, Integers, Values
from bench.scoring.metrics import Evidence, Unit, metric_named
from bench.scoring.paired import Difference, Mean, Spread, paired
from bench.scoring.summary import DIGITS, Estimate, Scores, estimates_of, rounded
from bench.structure.pairs import Mask


class Scoresheet:
    """With RNAs `left_out`, ask the sheet for every number: a result's own are always of the whole test set."""

    def __init__(self, results: Sequence[Result], left_out: Collection[str] = (), whole: "Scoresheet | None" = None):
        self.results = list(results)
        self.left_out = frozenset(left_out)
        self.widest = max(results, key=lambda result: len(result.rnas.id))  # its RNAs are the test set
        self.task = self.widest.task
        self.kept: Mask = np.array([name not in self.left_out for name in self.widest.rnas.id])
        self.ids = list(compress(self.widest.rnas.id, self.kept))
        self.families = list(compress(self.widest.family_names(), self.kept))
        self.has_families = any(self.families)
        self._named = {result.model.name: result for result in results}
        # Caches, by a model's name since a result cannot be a key. The first three cover every test RNA, so a sheet
        # with RNAs left out shares those of the `whole` one.
        self._by_rna: Callable[[str, str], Values] = whole._by_rna if whole else cache(self._score_each_rna)
        self._answers: Callable[[str], Values] = whole._answers if whole else cache(self._answers_of)
        self._spread: Callable[[str, View], Spread | None] = whole._spread if whole else cache(self._spread_of)
        self._mean = cache(self._mean_of)
        self._counted = cache(self._counted_of)
        self._estimates = cache(self._estimate_all)

    @cached_property
    def counts(self) -> Columns:
        """For the columns that describe the references. Where the truth is not pairs, there are none to count."""
        return dict.fromkeys(COUNT_NAMES, np.zeros(len(self.ids), int)) | self._scores(self.widest).runs[0]

    @cached_property
    def family_codes(self) -> Integers:
        return intervals.family_codes(self.families)

    def by_rna(self, result: Result, metric: str) -> Values:
        """NaN where it is undefined or unknown."""
        return self._by_rna(result.model.name, metric)[self.kept]

    def answered(self, result: Result) -> Mask:
        answered: Mask = self._answers(result.model.name)[self.kept] == 1
        return answered

    def without_prediction(self, result: Result) -> Mask:
        """The RNAs of its finished folds that it gave no answer for."""
        missing: Mask = self._answers(result.model.name)[self.kept] == 0
        return missing

    def unanswered(self, result: Result) -> int:
        return int(self.without_prediction(result).sum())

    def units(self, result: Result, view: View, among: Mask) -> Values:
        """What a view averages: the scores of the RNAs `among`, or of their families."""
        metric, codes = view.metric, self.family_codes
        if view.unit == "family" and metric.pooled:
            return self._scores(result).by_family(metric, codes, among)
        values = self.by_rna(result, metric.name)[among]
        return values if view.unit == "rna" else intervals.family_means(values[None], codes[among])[0]

    def score(self, result: Result, view: View) -> float | None:
        """An estimate's value, without the cost of its interval."""
        defined = self._defined(result, view)
        return round(self._mean(result.model.name, view, defined.tobytes()).value, DIGITS) if defined.any() else None

    def estimate(self, result: Result, view: View) -> Estimate | None:
        if self.left_out:
            return self._estimates(view).get(result.model.name)
        return result.estimate(view.metric.name, view.unit) if self._defined(result, view).any() else None

    def metrics(self, result: Result) -> dict[str, Estimate]:
        """The result's `metrics`, on the RNAs that are not left out."""
        if not self.left_out:
            return result.metrics
        suffix = metric_suffix(result.model.protocol)
        return {name + suffix: estimate for name, estimate in self._scores(result).summary().items()}

    def alike(self, results: Sequence[Result], view: View) -> Iterator[tuple[list[Result], Mask]]:
        """Results whose scores are defined on the same RNAs, with those RNAs. They can share their resamples."""
        sharing = defaultdict(list)
        for result in results:
            sharing[result.partial, self._defined(result, view).tobytes()].append(result)
        for (_, flags), some in sharing.items():
            if (defined := np.frombuffer(flags, bool)).any():
                yield some, defined

    def own_spread(self, result: Result, view: View) -> Spread | None:
        """Between a result's own training runs, on the whole test set."""
        return self._spread(result.model.name, view)

    def spread(self, result: Result, view: View) -> Spread | None:
        """The spread that a test of this result uses: its own, or a borrowed one."""
        source = self.spread_source(result)
        return self.own_spread(source, view) if source else None

    def spread_source(self, result: Result) -> Result | None:
        """Whose training runs tell how much its score varies. A probe with one seed borrows the floor's."""
        if result.seeds:
            return result
        seeded = (one for one in self.results if league(one) == "probe" and one.seeds and not one.partial)
        floors = (one for one in seeded if one.model.role == "floor")
        return next(floors, None) if result.model.protocol == "probe" and not result.partial else None

    def difference(self, first: Result, second: Result, view: View, among: Mask | None = None) -> Difference:
        """First minus second, where both scores are defined."""
        both = self._defined(first, view) & self._defined(second, view)
        if among is not None:
            both &= among
        means = (self._mean(result.model.name, view, both.tobytes()) for result in (first, second))
        spreads = filter(None, (self.spread(result, view) for result in (first, second)))
        return replace(paired(next(means), next(means), spreads), unit=self._unit(view, both))

    def on_both_predicted(self, first: Result, second: Result, view: View) -> Difference | None:
        """The difference on the RNAs that both predicted. None if those are all of the RNAs, or none."""
        both = self.answered(first) & self.answered(second)
        return self.difference(first, second, view, both) if both.any() and not both.all() else None

    def _scores(self, result: Result) -> Scores:
        if not self.left_out:
            return result.scores()
        return result.scores().among(np.array([name not in self.left_out for name in result.rnas.id]))

    def _defined(self, result: Result, view: View) -> Mask:
        return self._counted(result.model.name, view)

    def _counted_of(self, name: str, view: View) -> Mask:
        counted = view.metric.counted(self._by_rna(name, view.metric.name), view.unit)
        return (counted & ~np.isnan(self._answers(name)))[self.kept]

    def _unit(self, view: View, among: Mask) -> Unit:
        """Within one family the unit is the RNA, unless its bases are pooled."""
        codes = self.family_codes[among]
        return view.unit if view.metric.pooled or (len(codes) and codes.min() < codes.max()) else "rna"

    def _on_every_rna(self, result: Result, values: Values) -> Values:
        """A result's values, padded with NaN for the RNAs of its missing folds."""
        if not result.partial:
            return values
        by_id = dict(zip(result.rnas.id, values, strict=True))
        return np.array([by_id.get(name, np.nan) for name in self.widest.rnas.id])

    def _score_each_rna(self, name: str, metric: str) -> Values:
        result = self._named[name]
        values = result.scores().by_rna(metric_named(metric))
        return np.full(len(self.kept), np.nan) if values is None else self._on_every_rna(result, values)

    def _answers_of(self, name: str) -> Values:
        return self._on_every_rna(self._named[name], self._named[name].scores().answered.astype(np.float64))

    def _spread_of(self, name: str, view: View) -> Spread | None:
        return spread_of(self._named[name], view)

    def _mean_of(self, name: str, view: View, flags: bytes) -> Mean:
        among = np.frombuffer(flags, bool)
        unit = self._unit(view, among)
        scores = self.units(self._named[name], replace(view, unit=unit), among)
        return Mean.of(scores, self.family_codes[among] if unit == "rna" else None)

    def _estimate_all(self, view: View) -> dict[str, Estimate]:
        """One bootstrap serves all the models."""
        found: dict[str, Estimate] = {}
        for results, defined in self.alike(self.results, view):
            rows = np.array([self.units(result, view, defined) for result in results])
            predicted = (self.units(result, view, defined & self.answered(result)) for result in results)
            codes = self.family_codes[defined] if view.unit == "rna" else None
            estimates = estimates_of(rows, predicted, codes, view.metric.range[0])
            found |= {result.model.name: one for result, one in zip(results, estimates, strict=True)}
        return found


def spread_of(result: Result, view: View, among: Mask | None = None, families: Integers | None = None) -> Spread | None:
    """Between a result's own training runs: on all RNAs or `among` some, and by its own families or by others."""
    if result.seeds is None:
        return None
    count = len(result.seeds.values)
    if result.runs:
        runs = _distinct(result.every_run()) if result.seeds.averaged else result.every_run()
        scores = Scores(runs, result.family_names() if families is None else list(map(str, families)))
        count = len(runs)
        means = (scores if among is None else scores.among(among)).run_means(view.metric, view.unit)
        sd = rounded(stdev(known)) if len(known := [mean for mean in means if mean is not None]) > 1 else None
    else:  # a result may hold only the headline of its further runs
        sd = result.seeds.sd if view.metric.name in result.task.scorings.values() else None
    return None if sd is None else Spread(sd, count, min(count, result.run_count))


def _distinct(runs: Sequence[Evidence]) -> list[Evidence]:
    """The same predictions given twice are one run, and tell nothing of the spread."""
    return list({tuple((name, run[name].tobytes()) for name in sorted(run)): run for run in runs}.values())
