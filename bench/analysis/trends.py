"""On a task with computed references: scores as length moves at one GC content, and the other way round."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from bench.analysis.board import Board
from bench.analysis.breakdowns import GroupMean, groups_by, means_by_group

SAME_GC = 5  # percentage points
SAME_LENGTH = 0.25  # of the median group's length


@dataclass(frozen=True)
class Point:
    """One group of test RNAs."""

    group: str
    length: float  # its mean
    gc: float  # percent of its bases
    means: dict[str, GroupMean]  # by model


def points(board: Board) -> list[Point]:
    if board.widest.rnas.gc is None:
        return []
    groups, lengths, gc = groups_by(board, "family"), board.counts["length"], np.array(board.widest.rnas.gc)
    found = []
    for group, means in means_by_group(board, board.headline, groups).items():
        members = groups[group]
        content = 100 * gc[members].sum() / lengths[members].sum()
        found.append(Point(group, float(lengths[members].mean()), content, means))
    return found


def by_length(groups: list[Point]) -> list[Point]:
    """The groups of the usual GC content, so that length alone moves."""
    usual = median(point.gc for point in groups)
    return sorted((point for point in groups if abs(point.gc - usual) <= SAME_GC), key=lambda point: point.length)


def by_gc(groups: list[Point]) -> list[Point]:
    """The groups of the usual length, so that GC content alone moves."""
    usual = median(point.length for point in groups)
    return sorted((one for one in groups if abs(one.length - usual) <= SAME_LENGTH * usual), key=lambda one: one.gc)
