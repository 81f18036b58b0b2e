"""An audit as a summary, and as F1 against closeness to the training set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from bench.report import plots
from bench.report.downloads import Rows
from bench.report.heat import HeatRow, download_rows, exact_f1, groups_of, heat_rows
from bench.report.links import task_path
from bench.report.writer import Writer
from bench.results.board import Board
from bench.results.records import Audit, Nearest
from bench.results.schema import Result
from bench.results.store import Store

CLOSE_IDENTITY = 0.8
IDENTITY_EDGES = (0.5, 0.6, 0.7, 0.8, 0.9, 1.0)
IDENTITY_BANDS = ("under 50 %", "50–60 %", "60–70 %", "70–80 %", "80–90 %", "90–100 %", "identical")
SEEN = {True: "Family seen in training", False: "Family not seen", None: "Family unknown"}
MOST_LINES_SHOWN = 6


@dataclass(frozen=True)
class Leakage:
    board: Board
    summary: dict[str, str]
    identity: list[HeatRow]
    seen: list[HeatRow]
    figure: plots.Figure
    downloads: dict[str, str]


def nearest_for(audit: Audit, result: Result) -> Nearest:
    """Against the RNAs this model trained on; for one that trains on none, against the task's."""
    return audit.against.get(result.training_set or "task", audit.against["task"])


def audit_summary(audit: Audit) -> dict[str, str]:
    nearest, trees = audit.against["task"], [value for value in audit.tree_distance if value is not None]

    def among_known(flags: list[bool | None]) -> str:
        known = [flag for flag in flags if flag is not None]
        return f"{sum(known):,} of {len(known):,}" if known else "unknown"

    return {
        "Test RNAs": f"{len(audit.id):,}",
        "Exact duplicates": f"{sum(nearest.duplicate):,}",
        f"At least {CLOSE_IDENTITY:.0%} identical": f"{sum(value >= CLOSE_IDENTITY for value in nearest.identity):,}",
        "Median identity": f"{median(nearest.identity):.3f}",
        "Median bracket distance": f"{median(audit.bracket_distance):.3f}",
        "Median tree distance": f"{median(trees):.3f}" if trees else "unknown",
        "Family in training": among_known(nearest.family_seen),
        "Clan in training": among_known(nearest.clan_seen),
    }


def audit_rows(audit: Audit) -> Rows:
    columns = audit.model_dump(exclude={"format_version", "against"}) | audit.against["task"].model_dump()
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _identity_labels(nearest: Nearest) -> list[str]:
    return [IDENTITY_BANDS[band] for band in np.searchsorted(IDENTITY_EDGES, nearest.identity, side="right")]


def _seen_labels(nearest: Nearest) -> list[str]:
    return [SEEN[flag] for flag in nearest.family_seen]


def _rows(
    board: Board, audits: dict[str, Audit], labels: Callable[[Nearest], list[str]], order: Sequence[str]
) -> list[HeatRow]:
    """Models that trained on different RNAs put an RNA in different groups."""
    sharing: dict[tuple[str, ...], list[Result]] = {}
    for result in board.ranked:
        if audit := audits.get(result.task.folds_hash):
            sharing.setdefault(tuple(labels(nearest_for(audit, result))), []).append(result)
    merged = {label: HeatRow(label) for label in order}
    for grouping, results in sharing.items():
        for row in heat_rows(exact_f1(board, results), groups_of(grouping)):
            merged[row.label].cells |= row.cells
    return [row for row in merged.values() if row.cells]


def leakage_section(site: Writer, board: Board, store: Store) -> Leakage | None:
    standard_first = sorted(board.ranked, key=lambda result: bool(result.non_standard))
    tasks = {result.task.folds_hash: result.task for result in standard_first}
    audits = {key: audit for key, task in tasks.items() if (audit := store.audit(task))}
    if not audits:
        return None
    identity = _rows(board, audits, _identity_labels, IDENTITY_BANDS)
    seen = _rows(board, audits, _seen_labels, list(SEEN.values()))
    series: dict[str, plots.Series] = {}
    for result in sorted(board.ranked, key=lambda result: result.model.role not in ("floor", "baseline")):
        cells = [row.cells.get(result.model.name) for row in identity]
        values = [cell.value if cell and not cell.tiny else None for cell in cells]
        series[result.model.name] = [row.label for row in identity], values
    hidden = list(series)[MOST_LINES_SHOWN:]
    figure = plots.lines(series, "identity to the nearest training RNA", "exact F1", markers=True, hidden=hidden)
    downloads = {
        name: site.table(task_path(board, f"tables/by-{name}"), f"{board.name}: by {name}", download_rows(rows, name))
        for name, rows in (("identity", identity), ("seen", seen))
    }
    return Leakage(board, audit_summary(next(iter(audits.values()))), identity, seen, figure, downloads)
