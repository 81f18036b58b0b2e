"""Groups of RNAs by models: each one's mean in each group, with its size and interval."""

from collections.abc import Mapping, Sequence
from typing import Any

from bench.analysis.board import by_name
from bench.analysis.breakdowns import KINDS, TINY, Breakdown, GroupMean
from bench.analysis.views import LEAGUES, league
from bench.results.schema import Result
from bench.tables.table import Column, Table
from bench.wording import training
from bench.wording.numbers import listing

_MEANS = {
    "rna": "A mean over RNAs weighs the group’s RNAs equally, and its 95 % interval resamples them.",
    "family": (
        "A family mean weighs the group’s families equally, and its 95 % interval is across them. "
        "Within one family it resamples the RNAs."
    ),
    "pooled": "The bases of each family in a group are pooled, and the 95 % interval is across the families.",
    "distance": (
        "Each cell is exact F1 over the pairs of all RNAs, pooled by j − i, so long RNAs weigh more. "
        "A 95 % interval resamples the RNAs."
    ),
}
_BY_CLOSENESS = (
    "A model that trained on the task’s RNAs is set against those that it used. Any other is set against the task’s "
    "training set, which shows how hard a group is, and not what that model saw."
)


def breakdown_table(breakdowns: Sequence[Breakdown], *, heat: bool = True) -> Table:
    """The breakdowns are of one kind, and each task's stands beneath the last. `heat` cells are narrow, for a page."""
    (board, view, by, *_), several = breakdowns[0], len(breakdowns) > 1
    rows = [
        {"task": one.board.name, "mean": _score_name(one), by: label} | _cells(means, view.field)
        for one in breakdowns
        for label, means in one.means.items()
    ]
    every = [(one.board, result) for one in breakdowns for result in one.results]
    shown = [(one.board, result) for one in breakdowns for result in one.results if _has_a_mean(one, result)]
    marked = {result.model.name for its_board, result in shown if training.mark(its_board, result)}
    incomplete = {result.model.name: result.model.label for its_board, result in every if its_board.unanswered(result)}
    columns = [
        Column(by, board.reworded(KINDS.get(by, by)).capitalize(), carries=("mean",)),
        Column("n", "True pairs" if by == "distance" else "RNAs", "count", label="n label"),
        *[Column("families", board.task.families_are.capitalize(), "count", optional=True)] * (by != "family"),
    ]
    in_leagues = sorted((result for _, result in shown), key=lambda result: LEAGUES.index(league(result)))
    for name, result in by_name(in_leagues).items():
        column = Column(
            f"{name} {view.field}",
            result.model.label + training.MARK * (name in marked),
            "heat" if heat else "score",
            digits=2 if heat else 3,
            heading_key=name if result.model.title else "",
            interval=(f"{name} ci_low", f"{name} ci_high"),
            n=f"{name} n" if any(row["n"] is None for row in rows) else "",
            unpredicted=f"{name} not_predicted" if name in incomplete else "",
        )
        columns.append(column)
    notes = list(dict.fromkeys(one.board.reworded(_MEANS[_kind_of_mean(one)]) for one in breakdowns))
    if by in ("identity", "seen"):
        notes.append(_BY_CLOSENESS)
    if any(cell.n < TINY for one in breakdowns for means in one.means.values() for cell in means.values()):
        notes.append(f"A group of fewer than {TINY} is too small to judge by, and has no interval.")
    if missing := listing(list(dict.fromkeys(incomplete.values()))):
        notes.append(f"An RNA with no prediction counts against its model. Some are missing for {missing}.")
    notes += [training.MARK_NOTE] * bool(marked)
    titles = {one.board.name: f"{one.board.label}: {_score_name(one)}" for one in breakdowns}
    caption = f"{'Scores' if several else titles[board.name] + ','} by {board.reworded(by)}"
    return Table.of(rows, columns, caption, notes=notes, group="task" if several else "", group_titles=titles)


def _has_a_mean(breakdown: Breakdown, result: Result) -> bool:
    return any(result.model.name in means for means in breakdown.means.values())


def _score_name(breakdown: Breakdown) -> str:
    return "exact F1, pairs pooled" if breakdown.by == "distance" else breakdown.view.label


def _kind_of_mean(breakdown: Breakdown) -> str:
    _, view, by, *_ = breakdown
    return by if by == "distance" else "pooled" if view.unit == "family" and view.metric.pooled else view.unit


def _cells(means: Mapping[str, GroupMean], field: str) -> dict[str, Any]:
    """A size that differs between the models stands in each cell."""
    sizes, families = {mean.n for mean in means.values()}, {mean.families for mean in means.values()}
    size = sizes.pop() if len(sizes) == 1 else None
    row: dict[str, Any] = {"n": size, "families": families.pop() if len(families) == 1 else None}
    row["n label"] = "varies" if size is None else f"{size} (few)" if size < TINY else None
    for model, cell in means.items():
        row[f"{model} {field}"], row[f"{model} ci_low"], row[f"{model} ci_high"] = cell.value, cell.low, cell.high
        if size is None:
            row[f"{model} n"] = cell.n
        if cell.unpredicted:
            row[f"{model} not_predicted"] = cell.unpredicted
    return row
