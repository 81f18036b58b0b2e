"""What a model loses on families that it never saw: a task of unseen families against its counterpart."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from bench.analysis.board import Board
from bench.analysis.groups import family_labels, groups_of
from bench.analysis.scoresheet import spread_of
from bench.analysis.training_sets import looks_up, trained_by_its_authors, varies_between_runs
from bench.analysis.views import Comparison, View
from bench.results.schema import Result
from bench.scoring import intervals
from bench.scoring.counts import Integers, Values
from bench.scoring.paired import ALPHA, Difference, Mean, Spread, difference, paired, unpaired
from bench.structure.pairs import Mask

_PARTS = "mean", "low", "high", "p"  # of a test


@dataclass(frozen=True)
class Gap:
    """Family means for one model."""

    result: Result  # on the unseen families
    seen: float
    unseen: float
    trained: Literal["here", "elsewhere"] | None  # who trained it for each of the two tasks, if anyone did
    drop: Difference | None  # None where one set of predictions serves both tasks; its p is NaN if it is not paired
    over_baseline: Comparison | None
    seen_spread: Spread | None = None  # between its own training runs
    unseen_spread: Spread | None = None
    of_these_runs: bool = False  # no spread is known for one side, so the drop is that of these training runs alone

    @property
    def verdict(self) -> Literal["drops", "holds", "gains"] | None:
        """From the paired test, uncorrected. Only a model that bench trained has one."""
        if self.trained != "here" or self.drop is None or np.isnan(self.drop.p):
            return None
        if self.drop.p >= ALPHA:
            return "holds"
        return "drops" if self.drop.mean > 0 else "gains"


def same_rnas(seen: Board, unseen: Board) -> bool:
    return seen.task.subset_hash == unseen.task.subset_hash and seen.ids == unseen.ids


def counterparts(boards: list[Board]) -> list[tuple[Board, Board]]:
    """(seen, unseen), the firmest evidence first: crossovers, other splits of the same RNAs, then different RNAs."""
    boards = [board for board in boards if board.task.truth == "pairs"]  # no model trains on reactivities
    pairs = [(seen, unseen) for unseen in boards for seen in _seen_sides(unseen, boards)]
    return sorted(pairs, key=lambda pair: (not same_rnas(*pair), pair[1].task.split != "crossover"))


def _seen_sides(unseen: Board, boards: list[Board]) -> list[Board]:
    """The task that it names; and a split by family, clan or similarity pairs with any k-fold split of its RNAs."""
    named = [board for board in boards if board.task.name == unseen.task.counterpart]
    found = [board for board in named if same_rnas(board, unseen)]
    if not found:  # on different RNAs, only the standard test set of each
        found = [board for board in named if board.name == board.task.name and unseen.name == unseen.task.name]
    if unseen.task.split in ("family", "clan", "similarity"):
        found += [board for board in boards if board.task.split == "kfold" and same_rnas(board, unseen)]
    return list(dict.fromkeys(found))


def gaps(seen: Board, unseen: Board, scoring: str | None = None) -> list[Gap]:
    """For each listed model that is complete on both. On the same RNAs the drop is paired by family."""
    view = unseen.view(scoring, "family")
    earlier = {result.model.name: result for result in seen.complete}
    on_the_same_rnas = same_rnas(seen, unseen)
    seen_families = (unseen if on_the_same_rnas else seen).family_codes  # a k-fold split may know none
    found = []
    for after in unseen.listed:
        if after.partial or (before := earlier.get(after.model.name)) is None:
            continue
        sides = [(seen, before, seen_families), (unseen, after, unseen.family_codes)]
        first, second = (
            Mean.of(intervals.family_means(board.by_rna(result, view.metric.name)[None], codes)[0])
            for board, result, codes in sides
        )
        own = [spread_of(result, view, families=codes) for _, result, codes in sides]
        spreads = [_spread_for_test(board, result, view, families=codes) for board, result, codes in sides]
        drop = (paired if on_the_same_rnas else unpaired)(first, second, filter(None, spreads))
        drop = replace(drop, unit="family", p=drop.p if on_the_same_rnas else np.nan)
        gap = Gap(
            result=after,
            seen=first.value,
            unseen=second.value,
            trained=_trained(before, after),
            drop=drop if not on_the_same_rnas or _has_drop(before, after) else None,
            over_baseline=unseen.over_baseline(view).get(after.model.name),
            seen_spread=own[0],
            unseen_spread=own[1],
            of_these_runs=varies_between_runs(after) and not all(spreads),
        )
        found.append(gap)
    return found


def _spread_for_test(
    board: Board, result: Result, view: View, among: Mask | None = None, families: Integers | None = None
) -> Spread | None:
    """As `board.spread`, but on the RNAs `among`, or with other `families`."""
    source = board.spread_source(result)
    return spread_of(source, view, among, families) if source else None


def _trained(seen: Result, unseen: Result) -> Literal["here", "elsewhere"] | None:
    if (seen.training and unseen.training) or looks_up(unseen):
        return "here"
    if trained_by_its_authors(unseen):
        return "elsewhere"
    same_task = seen.task.subset_hash == unseen.task.subset_hash
    two_sets = seen.model.revision != unseen.model.revision and not _same_predictions(seen, unseen)
    return "elsewhere" if unseen.model.kind == "predictions" and same_task and two_sets else None


def _same_predictions(first: Result, second: Result) -> bool:
    return all(first.rnas.counts.get(name) == second.rnas.counts.get(name) for name in ("predicted", "correct"))


def _has_drop(seen: Result, unseen: Result) -> bool:
    """One set of predictions scores the same on both tasks, whatever its model remembers.

    The baseline learns nothing, so its 0 is true.
    """
    return _trained(seen, unseen) is not None or unseen.model.role == "baseline"


def family_gaps(seen: Board, unseen: Board, result: Result, scoring: str) -> list[dict[str, Any]]:
    """On the same RNAs, for each family whose fold is finished: its means, and its tests with the RNA as their unit."""
    view, auc = View(scoring, "rna"), View("shadow_auc", "rna")
    earlier = next((one for one in seen.results if one.model.name == result.model.name), None)
    baseline = unseen.with_role("baseline")
    before, after = _Side(seen, earlier), _Side(unseen, result)
    thermodynamic = _Side(unseen, None if baseline is result else baseline)
    with_drop = earlier is not None and _has_drop(earlier, result)
    rows = []
    for family, members in groups_of(family_labels(unseen).family).items():
        among = np.isin(np.arange(len(unseen.ids)), members)
        if (unseen_score := after.mean(view, among)) is None:
            continue
        with_auc = among & ~np.isnan(unseen.by_rna(result, auc.scoring))
        row = {"family": family, "n": len(members), "seen": before.mean(view, among), "unseen": unseen_score}
        row |= {"seen_auc": before.mean(auc, with_auc), "unseen_auc": after.mean(auc, with_auc)}
        tests = {
            "drop": before.minus(after, view, among) if with_drop else None,
            "over_baseline": after.minus(thermodynamic, view, among),
            "auc_drop": before.minus(after, auc, with_auc) if with_drop else None,
        }
        rows.append(
            row | {f"{key}_{part}": getattr(test, part, None) for key, test in tests.items() for part in _PARTS}
        )
    return rows


@dataclass(frozen=True)
class _Side:
    """One side of a test within a family. It has no numbers without a result, or where an RNA has no score."""

    board: Board
    result: Result | None

    def scores(self, view: View, among: Mask) -> Values | None:
        values = self.board.by_rna(self.result, view.metric.name)[among] if self.result else np.zeros(0)
        return values if len(values) and not np.isnan(values).any() else None

    def mean(self, view: View, among: Mask) -> float | None:
        return None if (values := self.scores(view, among)) is None else float(values.mean())

    def minus(self, other: "_Side", view: View, among: Mask) -> Difference | None:
        first, second = self.scores(view, among), other.scores(view, among)
        if first is None or second is None:
            return None
        sides = [(side.board, side.result) for side in (self, other) if side.result and not side.result.partial]
        spreads = (_spread_for_test(*side, view, among) for side in sides)
        return difference(first, second, spreads=filter(None, spreads))
