"""Accuracy against processor time."""

import math

import numpy as np

from bench.analysis.board import Board
from bench.analysis.recommendations import is_incomplete
from bench.report.figures.labels import MARK_KEY, distinct_labels
from bench.report.figures.named_plot import Named, NamedPlot
from bench.wording.numbers import number, rough
from bench.wording.training import mark


def cost_plot(board: Board) -> NamedPlot | None:
    """Times are for the measured length that is nearest to the task's median. None with fewer than two programs."""
    programs = [one for one in board.in_league("predictor") if not is_incomplete(board, one)]
    timed = {one.model.name: cost for one in programs if (cost := board.cost(one))}
    lengths, usual = {n for cost in timed.values() for n in cost.lengths}, np.median(board.counts["length"])
    length = min(sorted(lengths), key=lambda n: abs(math.log(n / usual)), default=0)
    # Ratios, since two programs may have been timed on different processors.
    ratios = {name: dict(zip(one.lengths, one.times_rnafold, strict=True)).get(length) for name, one in timed.items()}
    shown = [(one, ratio) for one in programs if (ratio := ratios.get(one.model.name))]
    if len(shown) < 2:
        return None
    powers = [math.log10(ratio) for _, ratio in shown]
    least, most = math.floor(min(powers)), math.floor(max(powers)) + 1
    points = []
    for (result, ratio), label in zip(shown, distinct_labels([one for one, _ in shown]), strict=True):
        score, x = result.headline().value, (math.log10(ratio) - least) / (most - least)
        title = f"{number(score)}, in {rough(ratio)} times RNAfold’s time"
        points.append(Named(label, mark(board, result), title, [(x, score)]))
    key = [MARK_KEY] if any(point.mark for point in points) else []
    key += [f"Not timed at this length: {name}" for name, ratio in ratios.items() if not ratio]
    ticks = {f"{10.0**power:,g}×": (power - least) / (most - least) for power in range(least, most + 1)}
    x_title = f"time for {length:,} nt, against RNAfold"
    return NamedPlot(f"{board.name}-accuracy-against-time", points, ticks, x_title, board.headline.label, key)
