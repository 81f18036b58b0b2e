"""The geometry of an arc diagram, for pages that have to read without JavaScript. js/arcs.js draws the same."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from bench.scoring.counts import classify
from bench.structure import Pairs

WIDTH, MARGIN, TALLEST, GAP = 960, 16, 180, 11  # GAP: from the backbone to the foot of an arc
GROWTH = 0.7  # of height with span: below 1 keeps hairpins visible, above 0.5 keeps nested arcs apart
LEAST_STEP_FOR_LETTERS = 7


@dataclass(frozen=True)
class Arc:
    side: str  # reference or predicted
    verdict: str
    path: str
    title: str


@dataclass(frozen=True)
class Diagram:
    top: float
    height: float
    arcs: list[Arc]
    letters: list[tuple[float, str]]
    ticks: list[tuple[float, int]]
    shared: list[float]  # bases with several predicted partners
    tally: Counter[str]


def diagram(sequence: str, reference: Pairs, predicted: Pairs) -> Diagram:
    step = (WIDTH - 2 * MARGIN) / len(sequence)
    x = (MARGIN + step * (np.arange(len(sequence)) + 0.5)).round(1).tolist()
    spans = [int(np.diff(pairs).max(initial=1)) for pairs in (reference, predicted)]

    def height(span: int) -> float:
        return float(TALLEST * (span / len(sequence)) ** GROWTH)

    arcs = []
    sides = zip(
        ("reference", "predicted"), (reference, predicted), classify(reference, predicted, len(sequence)), strict=True
    )
    for side, pairs, verdicts in sides:
        y, sweep = (-GAP, 1) if side == "reference" else (GAP, 0)
        for (i, j), verdict in zip(pairs.tolist(), verdicts, strict=True):
            path = f"M{x[i]} {y}A{(x[j] - x[i]) / 2:.2f} {height(j - i):.1f} 0 0 {sweep} {x[j]} {y}"
            arcs.append(Arc(side, verdict, path, f"{sequence[i]}{i + 1}–{sequence[j]}{j + 1}: {side} pair, {verdict}"))
    above, below = (round(GAP + 16 + height(span)) for span in spans)
    with_letters = step >= LEAST_STEP_FOR_LETTERS
    every = 50 if len(sequence) <= 1000 else 10 ** (len(str(len(sequence))) - 1)
    return Diagram(
        top=-above,
        height=above + below,
        arcs=arcs,
        letters=list(zip(x, sequence, strict=True)) if with_letters else [],
        ticks=[] if with_letters else [(x[at - 1], at) for at in (1, *range(every, len(sequence) + 1, every))],
        shared=[x[base] for base in np.flatnonzero(np.bincount(predicted.ravel()) > 1)],
        tally=Counter(arc.verdict for arc in arcs if arc.side == "predicted" or arc.verdict == "missed"),
    )
