"""Groups of a board's RNAs, by family, length or anything else, and each model's mean in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.results.estimates import TABLE_DIGITS
from bench.results.schema import Result
from bench.scoring import intervals
from bench.scoring.counts import Values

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


@dataclass(frozen=True)
class FamilyLabels:
    """For each of a board's RNAs."""

    family: list[str | None]
    type: list[str]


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


def groups_of(labels: Sequence[str | None], order: Sequence[str] | None = None) -> Groups:
    """In the given order, or largest first."""
    members: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        if label is not None:
            members.setdefault(label, []).append(index)
    names = order or sorted(members, key=lambda name: (-len(members[name]), name))
    return {name: np.array(members[name]) for name in names if name in members}


def means_by_group(board: Board, view: View, groups: Groups, results: Sequence[Result] | None = None) -> Means:
    """The view's mean within each group, by default for the listed models.

    RNAs on which the metric is undefined are left out. With folds missing, only finished groups have a mean.
    """
    found: Means = {label: {} for label in groups}
    for some, defined in board.alike(board.listed if results is None else results, view):
        scores = np.array([board.by_rna(result, view.metric.name) for result in some])
        unanswered = np.array([board.without_prediction(result) for result in some])
        batches: defaultdict[tuple[int, bool, bool], list[tuple[str, int, Values]]] = defaultdict(list)
        for label, members in groups.items():
            known = members[defined[members]]
            if len(known) == len(members) or (len(known) and not some[0].partial):
                units, by_family = _units(board, view, some, scores, known)
                batches[units.shape[1], by_family, len(known) < TINY].append((label, len(known), units))
        for (size, by_family, tiny), batch in batches.items():  # groups of one size share their resamples
            families = None if view.unit == "rna" else size if by_family else 1
            units = np.vstack([units for _, _, units in batch])
            rows = iter(_with_intervals(units, view, by_family=by_family, tiny=tiny))
            for label, n, _ in batch:
                for result, missing in zip(some, unanswered[:, groups[label]].sum(axis=1).tolist(), strict=True):
                    found[label][result.model.name] = GroupMean(*next(rows), n, families, missing)
    return {label: means for label, means in found.items() if means}


def _units(
    board: Board, view: View, results: Sequence[Result], scores: Values, members: NDArray[np.intp]
) -> tuple[Values, bool]:
    """What each result's mean is over, and whether those are families. Within one family the unit is the RNA."""
    codes = board.family_codes[members]
    if view.unit == "family" and view.metric.pooled:
        among = np.isin(np.arange(len(board.ids)), members)
        return np.array([board.units(result, view, among) for result in results]), True
    if view.unit == "family" and codes.min() < codes.max():
        return intervals.family_means(scores[:, members], codes), True
    return scores[:, members], False


def _with_intervals(
    units: Values, view: View, *, by_family: bool, tiny: bool
) -> list[tuple[float, float | None, float | None]]:
    means = units.mean(axis=1).round(TABLE_DIGITS).tolist()
    if tiny or units.shape[1] == 1:
        return [(mean, None, None) for mean in means]
    least = view.metric.range[0]
    bounds = intervals.across_families_interval(units, least) if by_family else intervals.bootstrap_interval(units)
    return list(zip(means, *bounds.round(TABLE_DIGITS).T.tolist(), strict=True))
