"""The tables that stand beside a task's leaderboard: other metrics, calibration, inputs, leaks and series."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board
from bench.analysis.series import ALONG, Along, ModelSeries, position, validation_f1
from bench.analysis.views import View, league
from bench.results.schema import Result
from bench.scoring.metrics import METRICS
from bench.tables.leaderboard import BY_LEAGUE, LEAKED, MODEL, in_order, model_record, row_of
from bench.tables.table import Column, Table
from bench.wording import training
from bench.wording.notes import READINGS, given, mean_explained, partial_note
from bench.wording.numbers import counted
from bench.wording.verdicts import outcome

PSEUDOKNOT_RECALL = "bp_recall_crossing"
# The first would credit a model that predicts no pseudoknot. The second follows from two that are shown.
_NOT_AMONG_THE_OTHERS = "bp_recall_pseudoknot", "bp_f1_crossing"
_CALIBRATION_NOTES = [
    "Each cell is the share of true pairs among the n cells with j − i > 3 whose probability is in that tenth.",
    "For a calibrated model it lies within the tenth.",
]
_CHOICE = "The best is chosen on validation RNAs, since the highest of many test scores would be too high."
_FOLDS = "It is listed only if all folds choose it, since one fold’s validation RNAs are another’s test RNAs."
_ADDED = Column("added", "The input adds", "signed", interval=("ci_low", "ci_high"), p="p", note="verdict", term="test")
_EXPOSURE = [
    Column("model", "Model", "model", title="title"),
    LEAKED,
    Column("identical", "Identical", "count"),
    Column("training_set", "Trained on", term="training-set"),
    Column("declared", "Declared data that holds test RNAs", term="overlap"),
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
            record |= column.of(one) | {n: one.n} if one else {}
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
    rows: list[dict[str, Any]] = []
    columns: dict[str, Column] = {}
    for board, results in shown.items():
        tenths: dict[float, dict[str, Any]] = {}
        for result in (one for one in results if one.calibration and not one.partial):
            name = result.model.name
            columns[name] = Column(f"{name} share", result.model.label, "score", n=f"{name} n")
            for least, cells, correct in result.calibration:
                row = tenths.setdefault(least, {"task": board.name, "probability": f"{least:.1f}–{least + 0.1:.1f}"})
                row |= {f"{name} share": correct / cells if cells else None, f"{name} n": cells}
        rows += [tenths[least] for least in sorted(tenths)]
    caption, titles = "Calibration of pair probabilities", {board.name: board.label for board in shown}
    every = [Column("probability", "Probability"), *columns.values()]
    return Table.of(rows, every, caption, notes=_CALIBRATION_NOTES, group="task", group_titles=titles)


def inputs_table(board: Board, view: View, subject: str = "") -> Table | None:
    """None if no program was run both ways."""
    if not (gains := board.input_gains(view)):
        return None
    rows, titles = [], {}
    for result, plain, test in gains:
        row: dict[str, Any] = {"inputs": "+".join(result.model.inputs)}
        titles[row["inputs"]] = given(result.model.inputs).capitalize()
        for key, one in (("model", result), ("sequence_only", plain)):
            row |= {key: one.model.name, f"{key}_title": training.marked(board, one)}
        scores = {"with_input": board.score(result, view), "without_input": board.score(plain, view)}
        rows.append(row | scores | _ADDED.of_test(test.difference, test.corrected_p) | {"verdict": outcome(test, view)})
    columns = [
        Column("model", "Program", "model", title="model_title"),
        _ADDED,
        Column("with_input", f"{view.metric.short} with it", "score"),
        Column("without_input", f"{view.metric.short} without", "score"),
        Column("sequence_only", "From the sequence alone", "model", title="sequence_only_title"),
    ]
    notes = [f"The test is paired over the test RNAs, and p is Holm-corrected over {gains[0][2].scope}."]
    notes += [training.MARK_NOTE] * any(training.mark(board, one) for gain in gains for one in gain[:2])
    caption = f"{subject or board.label}: what each input adds to the same program ({view.label}, with 95 % intervals)"
    return Table.of(rows, columns, caption, notes=notes, group="inputs", group_titles=titles)


def exposure_table(boards: Sequence[Board]) -> Table:
    """A row for each task and each of its listed models that learns from anything."""
    rows = []
    for board in boards:
        for result in filter(training.training_set, in_order(board, board.headline)):
            exposure = board.exposure(result)
            found = {"identical": len(exposure.identical) or None, "declared": ", ".join(exposure.overlap) or None}
            rows.append(row_of(board, result, board.headline) | found)
    titles = {board.name: f"{board.label}, {len(board.ids):,} test RNAs" for board in boards}
    caption = "What each model trained on, and the test RNAs that this leaks"
    return Table.of(rows, _EXPOSURE, caption, notes=[training.MARK_NOTE], group="task", group_titles=titles)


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
            rows += [{"line": line} | _series_row(board, one, result, view, column) for result in results]
    in_folds = any(row["best_in_folds"] for row in rows)
    columns = [
        Column(along, along.capitalize(), "count", ascending=True, carries=("task", "series", "readout", *ALONG)),
        Column("model", "Result", "model", note="notes", mark="leak_mark"),
        *scores.values(),
        Column("validation_f1", "Validation F1", "score", optional=True),
        *[Column("best_in_folds", "Best in folds")] * in_folds,
        Column("listed_as", "On the leaderboard as"),
    ]
    notes = [*sorted({mean_explained(views[board]) for board in series if series[board]}), _CHOICE]
    notes += [_FOLDS] * in_folds + [training.MARK_NOTE] * any(row["leak_mark"] for row in rows)
    caption = f"Test scores by {along}, with 95 % intervals"
    return Table.of(rows, columns, caption, notes=notes, group="line", group_titles=titles)


def _series_row(board: Board, series: ModelSeries, result: Result, view: View, column: Column) -> dict[str, Any]:
    one_fold = len(board.task.folds) == 1
    folds = [fold for fold, best in series.best_by_fold.items() if best is result and not one_fold]
    return {
        "task": board.name,
        "series": series.name,
        "readout": result.model.readout,
        **{along: position(result, along) for along in ALONG},
        "model": result.model.name,
        "notes": "; ".join(partial_note(result)),
        "leak_mark": training.mark(board, result),
        **column.of(None if result.partial else board.estimate(result, view)),
        "validation_f1": next(iter(validation_f1(result).values()), None) if one_fold else None,
        "best_in_folds": ", ".join(folds),
        "listed_as": "; ".join(series.why_listed(result)),
    }
