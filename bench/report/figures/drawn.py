"""Plots that the page itself holds as SVG, so that they need neither JavaScript nor Plotly."""

import math
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bench.report.links import display_name
from bench.results.schema import Result
from bench.tables.axis import Axis
from bench.wording.training import MARK

_NAME_HEIGHT = 15


def distinct_labels(results: Sequence[Result]) -> list[str]:
    """Titles, with the key added where two models share one."""
    uses = Counter(result.model.label for result in results)
    return [one.model.label if uses[one.model.label] == 1 else display_name(one.model) for one in results]


def mark_key(marks: Iterable[str], where: str = "") -> list[str]:
    """The line of a plot's key that explains the leak mark, if the plot has one."""
    return [f"{MARK} trained on test RNAs{where}"] if any(marks) else []


class PlotRow(NamedTuple):
    label: str
    value: float
    low: float | None = None  # the ends of a bar through the value
    high: float | None = None
    start: float | None = None  # a value to read it against, drawn hollow and joined to this one
    start_low: float | None = None
    start_high: float | None = None
    mark: str = ""  # follows the label, and is never cut off
    note: str = ""  # stands at the row's right end

    def short_label(self, letters: int) -> str:
        fits = len(self.label) <= letters
        return (self.label if fits else textwrap.wrap(self.label, letters, max_lines=1, placeholder="…")[0]) + self.mark

    @property
    def ends(self) -> list[float | None]:
        """What its axis has to hold."""
        return [self.value, self.low, self.high, self.start, self.start_low, self.start_high]


class RowPlot(NamedTuple):
    """A row for each model or measure. parts/row_plot.html draws it."""

    name: str  # of the saved file
    rows: list[PlotRow]
    axis: Axis
    axis_title: str
    value_name: str
    start_name: str = ""
    note_name: str = ""  # heads the rows' notes
    key: Sequence[str] = ()  # short lines under the plot, so that a saved file explains its own marks


class Named(NamedTuple):
    label: str
    mark: str  # follows the label, and is never cut off
    title: str  # shown under the pointer
    points: list[tuple[float, float]]  # each as its share of the width, and its value
    style: str = ""  # a class in overview.css


@dataclass(frozen=True)
class NamedPlot:
    """It names each line or point in a column at its right, in place of a legend. parts/figures.html draws it."""

    name: str  # of the saved file
    lines: list[Named]
    x_ticks: dict[str, float]  # each label's share of the width
    x_title: str
    y_title: str
    key: list[str]

    @cached_property
    def y_ticks(self) -> list[float]:
        """Round values, from below the lowest point to above the highest."""
        hundredths = [100 * value for line in self.lines for _, value in line.points]
        low, high = min(hundredths), max(hundredths)
        step = next((step for step in (1, 2, 5) if high - low <= 5 * step), 10)
        first = math.floor(low / step)
        return [at * step / 100 for at in range(first, max(first + 1, math.ceil(high / step)) + 1)]

    @property
    def height(self) -> int:
        return max(240, (_NAME_HEIGHT + 4) * len(self.lines))

    def y(self, value: float) -> float:
        return round(self.height * (self.y_ticks[-1] - value) / (self.y_ticks[-1] - self.y_ticks[0]), 1)

    def with_names(self) -> list[tuple[Named, float]]:
        """Each line with the height of its name, which is as near to the line's end as the other names allow."""
        lines = sorted(self.lines, key=lambda line: -line.points[-1][1])
        room_above = _NAME_HEIGHT * np.arange(len(lines))
        wanted = np.array([self.y(line.points[-1][1]) for line in lines]) - room_above
        pushed_down, pushed_up = np.maximum.accumulate(wanted), np.minimum.accumulate(wanted[::-1])[::-1]
        heights = np.clip((pushed_down + pushed_up) / 2, 0, self.height - room_above[-1]) + room_above
        return list(zip(lines, heights.round(1).tolist(), strict=True))
