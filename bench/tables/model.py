"""The tables of one model: its score on each task, its cost, and its training in each fold."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board
from bench.results.records import Cost
from bench.results.schema import Result
from bench.tables.leaderboard import LEAKED, RANK, TIE, TRAINED_ON, row_of, score_column
from bench.tables.table import Column, Table
from bench.wording.notes import RANKING
from bench.wording.numbers import rough
from bench.wording.training import MARK_NOTE

_BOUNDS = "over_baseline_low", "over_baseline_high"
_OVER_BASELINE = Column("over_baseline", "Over the baseline", "signed", interval=_BOUNDS, p="holm_p", term="baseline")
_BY_TASK_NOTE = "Each p is Holm-corrected over every model’s test against that task’s baseline."
_TRAINING = [
    Column("fold", "Fold"),
    Column("train_size", "Training RNAs", "count"),
    Column("validation_size", "Validation RNAs", "count"),
    Column("epochs", "Epochs", "count"),
    Column("best_epoch", "Best epoch", "count"),
    Column("threshold", "Threshold", "score", digits=2, term="threshold"),
    Column("seconds", "Seconds", "count"),
    Column("backend", "Backend", note="precision"),
]


def by_task(results: Sequence[tuple[Board, Result]], link: Callable[[Board], str]) -> Table:
    """Each task's headline. `score` holds it whatever its metric, and the metric's own key does too."""
    views = {(view := board.ranked_by(one, board.headline)).field: view for board, one in results}
    rows = []
    for board, result in results:
        view = board.ranked_by(result, board.headline)
        row: dict[str, Any] = row_of(board, result, view) | {"title": board.label, "link": link(board)}
        row |= {"score": row[view.field], "mean": view.label if len(views) > 1 else view.mean_name}
        row["rank label"] = row["rank"] and f"{row['rank']} of {row['of']}{TIE * row['tied']}"
        over = board.over_baseline(board.headline).get(result.model.name)
        rows.append(row | (_OVER_BASELINE.of_test(over.difference, over.corrected_p) if over else {}))
    only = next(iter(views.values()))
    headline = score_column(only, "Score" if len(views) > 1 else only.metric.title, note="mean")
    columns = [
        Column("task", "Task", title="title", note="notes", link="link"),
        replace(headline, key="score", carries=tuple(views)),
        replace(RANK, carries=("tied", "of"), note=""),
        _OVER_BASELINE,
        LEAKED,
        replace(TRAINED_ON, carries=()),
    ]
    notes = [RANKING, _BY_TASK_NOTE, *[MARK_NOTE] * any(row["leak_mark"] for row in rows)]
    return Table.of(rows, columns, f"{results[0][1].model.label} on each task", notes=notes)


def cost_table(result: Result, cost: Cost) -> Table:
    measured = {
        Column("seconds", "Seconds", "score", label="seconds label"): cost.seconds,
        Column("times_rnafold", "Times RNAfold’s", "score", label="times label"): cost.times_rnafold,
        Column("peak_megabytes", "Peak memory, MB", "count", label="memory label"): cost.peak_megabytes,
    }
    records: list[dict[str, Any]] = [{"length": f"{length:,} nt"} for length in cost.lengths]
    for column, values in measured.items():
        for record, value in zip(records, values, strict=True):
            record |= {column.key: value, column.label: rough(value)}
    notes = [f"Processor time for one random RNA, on one thread of {cost.processor}."]
    notes.append(f"Starting up takes another {rough(cost.start_up_seconds)} s.")
    notes += [f"It was stopped: {cost.stopped}."] if cost.stopped else []
    return Table.of(records, [Column("length", "RNA"), *measured], f"What {result.model.label} costs", notes=notes)


def training_table(board: Board, result: Result) -> Table:
    records = [dict(one) | {"epochs": one.epochs or None} for one in result.training]
    return Table.of(records, _TRAINING, f"{board.label}: the training of {result.model.label}")
