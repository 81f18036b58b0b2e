"""Plotly figures as JSON. js/plots.js gives them the page's fonts and colours, and saves them.

A colour may name one of the style sheet's, as in "var(--accent)", and then follows the theme.
"""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]
Series = dict[str, Any]  # a trace's `x` and `y`, and any other of its keys

GREY = "var(--muted)"
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "triangle-down")


def label(name: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(name, quote=False)


def figure(traces: list[Any], x_title: str, y_title: str, **layout: Any) -> Figure:
    """Any traces and layout, as Plotly.js reads them. Pass users' names through `label`."""
    for axis, title in (("xaxis", x_title), ("yaxis", y_title)):
        layout[axis] = {"title": {"text": title}, **layout.get(axis, {})}
    return {"data": traces, "layout": layout}


def with_intervals(x: Sequence[Any], means: Sequence[tuple[float, float | None, float | None] | None]) -> Series:
    """Points from (value, low, high), where they are known. A value without an interval gets no bar."""

    def distances(end: int) -> list[float | None]:
        return [round(abs(bound - one[0]), 6) if one and (bound := one[end]) is not None else None for one in means]

    bars = {"type": "data", "array": distances(2), "arrayminus": distances(1), "thickness": 1.2, "width": 0}
    return {"x": x, "y": [one and one[0] for one in means], "error_y": bars}


def lines(
    series: Mapping[str, Series], x_title: str, y_title: str, *, hidden: Sequence[str] = (), **layout: Any
) -> Figure:
    """Each line has its own dash and symbol as well as its colour. `hidden` ones wait in the legend."""
    traces = [
        {
            "type": "scatter",
            "name": label(name),
            "mode": "lines+markers",
            "marker": {"symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 7},
            "visible": "legendonly" if name in hidden else True,
            **points,
            "line": {"dash": _DASHES[index % len(_DASHES)], "width": 1.6} | points.get("line", {}),
        }
        for index, (name, points) in enumerate(series.items())
    ]
    return figure(traces, x_title, y_title, showlegend=len(traces) > 1, **layout)
