"""For the generalisation page: scores against closeness to the training RNAs, and against length and GC content."""

from typing import Any

from bench.analysis import trends
from bench.analysis.audits import CLOSE, closeness
from bench.analysis.board import Board
from bench.analysis.breakdowns import TINY, Breakdown, breakdown
from bench.report.figures import plots
from bench.report.figures.drawn import distinct_labels
from bench.report.pages.breakdowns import breakdown_download
from bench.report.writer import Writer
from bench.results.schema import Result, TrainingSet
from bench.tables import Column, Table
from bench.wording.training import mark

MOST_LINES_SHOWN = 6
_TRAINING_SETS: dict[TrainingSet, str] = {
    "task": "The task’s training set",
    "probe": "A probe’s smaller one",
    "pool": "The whole split",
}


def audit_table(boards: list[Board]) -> Table:
    """A row for each task's training set, and for any other that one of its models used."""
    rows = []
    for board in boards:
        audit, used = next(iter(board.audits.values())), {result.training_set for result in board.complete}
        for name, title in _TRAINING_SETS.items():
            if name == "task" or (name in used and name in audit.against):
                rows.append({"task": board.name, "training_set": title, **closeness(audit, name)})
    columns = [
        Column("training_set", "Against"),
        Column("leaked", "Leaked", "count", term="leaked"),
        Column("test_rnas", "Test RNAs", "count"),
        Column("duplicates", "Exact duplicates", "count"),
        Column("close", CLOSE, "count", term="identity"),
        Column("family_seen", "Family in training", "count", n="with_family"),
        Column("clan_seen", "Clan in training", "count", n="with_clan"),
        Column("identity", "Median identity", "score"),
        Column("bracket_distance", "Median bracket distance", "score"),
        Column("tree_distance", "Median tree distance", "score"),
    ]
    notes = [
        "Lookups and published models use the whole split.",
        "n counts the test RNAs whose family or clan is known. Pretraining is not counted.",
    ]
    caption, titles = "Each test RNA against its nearest training RNA", {board.name: board.label for board in boards}
    return Table.of(rows, columns, caption, notes=notes, group="task", group_titles=titles)


def _legend(board: Board, results: list[Result]) -> list[tuple[str, Result]]:
    return [(label + mark(board, one), one) for label, one in zip(distinct_labels(results), results, strict=True)]


def leakage_section(site: Writer, board: Board) -> dict[str, Any] | None:
    """The floor, the baselines and a user's own models are drawn first, and the weakest wait in the legend."""
    identity, seen = (breakdown(board, board.headline, by) for by in ("identity", "seen"))
    if not identity.means:
        return None
    series: dict[str, plots.Series] = {}
    results = sorted(board.listed, key=lambda one: one.model.built_in and one.model.role in (None, "control"))
    for name, result in _legend(board, results):
        if any(means := [of_band.get(result.model.name) for of_band in identity.means.values()]):
            values = [mean.value if mean and mean.n >= TINY else None for mean in means]
            series[name] = {"x": list(identity.means), "y": values}
    hidden = list(series)[MOST_LINES_SHOWN:]
    figure = plots.lines(series, "identity to the nearest training RNA", identity.view.label, hidden=hidden)
    tables = {one.by: breakdown_download(site, one) for one in (identity, seen)}
    return {"board": board, "figure": figure, "tables": tables}


def trend_section(site: Writer, board: Board) -> dict[str, Any] | None:
    """For a task whose references a program computed."""
    points = trends.points(board)
    if len(points) < 2:
        return None
    figures = {}
    if len(along := trends.by_length(points)) > 1:
        figures["F1 against length, at one GC content."] = _trend(board, along, "length", "mean length (nt)")
    if len(along := trends.by_gc(points)) > 1:
        figures["F1 against GC content, at one length."] = _trend(board, along, "gc", "GC content (%)")
    rows = {
        f"{point.group}: {point.length:.0f} nt, {point.gc:.0f} % GC": point.means
        for point in sorted(points, key=lambda point: (round(point.length, -2), point.gc))
    }
    table = breakdown_download(site, Breakdown(board, board.headline, "group", board.listed, rows))
    return {"board": board, "figures": figures, "table": table}


def _trend(board: Board, points: list[trends.Point], along: str, x_title: str) -> plots.Figure:
    x, series, unranked = [round(getattr(point, along)) for point in points], {}, []
    for name, result in _legend(board, board.listed):
        if board.unranked(result):
            unranked.append(name := f"{name} (unranked)")
        means = [point.means.get(result.model.name) for point in points]
        series[name] = plots.with_intervals(x, [mean and mean[:3] for mean in means])
    hidden = unranked if len(unranked) < len(series) else []
    return plots.lines(series, x_title, board.headline.score_name, hidden=hidden)
