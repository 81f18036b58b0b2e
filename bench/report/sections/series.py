"""For a model's page: its score by training step or by layer, and what pretraining adds over its untrained twin."""

from itertools import cycle
from typing import Any

from bench.analysis.board import Board, Pair, by_name
from bench.analysis.series import ALONG, Along, ModelSeries, position, twins
from bench.report.figures import plots
from bench.report.links import slug
from bench.report.writer import Download, Writer
from bench.results.schema import Result
from bench.tables import Column, Table
from bench.tables.task import series_table


def series_parts(site: Writer, board: Board) -> dict[str, dict[str, Any]]:
    """For parts/layers.html, by the name of each model. The results of one series share theirs."""
    all_twins, parts = twins(board.results), dict[str, dict[str, Any]]()
    for result in (one for one in board.complete if one.model.name not in parts):
        series = board.series_of(result)
        names = [one.model.name for one in (series.results if series else [result])]
        pairs = [pair for pair in all_twins if any(one.model.name in names for one in pair)]
        found: dict[str, Any] = {}
        if series:
            along = found["along"] = max(ALONG, key=lambda along: _varies(series, along))
            table = series_table({board: [series]}, along)
            found["table"] = site.downloads(f"{along}s-{slug(names[-1])}", table, board)
            found["figure"] = _figure(board, series, along, pairs)
        if pairs:
            found["pretraining"] = site.downloads(f"pretraining-{slug(names[-1])}", _gains(board, pairs), board)
        parts |= dict.fromkeys(names, found)
    return parts


def _varies(series: ModelSeries, along: Along) -> int:
    """2 if the series has several positions on that axis, 1 if it has one, and otherwise 0."""
    return min(2, len({position(result, along) for result in series.results} - {None}))


def _x(result: Result, along: Along) -> int | None:
    """Its step or its layer. A Python model's default layer has no number."""
    if along == "step":
        return position(result, along)
    return encoder.layer if (encoder := result.model.encoder) and encoder.layer >= 0 else None


def _figure(board: Board, series: ModelSeries, along: Along, pairs: list[Pair]) -> plots.Figure:
    """The series, its twin and the floor. What has no step is a level line."""
    view, lines = board.ranked_by(series.results[0], board.headline), series.lines(along)
    model = series.results[0].model  # the floor is trained, so it is no measure for a dependency map
    roles = [] if model.readout == "dependency" else ["floor"] if model.protocol == "probe" else ["floor", "baseline"]
    levels = {f"{role} ({one.model.name})": one for role in roles if (one := board.with_role(role))}
    for other in {one.model.name: one for pair in pairs for one in pair if one.model.table != series.name}.values():
        weights = " (random weights)" if other.model.encoder and other.model.encoder.untrained else ""
        if _x(other, along) is not None:
            step = position(other, "step") if along == "layer" else None
            name = other.model.table + ("" if step is None else f", step {step}") + weights
            lines.setdefault(name, []).append(other)
        else:
            levels[other.model.name + weights] = other
    traces: dict[str, plots.Series] = {}
    for place, (name, results) in enumerate(lines.items()):
        x = [_x(result, along) for result in results]
        scores = [None if one.partial else board.estimate(one, view) for one in results]
        points = plots.with_intervals(x, [(one.value, one.ci_low, one.ci_high) if one else None for one in scores])
        traces[name] = points | {"offsetgroup": str(place)}
    every_x = [x for trace in traces.values() for x in trace["x"]]
    layout: dict[str, Any] = {}
    if along == "layer":  # side by side, or one interval would hide another
        layout = {"xaxis": {"tick0": 0, "dtick": 1 + max(every_x) // 16}, "scattermode": "group", "scattergap": 0.85}
    x_title = "layer (0 is the embeddings)" if along == "layer" else "training step"
    figure = plots.lines(traces, x_title, view.label, **layout)
    for (name, one), dash in zip(levels.items(), cycle(("dash", "dot", "dashdot", "longdash"))):
        line = {"mode": "lines", "line": {"color": plots.GREY, "width": 1, "dash": dash}, "offsetgroup": "0"}
        ends = {"x": [min(every_x) - 0.5, max(every_x) + 0.5], "y": [board.score(one, view)] * 2}
        figure["data"].append({"name": plots.label(name), **ends, **line})
    figure["layout"]["showlegend"] = len(figure["data"]) > 1
    return figure


def _gains(board: Board, shown: list[Pair]) -> Table:
    """The correction covers every pair that has the same score, so that a pair has one p value wherever it is shown."""
    added = Column("added", "Pretraining adds", "signed", interval=("ci_low", "ci_high"), p="p", term="test")
    every_pair, rows = twins(board.results), []
    views = dict.fromkeys(board.ranked_by(trained, board.headline) for trained, _ in shown)
    for view in views:
        alike = [pair for pair in every_pair if board.ranked_by(pair[0], board.headline) == view]
        for (trained, twin), test in zip(alike, board.compare_pairs(alike, view), strict=True):
            if any(trained is first and twin is second for first, second in shown):
                row = {"layer": _x(trained, "layer"), "model": trained.model.name, "f1": board.score(trained, view)}
                row |= {"twin": twin.model.name, "twin_f1": board.score(twin, view), "score": view.label}
                rows.append(row | added.of_test(test.difference, test.corrected_p))
    columns = [
        Column("layer", "Layer", "count", ascending=True, optional=True),
        Column("model", "Pretrained", "model"),
        added,  # next to the name, where a phone shows it
        Column("f1", "Its score", "score"),
        Column("twin", "Untrained twin", "model"),
        Column("twin_f1", "The twin’s", "score"),
    ]
    notes = ["The difference is paired over the test RNAs, for one draw of the random weights."]
    if len(every_pair) > 1:
        notes.append("p is Holm-corrected over the task’s pairs of twins that have that score.")
    return Table.of(rows, columns, f"{board.label}: what pretraining adds", notes=notes, group="score")


def listed_pretraining(site: Writer, board: Board) -> Download | None:
    """For the leaderboard: the listed encoders that have a twin."""
    shown = [pair for pair in twins(board.results) if pair[0].model.name in by_name(board.listed)]
    return site.downloads("pretraining", _gains(board, shown), board) if shown else None
