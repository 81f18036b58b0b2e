"""A task's leaderboard in each view, and the findings that the overview draws from it."""

import math
from dataclasses import dataclass

from bench.report import text
from bench.report.links import task_path
from bench.report.writer import Writer
from bench.results.board import Board, Comparison, View
from bench.results.schema import Result
from bench.scoring.summary import Estimate


@dataclass(frozen=True)
class Axis:
    """The scale of an interval plot, with the floor and the baseline on it."""

    low: float
    high: float
    marks: dict[str, float]

    def at(self, value: float) -> str:
        return f"{7 + 86 * (value - self.low) / (self.high - self.low):.2f}%"

    @property
    def ticks(self) -> list[float]:
        first, last = round(10 * self.low), round(10 * self.high)
        return [tenth / 10 for tenth in range(first, last + 1, 1 if last - first <= 6 else 2)]


@dataclass(frozen=True)
class Row:
    result: Result
    estimate: Estimate
    rank: int | None
    moved: int  # places gained against the headline view


@dataclass(frozen=True)
class Table:
    view: View
    axis: Axis
    groups: dict[str, list[Row]]  # by protocol
    download: str


@dataclass(frozen=True)
class Leader:
    protocol: str
    result: Result
    runner_up: Result | None
    lead: Comparison | None
    over_baseline: Comparison | None


def axis_for(board: Board, view: View, results: list[Result]) -> Axis:
    estimates = [estimate for result in results if (estimate := view.estimate(result))]
    values = [value for one in estimates for value in (one.value, one.ci_low, one.ci_high) if value is not None]
    low = min(9, math.floor(10 * min(values)))
    marked = {role: board.with_role(role) for role in ("floor", "baseline")}
    marks = {role: one.value for role, result in marked.items() if result and (one := view.estimate(result))}
    return Axis(low / 10, max(low + 1, math.ceil(10 * max(values))) / 10, marks)


def _rows(board: Board, view: View) -> list[Row]:
    rows = []
    for result in board.results:
        if estimate := view.estimate(result):
            rank, usual = board.rank(result, view), board.rank(result, board.headline)
            rows.append(Row(result, estimate, rank, usual - rank if rank and usual else 0))
    return sorted(rows, key=lambda row: (row.result.partial, -row.estimate.value))


def _download_row(row: Row) -> dict[str, object]:
    result, estimate = row.result, row.estimate
    return {
        "protocol": result.model.protocol,
        "rank": row.rank,
        "model": result.model.name,
        "f1": estimate.value,
        "ci_low": estimate.ci_low,
        "ci_high": estimate.ci_high,
        "n": estimate.n,
        "predicted_rnas": result.coverage.predicted,
        "trained_on": text.training_size(result),
        "notes": "; ".join(text.result_notes(result) + [f"overlap: {name}" for name in text.overlaps(result)]),
    }


def write_leaderboard(site: Writer, board: Board) -> None:
    tables = []
    for view in board.views:
        rows = _rows(board, view)
        groups = {name: [row for row in rows if row.result.model.protocol == name] for name in text.PROTOCOLS}
        listed = [_download_row(row) for group in groups.values() for row in group]
        download = site.table(task_path(board, f"tables/leaderboard-{view.key}"), f"{board.name}: {view.label}", listed)
        tables.append(
            Table(view, axis_for(board, view, board.results), {k: v for k, v in groups.items() if v}, download)
        )
    figures = [
        {"model": result.model.name, "metric": name, **vars(estimate)}
        for result in board.results
        for name, estimate in result.metrics.items()
    ]
    every_metric = site.table(task_path(board, "tables/metrics"), f"{board.name}: every metric", figures)
    site.page(task_path(board), "leaderboard.html", board=board, tables=tables, every_metric=every_metric)


def leaders(board: Board) -> list[Leader]:
    """The highest score of each protocol, best first."""
    found, baseline = [], board.with_role("baseline")
    for protocol in dict.fromkeys(result.model.protocol for result in board.ranked):
        first, *others = (result for result in board.ranked if result.model.protocol == protocol)
        lead = board.compare(first, others[0], board.headline) if others else None
        over = board.compare(first, baseline, board.headline) if baseline and baseline is not first else None
        found.append(Leader(protocol, first, others[0] if others else None, lead, over))
    return found
