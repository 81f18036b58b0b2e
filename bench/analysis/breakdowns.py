"""A board's scores by length, family and other kinds of RNA, under the chosen scoring and mean."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.analysis.board import Board, remembered
from bench.analysis.exposure import nearest_in
from bench.analysis.views import View
from bench.results.estimates import TABLE_DIGITS
from bench.results.schema import Result
from bench.scoring import intervals
from bench.scoring.counts import Integers

KINDS = {  # of breakdown, each with the heading of its groups
    "length": "length (nt)",
    "family": "family",
    "type": "type",
    "pseudoknots": "group",
    "distance": "distance (nt)",
    "identity": "identity",
    "seen": "family",
}
LENGTH_EDGES = (1, 50, 100, 150, 200, 300, 400, 600, 1000, 1500, 2000, 3000, 5000)  # where a band may start
FEWEST_IN_A_BAND = 5
IDENTITY_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
IDENTITY_BANDS = ("under 50 %", "50–60 %", "60–70 %", "70–80 %", "80–90 %", "90–100 %", "identical")
SEEN = {True: "Family seen in training", False: "Family not seen", None: "Family unknown"}
KNOTTED = {True: "RNAs with a pseudoknot", False: "RNAs without one"}
NO_FAMILY = "No known family"
NO_TYPE = "No Rfam type"
TINY = 10  # fewer RNAs or pairs are too few to judge by, and their bootstrap would be no 95 % interval

Groups = Mapping[str, NDArray[np.intp]]  # label -> positions of its RNAs


class GroupMean(NamedTuple):
    value: float
    low: float | None  # across the group's families or RNAs; None for too few
    high: float | None
    n: int  # RNAs
    families: int | None = None  # for a family mean
    unpredicted: int = 0  # of the group's RNAs


Means = dict[str, dict[str, GroupMean]]  # by group, then model


class Breakdown(NamedTuple):
    board: Board
    view: View
    by: str
    results: Sequence[Result]
    means: Means  # empty if the board has nothing to group by


def breakdown(board: Board, view: View, by: str, results: Sequence[Result] | None = None) -> Breakdown:
    """By default of the listed models."""
    results = board.listed if results is None else results
    if by == "distance":
        means = _by_distance(board, view, results)
    elif by in ("identity", "seen"):
        means = _by_closeness(board, view, results, by)
    else:
        means = means_by_group(board, view, groups_by(board, by), results)
    return Breakdown(board, view, by, results, means)


class FamilyLabels(NamedTuple):
    """For each of a board's RNAs."""

    family: list[str | None]
    type: list[str]


@remembered
def family_labels(board: Board) -> FamilyLabels:
    table, indices = board.widest.families, list(compress(board.widest.rnas.family, board.kept))
    named = zip(table.name, table.label, strict=True)
    labels = [f"{label} ({name})" if name.startswith("RF") and name != label else label for name, label in named]
    if len(set(labels)) < len(labels):
        labels = table.name
    types = [NO_TYPE if index is None else table.types[index] for index in table.type]
    return FamilyLabels(
        [None if index is None else labels[index] for index in indices],
        [NO_FAMILY if index is None else types[index] for index in indices],
    )


@remembered
def groups_by(board: Board, by: str) -> Groups:
    """For the kinds that group the RNAs alike for every model."""
    if by == "length":
        bands = _length_bands(lengths := board.counts["length"])
        return _groups(bands, list(dict.fromkeys(bands[index] for index in lengths.argsort())))
    if by == "pseudoknots":
        knotted = (board.counts["knotted"] > 0).tolist()
        return _groups([KNOTTED[flag] for flag in knotted], list(KNOTTED.values())) if any(knotted) else {}
    if by == "type":
        return _groups(family_labels(board).type) if board.widest.families.types else {}
    return _groups(family_labels(board).family)


def _groups(labels: Sequence[str | None], order: Sequence[str] | None = None) -> Groups:
    """In the given order, or largest first."""
    members: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        if label is not None:
            members.setdefault(label, []).append(index)
    names = order or sorted(members, key=lambda name: (-len(members[name]), name))
    return {name: np.array(members[name]) for name in names if name in members}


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


def means_by_group(board: Board, view: View, groups: Groups, results: Sequence[Result] | None = None) -> Means:
    """The view's mean within each group, by default for the listed models.

    RNAs on which the metric is undefined are left out. With folds missing, only finished groups have a mean.
    """
    found: Means = {label: {} for label in groups}
    alike = defaultdict(list)  # results whose scores are defined on the same RNAs are worked out together
    for result in board.listed if results is None else results:
        alike[result.partial, board.counted(result, view).tobytes()].append(result)
    for (partial, _), some in alike.items():
        scores = np.array([board.by_rna(result, view.metric.name) for result in some])
        counted, missing = board.counted(some[0], view), np.array([~board.answered(result) for result in some])
        for label, members in groups.items():
            known = members[counted[members]]
            if not len(known) or (partial and len(known) < len(members)):
                continue
            by_family = (unit := board.unit(view, known)) == "family"
            units = np.array([board.family_means(one, view, known) for one in some]) if by_family else scores[:, known]
            families = units.shape[1] if by_family else None if view.unit == "rna" else 1
            means, ends = units.mean(axis=1).round(TABLE_DIGITS).tolist(), [(None, None)] * len(some)
            if len(known) >= TINY and units.shape[1] > 1:
                ends = intervals.of_mean(units, unit, view.metric.range[0]).round(TABLE_DIGITS).tolist()
            unpredicted = missing[:, members].sum(axis=1).tolist()
            for result, mean, (low, high), count in zip(some, means, ends, unpredicted, strict=True):
                found[label][result.model.name] = GroupMean(mean, low, high, len(known), families, count)
    return {label: means for label, means in found.items() if means}


def _by_distance(board: Board, view: View, results: Sequence[Result]) -> Means:
    """F1 of the pairs pooled in each band of j - i; `n` counts its reference pairs."""
    if view.metric.name != "bp_f1" or board.left_out:  # results hold these bands for nothing else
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


def _by_closeness(board: Board, view: View, results: Sequence[Result], by: str) -> Means:
    """By how near each test RNA is to the task's RNAs that the model trained on, so the groups differ between models.

    A model that trained on none is measured against the task's training set, or against the whole training split if
    its own sequences leak exactly the RNAs that the split does.
    """
    sharing = defaultdict(list)
    for result in results:
        if not result.partial and (audit := board.audits.get(result.task.folds_hash)):
            leaked = set(compress(audit.id, nearest_in(audit, "pool").leaked or ()))
            like_the_pool = leaked and result.leakage and set(result.leakage.leaked) == leaked
            sharing[result.task.folds_hash, result.training_set or ("pool" if like_the_pool else "task")].append(result)
    merged: Means = {label: {} for label in (*SEEN.values(), *IDENTITY_BANDS)}
    for (folds, training_set), some in sharing.items():
        nearest = nearest_in(board.audits[folds], training_set)
        bands = np.searchsorted(IDENTITY_EDGES, nearest.identity, side="right").tolist()
        labels = map(SEEN.get, nearest.family_seen) if by == "seen" else (IDENTITY_BANDS[band] for band in bands)
        for label, means in means_by_group(board, view, _groups(list(compress(labels, board.kept))), some).items():
            merged[label] |= means
    return {label: means for label, means in merged.items() if means}
