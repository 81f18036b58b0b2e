"""A board's scores by length, family and other kinds of RNA, under the chosen scoring and mean."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from bench.analysis.board import Board
from bench.analysis.exposure import nearest_in
from bench.analysis.groups import TINY, GroupMean, Means, family_labels, groups_of, means_by_group
from bench.analysis.views import View
from bench.results.estimates import TABLE_DIGITS
from bench.results.records import Nearest
from bench.results.schema import Result
from bench.scoring.counts import Integers

LENGTH_EDGES = (1, 50, 100, 150, 200, 300, 400, 600, 1000, 1500, 2000, 3000, 5000)  # where a band may start
FEWEST_IN_A_BAND = 5
IDENTITY_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
IDENTITY_BANDS = ("under 50 %", "50–60 %", "60–70 %", "70–80 %", "80–90 %", "90–100 %", "identical")
SEEN = {True: "Family seen in training", False: "Family not seen", None: "Family unknown"}
KNOTTED = {True: "RNAs with a pseudoknot", False: "RNAs without one"}
BY_DISTANCE = View("exact", "rna")  # results hold these bands for exact pairs alone, pooled over the RNAs


@dataclass(frozen=True)
class Breakdown:
    board: Board
    view: View
    by: str
    results: Sequence[Result]
    means: Means  # empty if the board has nothing to group by

    @property
    def heading(self) -> str:
        return self.board.reworded(KINDS[self.by].heading if self.by in KINDS else self.by).capitalize()


def breakdown(board: Board, view: View, by: str, results: Sequence[Result] | None = None) -> Breakdown:
    """By default of the listed models."""
    results = board.listed if results is None else results
    return Breakdown(board, view, by, results, KINDS[by].means(board, view, results))


def _length_bands(lengths: Integers) -> list[str]:
    """Each RNA's band, such as "100–149". One with too few RNAs is joined to the next, or else to the one before."""
    edges = [edge for edge in LENGTH_EDGES if edge <= lengths.max()]
    starts = [max(edge for edge in edges if edge <= lengths.min())]
    for edge in edges:
        below, above = ((starts[-1] <= lengths) & (lengths < edge)).sum(), (lengths >= edge).sum()
        if min(below, above) >= FEWEST_IN_A_BAND:
            starts.append(edge)
    end = next((edge for edge in LENGTH_EDGES if edge > lengths.max()), lengths.max() + 1)
    labels = _band_labels([*starts, end])
    return [labels[band] for band in np.searchsorted(starts, lengths, side="right") - 1]


def _band_labels(edges: Sequence[int]) -> list[str]:
    return [*(f"{low}–{high - 1}" for low, high in pairwise(edges)), f"{edges[-1]} or more"]


def _by_length(board: Board, view: View, results: Sequence[Result]) -> Means:
    bands = _length_bands(lengths := board.counts["length"])
    shortest_first = list(dict.fromkeys(bands[index] for index in lengths.argsort()))
    return means_by_group(board, view, groups_of(bands, shortest_first), results)


def _by_family(board: Board, view: View, results: Sequence[Result]) -> Means:
    return means_by_group(board, view, groups_of(family_labels(board).family), results)


def _by_type(board: Board, view: View, results: Sequence[Result]) -> Means:
    groups = groups_of(family_labels(board).type) if board.widest.families.types else {}
    return means_by_group(board, view, groups, results)


def _by_pseudoknots(board: Board, view: View, results: Sequence[Result]) -> Means:
    knotted = board.counts["knotted"] > 0
    groups = groups_of([KNOTTED[flag] for flag in knotted.tolist()], list(KNOTTED.values())) if knotted.any() else {}
    return means_by_group(board, view, groups, results)


def _by_distance(board: Board, view: View, results: Sequence[Result]) -> Means:
    """F1 of the pairs pooled in each band of j - i; `n` counts its reference pairs."""
    if view.metric is not BY_DISTANCE.metric or board.left_out:
        return {}
    means: Means = defaultdict(dict)
    for result in (one for one in results if one.distances and not one.partial):
        for label, band in zip(_band_labels([band.least for band in result.distances]), result.distances, strict=True):
            if band.reference:
                f1 = round(2 * band.correct / (band.reference + band.predicted), TABLE_DIGITS)
                n = band.reference // result.run_count
                low, high = (None, None) if n < TINY else (band.ci_low, band.ci_high)
                means[label][result.model.name] = GroupMean(f1, low, high, n)
    return dict(means)


def _by_identity(board: Board, view: View, results: Sequence[Result]) -> Means:
    def bands(nearest: Nearest) -> list[str]:
        return [IDENTITY_BANDS[band] for band in np.searchsorted(IDENTITY_EDGES, nearest.identity, side="right")]

    return _by_closeness(board, view, results, bands, IDENTITY_BANDS)


def _by_seen(board: Board, view: View, results: Sequence[Result]) -> Means:
    return _by_closeness(board, view, results, lambda near: [SEEN[flag] for flag in near.family_seen], [*SEEN.values()])


def _by_closeness(
    board: Board, view: View, results: Sequence[Result], labels: Callable[[Nearest], list[str]], order: Sequence[str]
) -> Means:
    """Models that trained on different RNAs put an RNA in different groups."""
    sharing = defaultdict(list)
    for result in results:
        if not result.partial and (nearest := _nearest(board, result)):
            sharing[tuple(compress(labels(nearest), board.kept))].append(result)
    merged: Means = {label: {} for label in order}
    for grouping, some in sharing.items():
        for label, means in means_by_group(board, view, groups_of(grouping), some).items():
            merged[label] |= means
    return {label: means for label, means in merged.items() if means}


def _nearest(board: Board, result: Result) -> Nearest | None:
    """How near each test RNA is to the task's RNAs that the model trained on.

    A model that trained on none is measured against the task's training set, or against the whole training split if
    its own sequences leak exactly the RNAs that the split does.
    """
    audit = board.audits.get(result.task.folds_hash)
    if audit is None:
        return None
    pool = nearest_in(audit, "pool")
    like_the_pool = result.leakage and set(result.leakage.leaked) == set(compress(audit.id, pool.leaked or ()))
    return nearest_in(audit, result.training_set or ("pool" if like_the_pool and any(pool.leaked or ()) else "task"))


class Kind(NamedTuple):
    heading: str
    means: Callable[[Board, View, Sequence[Result]], Means]


KINDS = {
    "length": Kind("length (nt)", _by_length),
    "family": Kind("family", _by_family),
    "type": Kind("type", _by_type),
    "pseudoknots": Kind("group", _by_pseudoknots),
    "distance": Kind("distance (nt)", _by_distance),
    "identity": Kind("identity", _by_identity),
    "seen": Kind("family", _by_seen),
}
