"""Plots that name each line or point in a column at their right, in place of a legend. parts/figures.html draws one."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

_NAME_HEIGHT = 15


@dataclass(frozen=True)
class Named:
    label: str
    mark: str  # follows the label, and is never cut off
    title: str  # shown under the pointer
    points: list[tuple[float, float]]  # each as its share of the width, and its value
    style: str = ""  # a class in overview.css


@dataclass(frozen=True)
class NamedPlot:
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
