"""The geometry of an arc diagram, for pages that have to read without JavaScript. js/arcs.js draws the same."""

from collections import Counter
from itertools import count
from typing import NamedTuple

import numpy as np

from bench.scoring.counts import classify
from bench.structure import Pairs

WIDTH, MARGIN, TALLEST, GAP = 960, 16, 180, 15  # GAP: from the backbone to the foot of an arc
GROWTH = 0.7  # of height with span: below 1 keeps hairpins visible, above 0.5 keeps nested arcs apart
LEAST_STEP_FOR_LETTERS = 7
ROOM_FOR_A_NUMBER = 64  # enough for the large type that a phone needs
LONGEST_WITH_LINES = 90  # beyond this, nested lines are close enough to make moiré, so each arc is a filled band
LONGEST_TO_SHRINK = 600  # a longer RNA keeps its width on a narrow screen

KEY = {"correct": "correct", "slipped": "slipped by one", "wrong": "wrong", "missed": "missed"}


class Arc(NamedTuple):
    side: str  # reference or predicted
    verdict: str
    path: str
    title: str


class Diagram:
    def __init__(self, sequence: str, reference: Pairs, predicted: Pairs) -> None:
        self.length = length = len(sequence)
        self.banded = length > LONGEST_WITH_LINES
        self.long = length > LONGEST_TO_SHRINK
        sides = {"reference": reference, "predicted": predicted}
        self.arcs = []
        for (side, pairs), verdicts in zip(sides.items(), classify(reference, predicted, length), strict=True):
            for (i, j), verdict in zip(pairs.tolist(), verdicts, strict=True):
                title = f"{sequence[i]}{i + 1}–{sequence[j]}{j + 1}: {side} pair, {verdict}"
                self.arcs.append(Arc(side, verdict, _path(i, j, length, above=side == "reference"), title))
        self.arcs.sort(key=lambda arc: arc.verdict != "correct")  # where arcs cross, the mistakes lie on top
        tally = Counter(arc.verdict for arc in self.arcs if arc.side == "predicted" or arc.verdict == "missed")
        self.counts = ", ".join(f"{tally[verdict]} {verdict}" for verdict in KEY)

        longest_spans = (int(np.diff(pairs).max(initial=1)) for pairs in sides.values())
        above, below = (round(GAP + 16 + _height(span, length)) for span in longest_spans)
        self.top, self.height = -above, above + below

        step = (WIDTH - 2 * MARGIN) / length
        x = (MARGIN + step * (np.arange(length) + 0.5)).round(1).tolist()
        self.letters = list(zip(x, sequence, strict=True)) if step >= LEAST_STEP_FOR_LETTERS else []
        self.shared = [x[base] for base in np.flatnonzero(np.bincount(predicted.ravel()) > 1)]  # with several partners
        # The first position is numbered, and round ones as close as their numbers can stand.
        spacings = (digit * 10**power for power in count(1) for digit in (1, 2, 5))
        every = next(spacing for spacing in spacings if spacing * step >= ROOM_FOR_A_NUMBER)
        self.numbers = [(x[at - 1], at) for at in (1, *range(every, length + 1, every))]


def _height(span: int, length: int) -> float:
    return float(TALLEST * (span / length) ** GROWTH)


def _path(i: int, j: int, length: int, *, above: bool) -> str:
    """Half an ellipse from base i to base j: a line, or a band as wide as a base, which meets those of its helix."""
    step = (WIDTH - 2 * MARGIN) / length
    y, sweep = (-GAP, 1) if above else (GAP, 0)
    left, right = MARGIN + step * i, MARGIN + step * j
    if length <= LONGEST_WITH_LINES:
        return f"M{left + step / 2:.2f} {y}A{_radii(j - i, length)} 0 0 {sweep} {right + step / 2:.2f} {y}"
    outer = f"M{left:.2f} {y}A{_radii(j - i + 1, length)} 0 0 {sweep} {right + step:.2f} {y}"
    return f"{outer}L{right:.2f} {y}A{_radii(j - i - 1, length)} 0 0 {1 - sweep} {left + step:.2f} {y}z"


def _radii(span: int, length: int) -> str:
    return f"{(WIDTH - 2 * MARGIN) / length * span / 2:.2f} {_height(span, length):.2f}"
