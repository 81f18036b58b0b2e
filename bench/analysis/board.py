"""A leaderboard: the results that share a test set, with their scores, paired tests, ranks and leaks."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property, wraps
from itertools import compress
from statistics import stdev
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from bench.analysis.exposure import Exposure, exposure_of
from bench.analysis.series import ModelSeries, series_among
from bench.analysis.views import LEAGUES, MEANS, Comparison, Place, View, comparable, league, reworded
from bench.errors import UserError, check_known, located
from bench.results.privacy import departures
from bench.results.records import Audit, Cost
from bench.results.reference import SUFFIX, StoreWithReference, reference_store
from bench.results.schema import Result, metric_suffix
from bench.results.store import Store
from bench.scoring import intervals
from bench.scoring.counts import COUNT_NAMES, Columns, Values, Which
from bench.scoring.metrics import Unit, metric_named
from bench.scoring.paired import Difference, Mean, Spread, holm, paired
from bench.scoring.summary import Estimate, Scores, estimates, rounded
from bench.structure.pairs import Mask

Pair = tuple[Result, Result]
Part = tuple["Board", frozenset[str]]  # a whole board, and the ids of the RNAs to leave out of it
Scalar = TypeVar("Scalar", bound=np.generic)
Question = TypeVar("Question", bound=Callable[..., Any])

ALONE = "this comparison alone"  # what the correction of a single test covers


def remembered(question: Question) -> Question:
    """For a function of a board, which then keeps its answers. A result cannot be a key, so its model's name is."""

    @wraps(question)
    def ask(board: "Board", *about: Any, **options: Any) -> Any:
        key = question, *[one.model.name if type(one) is Result else one for one in about], *options.items()
        if key not in board.answers:
            board.answers[key] = question(board, *about, **options)
        return board.answers[key]

    return cast(Question, ask)


