"""A task's leaderboard page: each view, on all test RNAs and without those that leaked."""

from typing import Any

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.hashing import slug
from bench.report.figures.layer_plots import listed_pretraining
from bench.report.figures.row_plot import PlotRow, RowPlot
from bench.report.links import task_path
from bench.report.sections.leak_filters import ANY_MODEL, LeakFilter, leak_filters
from bench.report.writer import Download, Writer
from bench.tables.inputs import inputs_table
from bench.tables.leaderboard import leaderboard, score_axis
from bench.tables.metrics import other_metrics
from bench.wording.numbers import counted
from bench.wording.training import marked


def _ranking(site: Writer, board: Board, view: View, subject: str, suffix: str) -> dict[str, Any]:
    table = leaderboard(board, view, subject)
    download = site.downloads(task_path(board, f"tables/leaderboard-{view.key}{suffix}"), table)
    titles = {result.model.name: marked(board, result) for result in board.ranked}
    ranked = [row for row in table.records if row["rank"] and row[view.field] is not None]
    rows = [PlotRow(titles[row["model"]], row[view.field], row["ci_low"], row["ci_high"]) for row in ranked]
    plot = RowPlot(download.file_name, rows, score_axis(board, view), f"{view.label}, with 95 % interval", subject)
    gains = inputs_table(board, view, subject)
    inputs = gains and site.downloads(task_path(board, f"tables/inputs-{view.key}{suffix}"), gains)
    return {"view": view, "download": download, "plot": plot, "inputs": inputs}


def _other_metrics(site: Writer, board: Board, subject: str, suffix: str) -> Download | None:
    table = other_metrics(board, subject)
    return site.downloads(task_path(board, f"tables/other-metrics{suffix}"), table) if table else None


def _suffix(key: str) -> str:
    return "-without-leaked" if key == ANY_MODEL else f"-without-leaked-to-{slug(key)}"


def _without(site: Writer, board: Board, leak: LeakFilter) -> dict[str, Any]:
    """The leaderboards on the RNAs that are left."""
    if leak.board is None:
        summary = "Every test RNA is leaked, so none is left to score."
        return {"leak": leak, "summary": summary, "rankings": [], "metrics": None}
    summary = f"Every model is scored on the same {counted(len(leak.board.ids), 'test RNA')}, without the {leak.label}."
    subject, suffix = f"{board.label}, without the {leak.label}", _suffix(leak.keys[0])
    rankings = [_ranking(site, leak.board, view, subject, suffix) for view in leak.views]
    metrics = _other_metrics(site, leak.board, subject, suffix) if leak.in_full else None
    # Models that leak the same RNAs share these tables, but each that brought its sequences has its own addresses.
    addressed = {ANY_MODEL, *(result.model.name for result in board.complete if result.leakage)}
    for key in addressed.intersection(leak.keys[1:] if leak.in_full else ()):
        for download in filter(None, [*(ranking["download"] for ranking in rankings), metrics]):
            site.downloads(download.stem.removesuffix(suffix) + _suffix(key), download.table)
    return {"leak": leak, "summary": summary, "rankings": rankings, "metrics": metrics}


def write_leaderboard(site: Writer, board: Board) -> None:
    rankings = [_ranking(site, board, view, board.label, "") for view in board.views]
    metrics = _other_metrics(site, board, board.label, "")
    whole = {"summary": "", "rankings": rankings, "metrics": metrics}
    subsets = [whole, *(_without(site, board, leak) for leak in leak_filters(board))]
    every_metric = [
        {"model": result.model.name, "metric": name, **vars(estimate)}
        for result in board.results
        for name, estimate in result.metrics.items()
    ]
    site.long_form(task_path(board, "tables/metrics"), every_metric, metrics or rankings[0]["download"])
    pretraining = listed_pretraining(site, board)
    site.page(task_path(board), "leaderboard.html", board=board, subsets=subsets, pretraining=pretraining)
