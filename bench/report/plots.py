"""Plotly figures as JSON. js/plots.js gives them the page's fonts and colours."""

import html
from collections.abc import Mapping, Sequence
from typing import Any

Figure = dict[str, Any]
Series = tuple[Sequence[Any], Sequence[float | None]]

_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "cross", "triangle-down")


def label(name: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return html.escape(name, quote=False)


def _figure(traces: list[Any], x_title: str, y_title: str, **layout: Any) -> Figure:
    import plotly.graph_objects as go

    figure = go.Figure(traces, go.Layout(template="none", xaxis_title=x_title, yaxis_title=y_title, **layout))
    content: Figure = figure.to_plotly_json()
    del content["layout"]["template"]
    return content


def lines(
    series: Mapping[str, Series],
    x_title: str,
    y_title: str,
    *,
    markers: bool = False,
    hidden: Sequence[str] = (),
    **layout: Any,
) -> Figure:
    """Each line has its own dash and symbol as well as its colour. `hidden` ones wait in the legend."""
    traces = [
        {
            "type": "scatter",
            "name": label(name),
            "x": list(x),
            "y": list(y),
            "mode": "lines+markers" if markers or len(y) == 1 else "lines",
            "line": {"dash": _DASHES[index % len(_DASHES)], "width": 1.6},
            "marker": {"symbol": _SYMBOLS[index % len(_SYMBOLS)], "size": 7},
            "visible": "legendonly" if name in hidden else True,
        }
        for index, (name, (x, y)) in enumerate(series.items())
    ]
    return _figure(traces, x_title, y_title, showlegend=len(traces) > 1, **layout)


def by_epoch(groups: Mapping[str, Mapping[str, Sequence[float]]], y_title: str, **layout: Any) -> Figure:
    """A group's curves share one style and one legend entry; the pointer names each curve."""
    traces = []
    for index, (group, curves) in enumerate(groups.items()):
        points: list[tuple[int | None, float | None, str]] = []
        for name, curve in curves.items():
            points += [(epoch, value, label(name)) for epoch, value in enumerate(curve, 1)]
            points.append((None, None, ""))  # lifts the pen
        epochs, values, names = map(list, zip(*points, strict=True))
        traces.append(
            {"type": "scatter", "name": label(group), "x": epochs, "y": values, "text": names}
            | {"mode": "lines+markers" if any(len(curve) == 1 for curve in curves.values()) else "lines"}
            | {"line": {"dash": _DASHES[index % len(_DASHES)], "width": 1.6 if len(curves) == 1 else 1}}
        )
    return _figure(traces, "epoch", y_title, showlegend=len(traces) > 1, **layout)


def dumbbell(
    names: Sequence[str], ends: Mapping[str, Sequence[float]], x_title: str, line: tuple[str, float] | None
) -> Figure:
    """Two values for each name, joined, and optionally a labelled vertical line."""
    rows = list(range(len(names)))
    points = [
        {"type": "scatter", "name": label(end), "x": list(values), "y": rows, "mode": "markers"}
        | {"marker": {"symbol": symbol, "size": 10}, "text": [label(name) for name in names], "hoverinfo": "x+text"}
        for (end, values), symbol in zip(ends.items(), ("circle", "diamond"), strict=True)
    ]
    grey = {"color": "#8a8f98", "width": 1}
    shapes = [
        {"type": "line", "x0": a, "x1": b, "y0": row, "y1": row, "line": grey, "layer": "below"}
        for row, a, b in zip(rows, *ends.values(), strict=True)
    ]
    notes = []
    if line:
        shapes.append(
            {
                "type": "line",
                "x0": line[1],
                "x1": line[1],
                "y0": 0,
                "y1": 1,
                "yref": "paper",
                "line": grey | {"dash": "dash"},
            }
        )
        notes.append(
            {"x": line[1], "y": 1, "yref": "paper", "yanchor": "bottom", "text": label(line[0]), "showarrow": False}
        )
    axis = {
        "tickvals": rows,
        "ticktext": [label(name) for name in names],
        "range": [len(rows) - 0.5, -0.5],
        "showgrid": False,
    }
    return _figure(points, x_title, "", yaxis=axis, shapes=shapes, annotations=notes, height=130 + 28 * len(rows))


def heat_map(x: Sequence[float], y: Sequence[float], z: list[list[float]], titles: tuple[str, str, str]) -> Figure:
    trace = {"type": "heatmap", "x": list(x), "y": list(y), "z": z, "colorscale": "Cividis"}
    return _figure(
        [trace | {"colorbar": {"title": {"text": titles[2], "side": "right"}, "thickness": 12}}], *titles[:2]
    )
