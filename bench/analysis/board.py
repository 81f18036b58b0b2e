"""A leaderboard: the results that share a test set, their paired tests, their ranks and what their training leaks."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, cached_property

from bench.analysis.exposure import Exposure, exposure_of
from bench.analysis.ranking import LEAGUES, Place, comparable, league
from bench.analysis.scoresheet import Scoresheet
from bench.analysis.series import ModelSeries, series_among
from bench.analysis.views import MEANS, Comparison, View, reworded
from bench.errors import UserError, unknown
from bench.results.privacy import departures
from bench.results.records import Audit, Cost
from bench.results.reference import SUFFIX, StoreWithReference, reference_store
from bench.results.schema import Result
from bench.results.store import Store
from bench.scoring.metrics import Unit
from bench.scoring.paired import holm

Pair = tuple[Result, Result]

ALONE = "this comparison alone"  # what the correction of a single test covers


class Board(Scoresheet):
    """`results` holds all, best first; `complete` those with every fold; `listed` the rows of the leaderboard;
    and `ranked` those rows that have a rank, in whichever league. `store` has the audits and the costs."""

    def __init__(
        self,
        name: str,
        results: Sequence[Result],
        store: Store | None = None,
        left_out: Collection[str] = (),
        whole: "Board | None" = None,
    ) -> None:
        super().__init__(results, left_out, whole)
        self.name, self._store, self._whole = name, store, whole
        self.headline = self.view()
        self.results.sort(key=lambda one: (one.partial, -(self.score(one, self.headline) or 0), one.model.name))
        self.complete = [result for result in self.results if not result.partial]
        self.series: list[ModelSeries] = whole.series if whole else series_among(self.results)
        self._series_of = {result.model.name: series for series in self.series for result in series.results}
        self.listed = [result for result in self.results if not self.series_of(result) or self.why_listed(result)]
        self.ranked = [result for result in self.listed if not self.unranked(result)]
        self._exposures: dict[str, Exposure] = {}
        self._ranking = cache(lambda view: self.ranking(view, self.ranked))
        self._against = cache(self._each_against)

    @property
    def label(self) -> str:
        """The task's title, and which test set this is if there are several."""
        return self.task.label + self.name.removeprefix(self.task.name)

    @property
    def views(self) -> list[View]:
        units: list[Unit] = ["rna", "family"] if self.has_families else ["rna"]
        return [self.view(scoring, unit) for scoring in self.task.scorings for unit in units]

    def view(self, scoring: str | None = None, mean: str | None = None) -> View:
        """A user's choice, which is by default the task's own. Where no RNA has a family, the two means are one."""
        if scoring is not None and scoring not in self.task.scorings:
            raise UserError(f"{self.name}: {unknown('scoring', scoring, self.task.scorings)}")
        if mean is not None and mean not in MEANS:
            raise UserError(unknown("mean", mean, MEANS))
        by_family = self.has_families and (mean or self.task.headline) == "family"
        return View(scoring or next(iter(self.task.scorings)), "family" if by_family else "rna", self.task.families_are)

    def ranked_by(self, result: Result, view: View) -> View:
        """The view, except that average precision stands in for a dependency map's F1, which rests on a threshold."""
        by_precision = result.model.readout == "dependency" and view.field == "f1"
        return replace(view, scoring="bp_average_precision") if by_precision else view

    def reworded(self, text: str) -> str:
        """One of bench's own sentences, with the task's word for its families."""
        return reworded(text, self.task.families_are)

    def in_league(self, name: str) -> list[Result]:
        """Its ranked results, best first."""
        return [place.result for place in self.ranking(self.headline).values() if league(place.result) == name]

    def with_role(self, role: str, *, ranked: bool = True) -> Result | None:
        """Such as the baseline or the floor. One with further inputs, or read in another way, never has that part."""
        plain = (one for one in (self.ranked if ranked else self.complete) if league(one) in ("predictor", "probe"))
        return next((result for result in plain if result.model.role == role), None)

    def series_of(self, result: Result) -> ModelSeries | None:
        return self._series_of.get(result.model.name)

    def why_listed(self, result: Result) -> list[str]:
        """Why it stands for its series. Empty for one that does not, or that is in none."""
        return series.why_listed(result) if (series := self.series_of(result)) else []

    def sequence_only(self, result: Result) -> Result | None:
        """The same program's complete result without this one's further inputs."""
        name = result.model.sequence_only
        named = (one for one in self.complete if one.model.name in (name, name + SUFFIX) and not one.model.inputs)
        return next((one for one in named if result.model.inputs and _same_program(result, one)), None)

    def cost(self, result: Result) -> Cost | None:
        """As `bench cost` measured it. The costs that come with bench hold for its unchanged models alone."""
        own, shipped = (self._whole or self)._costs
        name, unchanged = result.model.name, result.model.built_in and not departures(result, "model")
        return own.get(name) or (shipped.get(name.removesuffix(SUFFIX)) if unchanged else None)

    @cached_property
    def _costs(self) -> tuple[dict[str, Cost], dict[str, Cost]]:
        return (self._store.costs(), reference_store().costs()) if self._store else ({}, {})

    def without(self, ids: Collection[str]) -> "Board":
        """The same board with these RNAs left out for every model alike. It computes nothing until it is asked."""
        left_out = self.left_out.union(ids)
        if left_out.issuperset(self.ids):
            raise UserError(f"{self.name}: every test RNA would be left out, so nothing is left to compare")
        return Board(self.name, self.results, self._store, left_out, self._whole or self)

    @cached_property
    def audits(self) -> dict[str, Audit]:
        """By folds hash, that of the standard training set first."""
        if self._whole:
            return self._whole.audits
        standard_first = sorted(self.results, key=lambda result: bool(result.non_standard))
        tasks = {result.task.folds_hash: result.task for result in standard_first}
        return {key: audit for key, task in tasks.items() if self._store and (audit := self._store.audit(task))}

    def exposure(self, result: Result) -> Exposure:
        """Which of the board's RNAs its training gives away."""
        if self._whole:
            return self._whole.exposure(result).without(self.left_out)
        if result.model.name not in self._exposures:
            self._exposures[result.model.name] = exposure_of(result, self.audits.get(result.task.folds_hash))
        return self._exposures[result.model.name]

    def compare_pairs(self, pairs: Sequence[Pair], view: View, scope: str = "") -> list[Comparison]:
        """Each first minus its second, corrected over just these comparisons. `scope` says which those are."""
        scope = ALONE if len(pairs) == 1 else scope or f"these {len(pairs):,} comparisons"
        differences = [self.difference(first, second, view) for first, second in pairs]
        corrected = holm([difference.p for difference in differences])
        return [Comparison(difference, p, scope) for difference, p in zip(differences, corrected, strict=True)]

    def compare_named(self, first: Result, others: Sequence[Result], view: View, scope: str = "") -> list[Comparison]:
        """First minus each of the others, corrected over just these comparisons."""
        return self.compare_pairs([(first, other) for other in others], view, scope)

    def against(self, reference: Result, view: View) -> dict[str, Comparison]:
        """By model: each comparable, complete row minus `reference`, such as the baseline, corrected over those."""
        return self._against(reference.model.name, view)

    def over_baseline(self, view: View) -> dict[str, Comparison]:
        """Empty if no baseline is ranked."""
        return self.against(baseline, view) if (baseline := self.with_role("baseline")) else {}

    def input_gains(self, view: View) -> list[tuple[Result, Result, Comparison]]:
        """Each program with further inputs, the same without them, and the first minus the second."""
        ranked = (place.result for place in self.ranking(view).values())
        pairs = [(result, plain) for result in ranked if (plain := self.sequence_only(result))]
        return [(*pair, test) for pair, test in zip(pairs, self.compare_pairs(pairs, view), strict=True)]

    def unranked(self, result: Result) -> str | None:
        """Why a result has no rank, if it has none."""
        if result.partial:
            return "some folds are missing"
        if self.series_of(result) and not self.why_listed(result):
            return "it is neither the last of its series nor the best on validation RNAs"
        if self.task.references_from.casefold() in map(str.casefold, result.model.built_on):
            return f"built on {self.task.references_from}, which made the references"
        return None

    def ranking(self, view: View, among: Sequence[Result] | None = None) -> dict[str, Place]:
        """By model, league by league and best first. By default it is the leaderboard's."""
        if among is None:
            return self._ranking(view)
        found: dict[str, Place] = {}
        for name in LEAGUES:
            if peers := [result for result in among if league(result) == name and not self.unranked(result)]:
                found |= self._places(peers, self.ranked_by(peers[0], view))
        return found

    def _places(self, peers: Sequence[Result], view: View) -> dict[str, Place]:
        """Within one league."""
        sign = 1 if view.metric.lower_is_better else -1
        scored = [(sign * score, one) for one in peers if (score := self.score(one, view)) is not None]
        if not scored:
            return {}
        scores, (leader, *others) = zip(*sorted(scored, key=lambda pair: pair[0]), strict=True)
        tests = self.compare_named(leader, others, view, f"the leader’s tests against {len(others):,} others")
        return {
            one.model.name: Place(one, 1 + scores.index(score), len(scores), leader, test)
            for one, score, test in zip((leader, *others), scores, (None, *tests), strict=True)
        }

    def place(self, result: Result, view: View) -> Place | None:
        return self.ranking(view).get(result.model.name)

    def _each_against(self, name: str, view: View) -> dict[str, Comparison]:
        reference = self._named[name]
        others = [one for one in self.listed if not one.partial and one is not reference and comparable(one, reference)]
        scope = f"the tests of {len(others):,} models against {reference.model.label}"
        tests = self.compare_pairs([(other, reference) for other in others], view, scope)
        return {other.model.name: test for other, test in zip(others, tests, strict=True)}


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
