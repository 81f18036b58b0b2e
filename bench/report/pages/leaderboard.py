"""A task's leaderboard page: each view, on all test RNAs and without those that leaked."""

from typing import Any

from bench.analysis.board import Board
from bench.report.figures.drawn import PlotRow, RowPlot
from bench.report.links import slug, task_path
from bench.report.sections.leak_filters import ANY_MODEL, LeakFilter, leak_filters
from bench.report.sections.series import listed_pretraining
from bench.report.writer import Download, Writer
from bench.tables import Table
from bench.tables.leaderboard import leaderboard, score_axis
from bench.tables.task import inputs_table, other_metrics
from bench.wording.training import marked

_SUFFIXES = {"": "", ANY_MODEL: "-without-leaked"}  # of the tables' files; a model's is made from its name


def write(site: Writer, board: Board) -> None:
    tables = [_tables(site, one) for one in [LeakFilter(board), *leak_filters(board)]]
    every_metric = [
        {"model": result.model.name, "metric": name, **vars(estimate)}
        for result in board.results
        for name, estimate in result.metrics.items()
    ]
    site.long_form("metrics", every_metric, tables[0]["metrics"] or tables[0]["rankings"][0]["download"])
    pretraining = listed_pretraining(site, board)
    site.page(task_path(board), "leaderboard.html", board=board, subsets=tables, pretraining=pretraining)


def _tables(site: Writer, leak: LeakFilter) -> dict[str, Any]:
    """The leaderboards on the RNAs that are left."""
    if (board := leak.board) is None:
        return {"leak": leak, "rankings": [], "metrics": None}
    # Models that leak the same RNAs share these tables, but each that brought its sequences has its own addresses.
    addressed = {ANY_MODEL, *(result.model.name for result in board.complete if result.leakage)}
    keys = [leak.keys[0], *addressed.intersection(leak.keys[1:] if leak.in_full else ())]
    suffixes = [_SUFFIXES.get(key, f"-without-leaked-to-{slug(key)}") for key in keys]

    def saved(name: str, table: Table) -> Download:
        shown, *_ = (site.downloads(name + suffix, table, board) for suffix in suffixes)
        return shown

    subject = f"{board.label}, without the {leak.label}" if leak.ids else board.label
    titles, rankings = {result.model.name: marked(board, result) for result in board.ranked}, []
    for view in leak.views:
        download = saved(f"leaderboard-{view.key}", leaderboard(board, view, subject))
        ranked = [row for row in download.table.records if row["rank"] and row[view.field] is not None]
        rows = [PlotRow(titles[row["model"]], row[view.field], row["ci_low"], row["ci_high"]) for row in ranked]
        plot = RowPlot(download.file_name, rows, score_axis(board, view), f"{view.label}, with 95 % interval", subject)
        gains = inputs_table(board, view, subject)
        inputs = gains and saved(f"inputs-{view.key}", gains)
        rankings.append({"view": view, "download": download, "plot": plot, "inputs": inputs})
    metrics = other_metrics(board, subject) if leak.in_full else None
    return {"leak": leak, "rankings": rankings, "metrics": metrics and saved("other-metrics", metrics)}