class Board:
    """`results` holds all, best first; `complete` those with every fold; `listed` the rows of the leaderboard;
    and `ranked` those rows that have a rank, in whichever league. `store` has the audits and the costs.

    With RNAs `left_out`, ask the board for every number: a result's own are always of the whole test set.
    """

    def __init__(
        self, name: str, results: Sequence[Result], store: Store | None = None, part: Part | None = None
    ) -> None:
        self.name, self._store = name, store
        self._whole, self.left_out = part or (self, frozenset[str]())
        self.answers: dict[tuple[Any, ...], Any] = {}
        self.widest = max(results, key=lambda result: len(result.rnas.id))  # its RNAs are the test set
        self.task = self.widest.task
        self.kept = self._kept_of(self.widest)
        self.ids = list(compress(self.widest.rnas.id, self.kept))
        self.families = list(compress(self.widest.family_names(), self.kept))
        self.family_codes, self.has_families = intervals.family_codes(tuple(self.families)), any(self.families)
        self.headline = view = self.view()
        self.results = sorted(results, key=lambda one: (one.partial, -(self.score(one, view) or 0), one.model.name))
        self.complete = [result for result in self.results if not result.partial]
        self.series: list[ModelSeries] = self._whole.series if part else series_among(self.results)
        self.listed = [result for result in self.results if not self.series_of(result) or self.why_listed(result)]
        self.ranked = [result for result in self.listed if not self.unranked(result)]

    def without(self, ids: Collection[str]) -> "Board":
        """The same board with these RNAs left out for every model alike."""
        left_out = self.left_out.union(ids)
        if left_out.issuperset(self.ids):
            raise UserError(f"{self.name}: every test RNA would be left out, so nothing is left to compare")
        return Board(self.name, self.results, self._store, (self._whole, left_out))

    # The task

    @property
    def label(self) -> str:
        """The task's title, and which test set this is if there are several."""
        return self.task.label + self.name.removeprefix(self.task.name)

    @property
    def views(self) -> list[View]:
        means = MEANS if self.has_families else ["rna"]
        return [self.view(scoring, mean) for scoring in self.task.scorings for mean in means]

    def view(self, scoring: str | None = None, mean: str | None = None) -> View:
        """A user's choice, which is by default the task's own. Where no RNA has a family, the two means are one."""
        scoring, mean = scoring or next(iter(self.task.scorings)), mean or self.task.headline
        with located(self.name):
            check_known("scoring", [scoring], self.task.scorings)
        check_known("mean", [mean], MEANS)
        return View(scoring, "family" if self.has_families and mean == "family" else "rna", self.task.families_are)

    def reworded(self, text: str) -> str:
        """One of bench's own sentences, with the task's word for its families."""
        return reworded(text, self.task.families_are)

    @cached_property
    def counts(self) -> Columns:
        """For the columns that describe the references. Where the truth is not pairs, there are none to count."""
        return dict.fromkeys(COUNT_NAMES, np.zeros(len(self.ids), int)) | self.scores(self.widest).runs[0]

    @cached_property
    def audits(self) -> dict[str, Audit]:
        """By folds hash, that of the standard training set first."""
        if self._whole is not self:
            return self._whole.audits
        standard_first = sorted(self.results, key=lambda result: bool(result.non_standard))
        tasks = {result.task.folds_hash: result.task for result in standard_first}
        return {key: audit for key, task in tasks.items() if self._store and (audit := self._store.audit(task))}

    # Scores

    @remembered
    def scores(self, result: Result) -> Scores:
        if not self.left_out:
            return result.scores()
        return self._whole.scores(result).among(self._kept_of(result) if result.partial else self.kept)

    @remembered
    def score(self, result: Result, view: View) -> float | None:
        """An estimate's value, without the cost of its interval."""
        return self.scores(result).mean(view.metric, view.unit)

    def estimate(self, result: Result, view: View) -> Estimate | None:
        if self.left_out:
            return self._estimates(view).get(result.model.name)
        return result.estimate(view.metric.name, view.unit) if self.score(result, view) is not None else None

    @remembered
    def _estimates(self, view: View) -> dict[str, Estimate]:
        return estimates({one.model.name: (self.scores(one), view.metric, view.unit) for one in self.results})

    def metrics(self, result: Result) -> dict[str, Estimate]:
        """The result's `metrics`, on the RNAs that are not left out."""
        if not self.left_out:
            return result.metrics
        return {key + metric_suffix(result.model.protocol): one for key, one in self.scores(result).summary().items()}

    def by_rna(self, result: Result, metric: str) -> Values:
        """NaN where it is undefined or unknown."""
        values = self.scores(result).by_rna(metric_named(metric))
        return np.full(len(self.ids), np.nan) if values is None else self._padded(result, values, np.nan)

    def answered(self, result: Result) -> Mask:
        return self._padded(result, self.scores(result).answered, False)

    @remembered
    def counted(self, result: Result, view: View) -> Mask:
        """The RNAs that its score is the mean of."""
        return self._padded(result, self.scores(result).counted(view.metric, view.unit), False)

    def unanswered(self, result: Result) -> int:
        """How many RNAs of its finished folds it gave no answer for."""
        return int(np.count_nonzero(~self.scores(result).answered))

    def unit(self, view: View, among: Which) -> Unit:
        """What a view averages on some RNAs. Within one family it is the RNA, unless its bases are pooled."""
        if view.unit == "rna" or view.metric.pooled:
            return view.unit
        codes = self.family_codes[among]
        return "family" if (codes != codes[:1]).any() else "rna"

    def family_means(self, result: Result, view: View, among: Which) -> Values:
        if view.metric.pooled:
            return self.scores(result).units(view.metric, "family", among)
        return intervals.family_means(self.by_rna(result, view.metric.name)[among], self.family_codes[among])

    def _kept_of(self, result: Result) -> Mask:
        return np.array([name not in self.left_out for name in result.rnas.id])

    def _padded(self, result: Result, values: NDArray[Scalar], filler: object) -> NDArray[Scalar]:
        """A result's values for each of the board's RNAs, with `filler` for those of its missing folds."""
        if not result.partial:
            return values
        by_id = dict(zip(compress(result.rnas.id, self._kept_of(result)), values, strict=True))
        return np.array([by_id.get(name, filler) for name in self.ids])

    # What else is known of a result

    @remembered
    def exposure(self, result: Result) -> Exposure:
        """Which of the board's RNAs its training gives away."""
        if self.left_out:
            return self._whole.exposure(result).without(self.left_out)
        return exposure_of(result, self.audits.get(result.task.folds_hash))

    def cost(self, result: Result) -> Cost | None:
        """As `bench cost` measured it. The costs that come with bench hold for its unchanged models alone."""
        own, shipped = self._whole._costs
        name, unchanged = result.model.name, result.model.built_in and not departures(result, "model")
        return own.get(name) or (shipped.get(name.removesuffix(SUFFIX)) if unchanged else None)

    @cached_property
    def _costs(self) -> tuple[dict[str, Cost], dict[str, Cost]]:
        return (self._store.costs(), reference_store().costs()) if self._store else ({}, {})

    @remembered
    def series_of(self, result: Result) -> ModelSeries | None:
        return next((series for series in self.series if result.model.name in by_name(series.results)), None)

    def why_listed(self, result: Result) -> list[str]:
        """Why it stands for its series. Empty for one that does not, or that is in none."""
        return series.why_listed(result) if (series := self.series_of(result)) else []

    def with_role(self, role: str, *, ranked: bool = True) -> Result | None:
        """Such as the baseline or the floor. One with further inputs, or read in another way, never has that part."""
        plain = (one for one in (self.ranked if ranked else self.complete) if league(one) in ("predictor", "probe"))
        return next((result for result in plain if result.model.role == role), None)

    def sequence_only(self, result: Result) -> Result | None:
        """The same program's complete result without this one's further inputs."""
        name = result.model.sequence_only
        named = (one for one in self.complete if one.model.name in (name, name + SUFFIX) and not one.model.inputs)
        return next((one for one in named if result.model.inputs and _same_program(result, one)), None)

    # Tests

    @remembered
    def own_spread(self, result: Result, view: View) -> Spread | None:
        """Between a result's own training runs, on the whole test set."""
        return self._whole.own_spread(result, view) if self.left_out else spread_of(result, view)

    def spread(self, result: Result, view: View) -> Spread | None:
        """The spread that a test of this result uses: its own, or a borrowed one."""
        return self.own_spread(self.spread_source(result), view)

    @remembered
    def spread_source(self, result: Result) -> Result:
        """Whose training runs tell how much its score varies. A probe with one seed borrows the floor's."""
        if result.seeds or result.partial or result.model.protocol != "probe":
            return result
        floors = (one for one in self.complete if league(one) == "probe" and one.model.role == "floor")
        return next((floor for floor in floors if floor.seeds), result)

    @remembered
    def difference(self, first: Result, second: Result, view: View, *, predicted_only: bool = False) -> Difference:
        """First minus second, on the RNAs on which both scores are defined, or on those of them that both predicted."""
        among = self.answered(first) & self.answered(second) if predicted_only else True
        both = (self.counted(first, view) & self.counted(second, view) & among).tobytes()
        (mean, unit), (other, _) = self._mean(first, view, both), self._mean(second, view, both)
        spreads = filter(None, (self.spread(first, view), self.spread(second, view)))
        return replace(paired(mean, other, spreads), unit=unit)

    @remembered
    def _mean(self, result: Result, view: View, flags: bytes) -> tuple[Mean, Unit]:
        if self.unit(view, among := np.frombuffer(flags, bool)) == "family":
            return Mean.of(self.family_means(result, view, among)), "family"
        return Mean.of(self.by_rna(result, view.metric.name)[among], self.family_codes[among]), "rna"

    def compare_pairs(self, pairs: Sequence[Pair], view: View, scope: str = "") -> list[Comparison]:
        """Each first minus its second, corrected over just these comparisons. `scope` says which those are."""
        scope = ALONE if len(pairs) == 1 else scope or f"these {len(pairs):,} comparisons"
        differences = [self.difference(first, second, view) for first, second in pairs]
        corrected = holm([difference.p for difference in differences])
        return [Comparison(difference, p, scope) for difference, p in zip(differences, corrected, strict=True)]

    def peers(self, result: Result) -> list[Result]:
        """The other complete rows that bench may set against it unasked."""
        return [one for one in self.listed if not one.partial and one is not result and comparable(one, result)]

    @remembered
    def against(self, reference: Result, view: View) -> dict[str, Comparison]:
        """By model: each of its peers minus `reference`, such as the baseline, corrected over those."""
        others = self.peers(reference)
        scope = f"the tests of {len(others):,} models against {reference.model.label}"
        tests = self.compare_pairs([(other, reference) for other in others], view, scope)
        return dict(zip(by_name(others), tests, strict=True))

    def over_baseline(self, view: View) -> dict[str, Comparison]:
        """Empty if no baseline is ranked."""
        return self.against(baseline, view) if (baseline := self.with_role("baseline")) else {}

    def input_gains(self, view: View) -> list[tuple[Result, Result, Comparison]]:
        """Each program with further inputs, the same without them, and the first minus the second."""
        ranked = (place.result for place in self.ranking(view).values())
        pairs = [(result, plain) for result in ranked if (plain := self.sequence_only(result))]
        return [(*pair, test) for pair, test in zip(pairs, self.compare_pairs(pairs, view), strict=True)]

    # Ranks

    def ranked_by(self, result: Result, view: View) -> View:
        """The view, except that average precision stands in for a dependency map's F1, which rests on a threshold."""
        by_precision = result.model.readout == "dependency" and view.field == "f1"
        return replace(view, scoring="bp_average_precision") if by_precision else view

    def unranked(self, result: Result) -> str | None:
        """Why a result has no rank, if it has none."""
        if result.partial:
            return "some folds are missing"
        if self.series_of(result) and not self.why_listed(result):
            return "it is neither the last of its series nor the best on validation RNAs"
        if self.task.references_from.casefold() in map(str.casefold, result.model.built_on):
            return f"built on {self.task.references_from}, which made the references"
        return None

    def places(self, results: Sequence[Result], view: View) -> dict[str, Place]:
        """These results ranked among themselves. By model, league by league and best first."""
        leagues: dict[str, list[tuple[float, Result]]] = {name: [] for name in LEAGUES}
        for result in results:
            its_view = self.ranked_by(result, view)
            if not self.unranked(result) and (score := self.score(result, its_view)) is not None:
                leagues[league(result)].append((score if its_view.metric.lower_is_better else -score, result))
        found = {}
        for scored in filter(None, leagues.values()):
            scores, (leader, *others) = zip(*sorted(scored, key=lambda pair: pair[0]), strict=True)
            scope = f"the leader’s tests against {len(others):,} others"
            tests = self.compare_pairs([(leader, other) for other in others], self.ranked_by(leader, view), scope)
            for one, score, test in zip((leader, *others), scores, (None, *tests), strict=True):
                found[one.model.name] = Place(one, 1 + scores.index(score), len(scores), leader, test)
        return found

    @remembered
    def ranking(self, view: View) -> dict[str, Place]:
        """The leaderboard's places."""
        return self.places(self.ranked, view)

    def place(self, result: Result, view: View) -> Place | None:
        return self.ranking(view).get(result.model.name)

    def in_league(self, name: str) -> list[Result]:
        """Its ranked results, best first."""
        return [place.result for place in self.ranking(self.headline).values() if league(place.result) == name]


