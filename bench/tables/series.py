"""A model's scores over its checkpoints or its layers."""

from collections.abc import Mapping, Sequence
from typing import Any

from bench.analysis.board import Board
from bench.analysis.ranking import league
from bench.analysis.series import ALONG, Along, ModelSeries, position, validation_f1
from bench.analysis.views import View
from bench.results.schema import Result
from bench.tables.columns import Column
from bench.tables.table import Table
from bench.wording import training
from bench.wording.notes import READINGS, mean_explained, partial_note

_CHOICE = "The best is chosen on validation RNAs, since the highest of many test scores would be too high."
_FOLDS = "It is listed only if all folds choose it, since one fold’s validation RNAs are another’s test RNAs."


def series_table(
    series: Mapping[Board, Sequence[ModelSeries]], along: Along, views: Mapping[Board, View] | None = None
) -> Table:
    """A row for each step or layer of these series, under a heading for each task and line. By default, headlines."""
    rows, titles = [], {}
    scores: dict[str, Column] = {}
    views = views or {board: board.headline for board in series}
    for board, one in ((board, one) for board, some in series.items() for one in some):
        view, reading = board.ranked_by(one.results[0], views[board]), one.results[0].model.readout
        for name, results in one.lines(along).items():
            title = f"{board.label}: {name}{f', by {READINGS[reading]}' if reading else ''} ({view.label})"
            titles[line := f"{board.name} {name} {league(results[0])}"] = title
            prefix = "" if view == views[board] else f"{view.field} "
            bounds = f"{prefix}ci_low", f"{prefix}ci_high"
            column = scores.setdefault(view.field, Column(view.field, view.metric.title, "score", interval=bounds))
            rows += [{"line": line} | _record(board, one, result, view, column) for result in results]
    validated = any(row["validation_f1"] is not None for row in rows)
    in_folds = any(row["best_in_folds"] for row in rows)
    columns = [
        Column(along, along.capitalize(), "count", ascending=True, carries=("task", "series", "readout", *ALONG)),
        Column("model", "Result", "model", note="notes", mark="leak_mark"),
        *scores.values(),
        *([Column("validation_f1", "Validation F1", "score")] if validated else []),
        *([Column("best_in_folds", "Best in folds")] if in_folds else []),
        Column("listed_as", "On the leaderboard as"),
    ]
    notes = [*sorted({mean_explained(views[board]) for board in series if series[board]}), _CHOICE]
    notes += [_FOLDS] * in_folds + [training.MARK_NOTE] * any(row["leak_mark"] for row in rows)
    caption = f"Test scores by {along}, with 95 % intervals"
    return Table.of(rows, columns, caption, notes=notes, group="line", group_titles=titles)


def _record(board: Board, series: ModelSeries, result: Result, view: View, column: Column) -> dict[str, Any]:
    estimate, one_fold = None if result.partial else board.estimate(result, view), len(board.task.folds) == 1
    folds = [fold for fold, best in series.best_by_fold.items() if best is result and not one_fold]
    return {
        "task": board.name,
        "series": series.name,
        "readout": result.model.readout,
        **{along: position(result, along) for along in ALONG},
        "model": result.model.name,
        "notes": "; ".join(partial_note(result)),
        "leak_mark": training.mark(board, result),
        **(column.of(estimate.value, estimate.ci_low, estimate.ci_high) if estimate else {}),
        "validation_f1": next(iter(validation_f1(result).values()), None) if one_fold else None,
        "best_in_folds": ", ".join(folds),
        "listed_as": "; ".join(series.why_listed(result)),
    }
