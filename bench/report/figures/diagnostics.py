"""The plots of one result, for its model's page: its kinds of error, its precision and recall, and its training."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from bench.analysis.board import Board
from bench.analysis.views import MEANS, View
from bench.report.figures import plots
from bench.report.figures.drawn import PlotRow, RowPlot, mark_key
from bench.results.schema import Result, Training
from bench.scoring.probabilities import THRESHOLDS
from bench.tables.axis import Axis
from bench.wording.numbers import number
from bench.wording.training import mark, marked

_ERRORS = {
    "wrong_slipped": "Wrong pairs: slipped by one",
    "wrong_compatible": "Wrong pairs: compatible",
    "wrong_conflicting": "Wrong pairs: conflicting",
    "bp_recall": "Missed: pairs",
    "hairpin_recall": "Missed: hairpins",
    "internal_loop_recall": "Missed: internal loops, bulges",
    "multiloop_recall": "Missed: multiloops",
    "bp_recall_crossing": "Missed: pseudoknots’ pairs",
}
_CHOSEN = {"default": "the default", "stated": "as stated", "validation": "the best on validation RNAs"}
_POOLED = "Precision against recall: the pair probabilities of all RNAs pooled, before each base is held to one pair"


def _errors(board: Board, result: Result) -> dict[str, float]:
    """By label, for the kinds that were measured. A recall is turned over, so that less is better in every row."""
    found = {}
    for name, label in _ERRORS.items():
        view = View(name, board.headline.unit)
        if (mean := board.score(result, view)) is not None:
            found[label] = mean if view.metric.lower_is_better else 1 - mean
    return found


def error_plot(board: Board, result: Result) -> RowPlot | None:
    """Beside the baseline's errors. Only a complete result on a task of structures has one."""
    if board.task.truth != "pairs" or result.partial:
        return None
    baseline, theirs, their_name = board.with_role("baseline", ranked=False), {}, ""
    if baseline and baseline is not result:
        theirs, their_name = _errors(board, baseline), f"{baseline.model.label}, the baseline"
    mine = _errors(board, result)
    rows = [PlotRow(kind, share, start=theirs.get(kind), note=number(share, 2)) for kind, share in mine.items()]
    name, title = f"{result.model.name}-errors-on-{board.name}", f"share, {MEANS[board.headline.unit]}; less is better"
    key = [board.label, *mark_key([mark(board, result)])]
    return RowPlot(name, rows, Axis(0, 1), title, marked(board, result), their_name, "share", key)


def curves(result: Result) -> dict[str, plots.Figure]:
    """By caption."""
    figures, training = {}, result.training
    if result.precision_recall and (points := result.precision_recall.points()):
        figures[_POOLED] = _precision_recall(points, {one.threshold for one in result.decoding})
    each = ", one line for each fold" if len(training) > 1 else ""
    if losses := _by_epoch(training, "_loss"):
        log_axis = {"type": "log", "dtick": "D2", "minorloglabels": "complete"}
        figures[f"Loss by epoch{each}"] = plots.lines(losses, "epoch", "cross-entropy", yaxis=log_axis)
    if auc := _by_epoch(training, "_auc"):
        figures[f"AUC by epoch{each}; the held-out curve never steers training"] = plots.lines(auc, "epoch", "AUC")
    if thresholds := {one.fold: {"x": THRESHOLDS, "y": one.threshold_f1} for one in training if one.threshold_f1}:
        figures["Validation F1 by threshold"] = plots.lines(thresholds, "threshold", "F1")
    return figures


def _by_epoch(training: Sequence[Training], ending: str) -> dict[str, plots.Series]:
    """The curves whose names end so. Every fold's share one style and one legend entry; the pointer names the fold."""
    points: defaultdict[str, list[tuple[Any, ...]]] = defaultdict(list)
    for one in training:
        for name in (name for name in one.curves if name.endswith(ending)):
            curve = [(epoch, value, plots.label(f"fold {one.fold}")) for epoch, value in enumerate(one.curves[name], 1)]
            points[name.removesuffix(ending).replace("_", "-")] += [*curve, (None, None, "")]  # the last lifts the pen
    one_epoch = any(len(curve) == 1 for one in training for curve in one.curves.values())
    style = {"mode": "lines+markers" if one_epoch else "lines", "line": {"width": 1.6 if len(training) == 1 else 1}}
    columns = {name: zip(*its, strict=True) for name, its in points.items()}
    return {name: {"x": x, "y": y, "text": text} | style for name, (x, y, text) in columns.items()}


def _precision_recall(points: list[tuple[float, float, float]], used: set[float]) -> plots.Figure:
    def trace(name: str, shown: list[tuple[float, float, float]], **style: object) -> dict[str, object]:
        thresholds, precision, recall = zip(*shown, strict=True)
        labels = [f"threshold {threshold:g}" for threshold in thresholds]
        return {"type": "scatter", "name": name, "x": recall, "y": precision, "text": labels, **style}

    traces = [trace("every threshold", points, mode="lines+markers", marker={"size": 4})]
    if chosen := [point for point in points if point[0] in used]:
        traces.append(trace("the threshold used", chosen, mode="markers", marker={"size": 12, "symbol": "diamond"}))
    whole = {"range": [0, 1.02]}
    return plots.figure(traces, "recall", "precision", xaxis=whole, yaxis=whole)


def threshold_in_words(result: Result) -> str:
    """Empty for a model that gives no probabilities."""
    choices = {one.fold: f"{one.threshold:g} ({_CHOSEN[one.chosen]})" for one in result.decoding}
    if len(set(choices.values())) == 1:
        return next(iter(choices.values()))
    return "; ".join(f"{choice} in fold {fold}" for fold, choice in choices.items())
