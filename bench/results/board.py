"""A leaderboard: the results that share a test set, their paired tests and their ranks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from bench.results.schema import Result, TaskInfo
from bench.scoring import intervals, paired
from bench.scoring.counts import Counts
from bench.scoring.metrics import SCORINGS, Values, per_rna
from bench.scoring.paired import ALPHA, Difference, Unit
from bench.scoring.summary import Estimate


@dataclass(frozen=True)
class View:
    """One way to turn predictions into a figure."""

    scoring: str
    unit: Unit

    @property
    def key(self) -> str:
        return f"{self.scoring}-{self.unit}"

    @property
    def label(self) -> str:
        return f"{self.scoring} F1, {'family mean' if self.unit == 'family' else 'mean over RNAs'}"

    def estimate(self, result: Result) -> Estimate | None:
        return result.metric(SCORINGS[self.scoring] + ("_family_mean" if self.unit == "family" else ""))


@dataclass(frozen=True)
class Comparison:
    difference: Difference
    corrected_p: float
    tests: int  # how many tests the correction covers

    @property
    def significant(self) -> bool:
        return self.corrected_p < ALPHA

    def reversed(self) -> "Comparison":
        gap = self.difference
        low, high = (None if bound is None else -bound for bound in (gap.high, gap.low))
        return replace(self, difference=replace(gap, mean=-gap.mean, low=low, high=high))


class Board:
    def __init__(self, name: str, results: Sequence[Result]) -> None:
        self.name = name
        self.results = sorted(results, key=lambda result: (result.partial, -result.headline().value, result.model.name))
        self.ranked = [result for result in self.results if not result.partial]
        self.widest = max(self.results, key=lambda result: len(result.rnas.id))  # it lists the board's RNAs
        self.task: TaskInfo = self.widest.task
        self.ids, self.families = self.widest.rnas.id, self.widest.family_names()
        self.headline = View("exact", self.task.headline)
        self._comparisons: dict[View, dict[tuple[str, str], Comparison]] = {}
        self._without: dict[tuple[View, frozenset[int]], dict[tuple[str, str], Difference]] = {}

    @property
    def views(self) -> list[View]:
        units: list[Unit] = ["rna", "family"] if any(self.families) else ["rna"]
        return [View(scoring, unit) for scoring in SCORINGS for unit in units]

    @cached_property
    def counts(self) -> Counts:
        """For the columns that describe the references."""
        return self.widest.rnas.as_counts()

    def aligned(self, result: Result, values: Values) -> Values:
        """A result's per-RNA values in the board's order, with NaN for the RNAs of its missing folds."""
        if result.rnas.id == self.ids:
            return values
        by_id = dict(zip(result.rnas.id, values, strict=True))
        return np.array([by_id.get(name, np.nan) for name in self.ids])

    @cached_property
    def scores(self) -> dict[str, dict[str, Values]]:
        """model -> scoring -> each RNA's F1"""
        metrics = [per_rna(result.rnas.as_counts()) for result in self.results]
        return {
            result.model.name: {scoring: self.aligned(result, values[name]) for scoring, name in SCORINGS.items()}
            for result, values in zip(self.results, metrics, strict=True)
        }

    def units(self, results: Sequence[Result], view: View, among: np.ndarray | slice = slice(None)) -> Values:
        """One row per result; the columns are RNAs or family means."""
        values = np.array([self.scores[result.model.name][view.scoring][among] for result in results])
        if view.unit == "rna":
            return values
        return intervals.family_means(values, intervals.family_codes(self.families)[among])

    def with_role(self, role: str) -> Result | None:
        return next((result for result in self.ranked if result.model.role == role), None)

    def compare(self, first: Result, second: Result, view: View) -> Comparison:
        """First minus second. Each protocol is a table for Holm's correction; pairs across protocols are another."""
        if view not in self._comparisons:
            self._comparisons[view] = self._compare_all(view)
        return self._comparisons[view][first.model.name, second.model.name]

    def _compare_all(self, view: View) -> dict[tuple[str, str], Comparison]:
        pairs = list(combinations(range(len(self.ranked)), 2))
        tables = defaultdict(list)
        for (a, b), gap in zip(pairs, paired.differences(self.units(self.ranked, view), pairs, view.unit), strict=True):
            first, second = self.ranked[a].model, self.ranked[b].model
            tables[first.protocol if first.protocol == second.protocol else None].append((first.name, second.name, gap))
        found = {}
        for table in tables.values():
            for (one, other, gap), p in zip(table, paired.holm([gap.p for _, _, gap in table]), strict=True):
                found[one, other] = Comparison(gap, p, len(table))
                found[other, one] = found[one, other].reversed()
        return found

    def on_both_predicted(self, first: Result, second: Result, view: View) -> Difference | None:
        """The same comparison without the RNAs that either left out. None if that is no RNA, or all."""
        left_out = frozenset((*first.rnas.unanswered, *second.rnas.unanswered))
        if len(left_out) in (0, len(self.ids)):
            return None
        if (view, left_out) not in self._without:  # most pairs leave out the same RNAs, and share one bootstrap
            scores = self.units(self.ranked, view, np.delete(np.arange(len(self.ids)), list(left_out)))
            pairs = list(permutations(range(len(self.ranked)), 2))
            names = list(permutations((result.model.name for result in self.ranked), 2))
            self._without[view, left_out] = dict(zip(names, paired.differences(scores, pairs, view.unit), strict=True))
        return self._without[view, left_out][first.model.name, second.model.name]

    def rank(self, result: Result, view: View) -> int | None:
        """1 plus the number of significantly better models of the same protocol. A partial result has none."""
        if result.partial:
            return None
        rivals = [one for one in self.ranked if one is not result and one.model.protocol == result.model.protocol]
        against = (self.compare(rival, result, view) for rival in rivals)
        return 1 + sum(comparison.significant and comparison.difference.mean > 0 for comparison in against)


def boards(results: Sequence[Result]) -> list[Board]:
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
    for group in sorted((group for variants in groups.values() for group in variants), key=most_standard):
        name = group[0].task.name
        earlier = sum(board.task.name == name for board in found)
        found.append(Board(f"{name} (test set {earlier + 1})" if earlier else name, group))
    return found
