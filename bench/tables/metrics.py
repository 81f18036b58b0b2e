"""A task's models by any of the declared metrics, and the calibration of their pair probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board
from bench.analysis.views import View
from bench.results.schema import Result
from bench.scoring.metrics import METRICS
from bench.tables.columns import Column
from bench.tables.leaderboard import BY_LEAGUE, MODEL, in_order, model_record
from bench.tables.table import Table
from bench.wording.notes import partial_note
from bench.wording.numbers import counted

PSEUDOKNOT_RECALL = "bp_recall_crossing"
# The first would credit a model that predicts no pseudoknot. The second follows from two that are shown.
_NOT_AMONG_THE_OTHERS = "bp_recall_pseudoknot", "bp_f1_crossing"
_CALIBRATION_NOTES = [
    "Each cell is the share of true pairs among the n cells with j − i > 3 whose probability is in that tenth.",
    "For a calibrated model it lies within the tenth.",
]


def metrics_table(board: Board, names: Sequence[str], caption: str) -> Table | None:
    """Means over RNAs of those metrics that some listed result has. None if there are none."""
    results = in_order(board, board.headline)
    records = [model_record(result, partial_note(result)) for result in results]
    columns = []
    for metric in (one for one in METRICS if one.name in names and one.truth == board.task.truth):
        estimates = [board.estimate(result, View(metric.name, "rna")) for result in results]
        if not any(estimates):
            continue
        low, high, n = (f"{metric.name} {part}" for part in ("ci_low", "ci_high", "n"))
        on_some_rnas = any(one.n < len(board.ids) for one in estimates if one)
        column = Column(metric.name, metric.title, "score", interval=(low, high), term=metric.name)
        columns.append(replace(column, n=n if on_some_rnas else "", ascending=metric.lower_is_better))
        for record, one in zip(records, estimates, strict=True):
            record |= column.of(one.value, one.ci_low, one.ci_high) | {n: one.n} if one else {}
    if not columns:
        return None
    notes = [f"Means over {counted(len(board.ids), 'RNA')}, or over the n on which a metric is defined."]
    if any(column.key not in record for record in records for column in columns):
        notes.append("A dash stands for a metric that the result does not hold.")
    return Table.of(records, [MODEL, *columns], caption, notes=notes, **BY_LEAGUE)


def other_metrics(board: Board, subject: str = "") -> Table | None:
    """The table of the metrics that the leaderboard does not show."""
    names = [one.name for one in METRICS if one.name not in (*board.task.scorings.values(), *_NOT_AMONG_THE_OTHERS)]
    return metrics_table(board, names, f"{subject or board.label}: other metrics, as means over RNAs")


def calibration_table(shown: Mapping[Board, Sequence[Result]]) -> Table:
    """Tenths by models, for each task. Only complete results with pair probabilities have a column."""
    rows: dict[tuple[str, float], dict[str, Any]] = {}
    columns: dict[str, Column] = {}
    for board, results in shown.items():
        for result in (one for one in results if one.calibration and not one.partial):
            name = result.model.name
            columns[name] = Column(f"{name} share", result.model.label, "score", n=f"{name} n")
            for band in result.calibration:
                tenth = {"task": board.name, "probability": f"{band.least:.1f}–{band.least + 0.1:.1f}"}
                row = rows.setdefault((board.name, band.least), tenth)
                row |= {f"{name} share": band.correct / band.cells if band.cells else None, f"{name} n": band.cells}
    tasks = {board.name: board.label for board in shown}
    return Table.of(
        (rows[key] for key in sorted(rows, key=lambda key: (list(tasks).index(key[0]), key[1]))),
        [Column("probability", "Probability"), *columns.values()],
        "Calibration of pair probabilities",
        notes=_CALIBRATION_NOTES,
        group="task",
        group_titles=tasks,
    )
