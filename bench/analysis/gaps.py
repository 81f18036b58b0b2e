"""What a model loses on families that it never saw: a task of unseen families against its counterpart."""

from dataclasses import replace
from typing import Any, Literal

import numpy as np

from bench.analysis.board import Board, by_name, remembered, spread_of
from bench.analysis.breakdowns import groups_by
from bench.analysis.exposure import looks_up, trained_by_its_authors, varies_between_runs
from bench.analysis.views import View
from bench.results.schema import Result
from bench.scoring import intervals
from bench.scoring.counts import Which
from bench.scoring.paired import ALPHA, Difference, Mean, difference, paired, unpaired

Side = tuple[Board, Result]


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


class Gap:
    """One model's family means on the two tasks. On the same RNAs the drop is paired by family."""

    def __init__(self, seen: Board, before: Result, unseen: Board, after: Result, view: View) -> None:
        same = same_rnas(seen, unseen)
        means, own_spreads, spreads = [], [], []
        for board, result in (seen, before), (unseen, after):
            grouped = unseen if same else board  # a k-fold split may know no families
            means.append(Mean.of(intervals.family_means(board.by_rna(result, view.metric.name), grouped.family_codes)))
            own_spreads.append(spread_of(result, view, families=grouped.families))
            spreads.append(spread_of(board.spread_source(result), view, families=grouped.families))
        drop = replace((paired if same else unpaired)(means[0], means[1], filter(None, spreads)), unit="family")

        self.result = after
        self.seen, self.unseen = (mean.value for mean in means)
        self.seen_spread, self.unseen_spread = own_spreads  # between its own training runs
        self.trained = _trained(before, after)
        # None where one set of predictions serves both tasks. Its p is NaN if it is not paired.
        self.drop = replace(drop, p=np.nan) if not same else drop if _has_drop(before, after) else None
        self.over_baseline = unseen.over_baseline(view).get(after.model.name)
        # No spread is known for one side, so the drop is that of these training runs alone.
        self.of_these_runs = varies_between_runs(after) and not all(spreads)

    @property
    def verdict(self) -> Literal["drops", "holds", "gains"] | None:
        """From the paired test, uncorrected. Only a model that bench trained has one."""
        if self.trained != "here" or self.drop is None or np.isnan(self.drop.p):
            return None
        if self.drop.p >= ALPHA:
            return "holds"
        return "drops" if self.drop.mean > 0 else "gains"


@remembered
def gaps(seen: Board, unseen: Board, scoring: str | None = None) -> list[Gap]:
    """For each listed model that is complete on both."""
    earlier, view = by_name(seen.complete), unseen.view(scoring, "family")
    in_both = (result for result in unseen.listed if not result.partial and result.model.name in earlier)
    return [Gap(seen, earlier[result.model.name], unseen, result, view) for result in in_both]


def _trained(seen: Result, unseen: Result) -> Literal["here", "elsewhere"] | None:
    """Who trained it for each of the two tasks, if anyone did."""
    if (seen.training and unseen.training) or looks_up(unseen):
        return "here"
    same = all(seen.rnas.counts.get(name) == unseen.rnas.counts.get(name) for name in ("predicted", "correct"))
    two_sets = unseen.model.kind == "predictions" and seen.model.revision != unseen.model.revision and not same
    same_task = seen.task.subset_hash == unseen.task.subset_hash
    return "elsewhere" if trained_by_its_authors(unseen) or (same_task and two_sets) else None


def _has_drop(seen: Result, unseen: Result) -> bool:
    """One set of predictions scores the same on both tasks, whatever its model remembers.

    The baseline learns nothing, so its 0 is true.
    """
    return _trained(seen, unseen) is not None or unseen.model.role == "baseline"


def family_gaps(seen: Board, unseen: Board, result: Result, scoring: str) -> list[dict[str, Any]]:
    """On the same RNAs, for each family whose fold is finished: its means, and its tests with the RNA as their unit."""
    view, auc = View(scoring, "rna"), View("shadow_auc", "rna")
    earlier, baseline = by_name(seen.results).get(result.model.name), unseen.with_role("baseline")
    before, after = (seen, earlier) if earlier else None, (unseen, result)
    retrained = before if earlier and _has_drop(earlier, result) else None
    thermodynamic = (unseen, baseline) if baseline and baseline is not result else None
    rows = []
    for family, members in groups_by(unseen, "family").items():
        with_auc = members[unseen.counted(result, auc)[members]]
        row = {"family": family, "n": len(members)}
        for suffix, its_view, among in ("", view, members), ("_auc", auc, with_auc):
            row[f"seen{suffix}"], row[f"unseen{suffix}"] = _mean(before, its_view, among), _mean(after, its_view, among)
        tests = {
            "drop": _minus(retrained, after, view, members),
            "over_baseline": _minus(after, thermodynamic, view, members),
            "auc_drop": _minus(retrained, after, auc, with_auc),
        }
        for key, test in tests.items():
            row |= {f"{key}_{part}": getattr(test, part, None) for part in ("mean", "low", "high", "p")}
        rows.append(row)
    return [row for row in rows if row["unseen"] is not None]


def _mean(side: Side | None, view: View, among: Which) -> float | None:
    """None without a result, or where an RNA has no score."""
    values = side[0].by_rna(side[1], view.metric.name)[among] if side else np.zeros(0)
    return float(values.mean()) if len(values) and not np.isnan(values).any() else None


def _minus(first: Side | None, second: Side | None, view: View, among: Which) -> Difference | None:
    sides = [side for side in (first, second) if side and _mean(side, view, among) is not None]
    if len(sides) < 2:
        return None
    ours, theirs = (board.by_rna(result, view.metric.name)[among] for board, result in sides)
    spreads = (spread_of(board.spread_source(result), view, among) for board, result in sides if not result.partial)
    return difference(ours, theirs, spreads=filter(None, spreads))