def by_name(results: Sequence[Result]) -> dict[str, Result]:
    return {result.model.name: result for result in results}


def spread_of(
    result: Result, view: View, among: Which | None = None, families: Sequence[str | None] = ()
) -> Spread | None:
    """Between a result's own training runs: on all RNAs or `among` some, and by its own families or by others."""
    if result.seeds is None:
        return None
    if not result.runs:  # of its further runs, only the headlines are stored
        known = view.metric.name in result.task.scorings.values()
        return Spread(result.seeds.sd, len(result.seeds.values), result.run_count) if known else None
    runs = result.every_run()
    if result.seeds.averaged:  # the same predictions given twice are one run, and tell nothing of the spread
        runs = list({tuple((name, run[name].tobytes()) for name in sorted(run)): run for run in runs}.values())
    scores = Scores(runs, families or result.family_names())
    means = (scores if among is None else scores.among(among)).run_means(view.metric, view.unit)
    sd = rounded(stdev(defined)) if len(defined := [mean for mean in means if mean is not None]) > 1 else None
    return None if sd is None else Spread(sd, len(runs), min(len(runs), result.run_count))


def _same_program(given_inputs: Result, plain: Result) -> bool:
    """A user's word holds for their own model. Beside a built-in one, the name may be taken or the settings changed."""
    if not given_inputs.model.built_in:
        return plain.model.name == given_inputs.model.sequence_only
    shared = {key: value for key, value in departures(given_inputs, "model").items() if key in plain.model.settings}
    return plain.model.built_in and departures(plain, "model") == shared


def boards(results: Sequence[Result], store: Store | None = None) -> list[Board]:
    """Results on different test sets never share a board, even under one task name."""
    groups: defaultdict[tuple[str, str, str], list[list[Result]]] = defaultdict(list)
    for result in sorted(results, key=lambda result: result.partial):
        variants = groups[result.task.name, result.task.subset_hash, result.task.split]
        same = (one for one in variants if result.partial or one[0].family_names() == result.family_names())
        if (group := next(same, None)) is None:
            variants.append(group := [])
        group.append(result)

    def most_standard(group: list[Result]) -> tuple[bool, int]:
        return all(any(key.startswith("task.") for key in result.non_standard) for result in group), -len(group)

    found: list[Board] = []
    store = store and StoreWithReference(store.root)
    for group in sorted((group for variants in groups.values() for group in variants), key=most_standard):
        name = group[0].task.name
        earlier = sum(board.task.name == name for board in found)
        found.append(Board(f"{name} (test set {earlier + 1})" if earlier else name, group, store))
    return found
