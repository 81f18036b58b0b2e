"""The figures of a gap: each model's score with relatives seen and unseen, and the drop between them."""

from collections.abc import Sequence

from bench.analysis.board import Board
from bench.analysis.contest import by_name
from bench.analysis.gaps import Gap
from bench.analysis.recommendations import copies
from bench.analysis.views import View
from bench.report.figures.labels import MARK_KEY, distinct_labels
from bench.report.figures.named_plot import Named, NamedPlot
from bench.report.figures.row_plot import PlotRow, RowPlot
from bench.scoring.paired import Spread
from bench.tables.axis import Axis
from bench.wording import training
from bench.wording.numbers import number

SEEN, UNSEEN = "Relatives seen", "Relatives unseen"


def _bar(value: float, spread: Spread | None) -> tuple[float | None, float | None]:
    return (value - spread.sd, value + spread.sd) if spread else (None, None)


def marks(seen: Board, unseen: Board, gap: Gap) -> tuple[str, str]:
    """The model's leak mark on each side."""
    return training.mark(seen, by_name(seen.complete)[gap.result.model.name]), training.mark(unseen, gap.result)


def gap_plot(seen: Board, unseen: Board, gaps: Sequence[Gap], view: View) -> RowPlot | None:
    """Of the models that were trained for each side, best on unseen families first. None if there are none."""
    trained = sorted((gap for gap in gaps if gap.trained), key=lambda gap: -gap.unseen)
    if not trained:
        return None
    rows = []
    for gap, label in zip(trained, distinct_labels([gap.result for gap in trained]), strict=True):
        mark = max(marks(seen, unseen, gap))
        ends = *_bar(gap.unseen, gap.unseen_spread), gap.seen, *_bar(gap.seen, gap.seen_spread)
        rows.append(PlotRow(label, gap.unseen, *ends, mark=mark, note=number(gap.seen - gap.unseen, 2)))
    baseline = unseen.with_role("baseline")
    estimate = unseen.estimate(baseline, view) if baseline else None
    values = [end for row in rows for end in (row.value, row.low, row.high, row.start, row.start_low, row.start_high)]
    key = {
        f"{MARK_KEY}, on one side or both": any(row.mark for row in rows),
        "Bars: one SD between training runs": any(gap.seen_spread or gap.unseen_spread for gap in trained),
    }
    return RowPlot(
        f"{unseen.name}-seen-against-unseen-{view.scoring}",
        rows,
        Axis.around(values, {"baseline": estimate.value} if estimate else {}),
        view.label,
        UNSEEN,
        SEEN,
        "drop",
        tuple(line for line, needed in key.items() if needed),
    )


def slope_plot(seen: Board, unseen: Board, gaps: Sequence[Gap]) -> NamedPlot | None:
    """A line for each model that was trained for each side, and one for the baseline. None if none was trained."""
    shown = [gap for gap in gaps if gap.trained or gap.result.model.role == "baseline"]
    if not any(gap.trained for gap in shown):
        return None
    lines = []
    for gap, label in zip(shown, distinct_labels([gap.result for gap in shown]), strict=True):
        title, points = f"{number(gap.seen)} to {number(gap.unseen)}", [(0.0, gap.seen), (1.0, gap.unseen)]
        style = "copies" if copies(gap.result) else "" if gap.trained else "untrained"
        lines.append(Named(label, max(marks(seen, unseen, gap)), title, points, style))
    key = [f"{MARK_KEY}, on one side or both"] if any(line.mark for line in lines) else []
    ticks, y_title = {"Family seen": 0.0, "Family unseen": 1.0}, "F1, each family weighed the same"
    return NamedPlot(f"{unseen.name}-seen-against-unseen", lines, ticks, "", y_title, key)
