"""What a model loses on families it never saw: k-fold against family-fold, and TS0 against bpRNA-new."""

from dataclasses import dataclass

import numpy as np

from bench.report.breakdowns import family_labels
from bench.report.heat import groups_of
from bench.results.board import Board, Comparison, View
from bench.results.schema import Result
from bench.scoring import intervals, paired
from bench.scoring.metrics import Values
from bench.scoring.paired import Difference


@dataclass(frozen=True)
class FamilyGap:
    """One model on one family. The unit of each test is the RNA."""

    family: str
    n: int
    seen: float | None
    unseen: float
    drop: Difference | None
    over_baseline: Difference | None
    seen_auc: float | None
    unseen_auc: float | None
    auc_drop: Difference | None


@dataclass(frozen=True)
class Gap:
    result: Result  # on the unseen families
    seen: float
    unseen: float
    drop: Difference
    over_baseline: Comparison | None


def fold_pairs(boards: list[Board]) -> list[tuple[Board, Board]]:
    """Each k-fold board with each family- or clan-fold board of the same RNAs."""
    return [
        (seen, unseen)
        for seen in boards
        for unseen in boards
        if seen.task.split == "kfold"
        and unseen.task.split in ("family", "clan")
        and seen.task.subset_hash == unseen.task.subset_hash
        and seen.ids == unseen.ids
    ]


def _in_both(seen: Board, unseen: Board) -> list[tuple[Result, Result]]:
    earlier = {result.model.name: result for result in seen.ranked}
    return [(earlier[result.model.name], result) for result in unseen.ranked if result.model.name in earlier]


def _over_baseline(board: Board, result: Result) -> Comparison | None:
    baseline = board.with_role("baseline")
    return board.compare(result, baseline, board.headline) if baseline and baseline is not result else None


def fold_gaps(seen: Board, unseen: Board) -> list[Gap]:
    """Family means, paired by family."""
    gaps, codes = [], intervals.family_codes(unseen.families)
    for _, result in _in_both(seen, unseen):
        f1 = np.array([board.scores[result.model.name]["exact"] for board in (seen, unseen)])
        before, after = intervals.family_means(f1, codes)
        drop = paired.difference(before, after, "family")
        gaps.append(Gap(result, float(before.mean()), float(after.mean()), drop, _over_baseline(unseen, result)))
    return gaps


def family_gaps(seen: Board, unseen: Board, result: Result, scoring: str) -> list[FamilyGap]:
    """For each family whose fold is finished."""
    name, nothing = result.model.name, np.full(len(unseen.ids), np.nan)
    baseline = unseen.with_role("baseline")

    def auc(board: Board) -> Values:
        own = next((one for one in board.results if one.model.name == name), None)
        values = own.rnas.auc_values() if own else None
        return nothing if own is None or values is None else board.aligned(own, values)

    def mean(values: Values) -> float | None:
        return None if np.isnan(values).any() or not len(values) else float(values.mean())

    def test(first: Values, second: Values) -> Difference | None:
        return None if mean(first) is None or mean(second) is None else paired.difference(first, second, "rna")

    before, after = seen.scores.get(name, {}).get(scoring, nothing), unseen.scores[name][scoring]
    thermodynamic = unseen.scores[baseline.model.name][scoring] if baseline and baseline is not result else nothing
    auc_before, auc_after = auc(seen), auc(unseen)
    rows = []
    for family, members in groups_of(family_labels(unseen).family).items():
        if (unseen_f1 := mean(after[members])) is not None:
            with_auc = members[~np.isnan(auc_after[members])]
            row = FamilyGap(
                family=family,
                n=len(members),
                seen=mean(before[members]),
                unseen=unseen_f1,
                drop=test(before[members], after[members]),
                over_baseline=test(after[members], thermodynamic[members]),
                seen_auc=mean(auc_before[with_auc]),
                unseen_auc=mean(auc_after[with_auc]),
                auc_drop=test(auc_before[with_auc], auc_after[with_auc]),
            )
            rows.append(row)
    return rows


def unpaired_gaps(seen: Board, unseen: Board) -> list[Gap]:
    """Family means of two separate test sets, each resampled by family. Nothing is paired."""
    results = [result for _, result in _in_both(seen, unseen)]
    if not results:
        return []
    before, after = (board.units(results, View("exact", "family")) for board in (seen, unseen))
    draws = [intervals.resampled_sums(means) / means.shape[1] for means in (before, after)]
    bounds = intervals.percentiles(draws[0] - draws[1][:, ::-1])  # reversed, so the two draws are independent
    rows = zip(results, before.mean(axis=1).tolist(), after.mean(axis=1).tolist(), bounds.tolist(), strict=True)
    return [
        Gap(result, a, b, Difference(a - b, low, high, np.nan, after.shape[1]), _over_baseline(unseen, result))
        for result, a, b, (low, high) in rows
    ]
