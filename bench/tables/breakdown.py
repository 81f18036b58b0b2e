"""Groups of RNAs by models: each one's mean in each group, with its size and interval."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from bench.analysis.breakdowns import Breakdown
from bench.analysis.groups import TINY, GroupMean
from bench.analysis.ranking import LEAGUES, league
from bench.results.schema import Result
from bench.tables.columns import Column
from bench.tables.table import Table
from bench.wording import training
from bench.wording.numbers import listing

Link = Callable[[str, str | None], str | None]  # from a group's label, and a model's name or None for the whole row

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


def breakdown_table(breakdowns: Sequence[Breakdown], link: Link | None = None, *, heat: bool = True) -> Table:
    """The breakdowns are of one kind, and each task's stands beneath the last. `heat` cells are narrow, for a page."""
    first, several = breakdowns[0], len(breakdowns) > 1
    records = [
        {"task": one.board.name, "mean": _score_name(one), one.by: label} | _record(label, means, one.view.field, link)
        for one in breakdowns
        for label, means in one.means.items()
    ]
    sizes_vary = any(record["n"] is None for record in records)
    with_families = first.by != "family" and any(record["families"] for record in records)
    columns = [
        Column(first.by, first.heading, link="link", carries=("mean",)),
        Column("n", "True pairs" if first.by == "distance" else "RNAs", "count", label="n label"),
        *([Column("families", first.board.task.families_are.capitalize(), "count")] if with_families else []),
        *_model_columns(breakdowns, heat=heat, sizes_vary=sizes_vary),
    ]
    titles = {one.board.name: f"{one.board.label}: {_score_name(one)}" for one in breakdowns}
    return Table.of(
        records,
        columns,
        f"{'Scores' if several else titles[first.board.name] + ','} by {first.board.reworded(first.by)}",
        notes=_notes(breakdowns, marked=any(column.heading.endswith(training.MARK) for column in columns)),
        group="task" if several else "",
        group_titles=titles,
    )


def _score_name(breakdown: Breakdown) -> str:
    return "exact F1, pairs pooled" if breakdown.by == "distance" else breakdown.view.label


def _model_columns(breakdowns: Sequence[Breakdown], *, heat: bool, sizes_vary: bool) -> list[Column]:
    results: dict[str, Result] = {}
    marks: dict[str, str] = {}
    for one in breakdowns:
        present = {name for means in one.means.values() for name in means}
        for result in (result for result in one.results if result.model.name in present):
            results.setdefault(result.model.name, result)
            marks[result.model.name] = marks.get(result.model.name) or training.mark(one.board, result)
    field = breakdowns[0].view.field
    incomplete = {result.model.name for one in breakdowns for result in _incomplete(one)}
    return [
        Column(
            f"{name} {field}",
            result.model.label + marks[name],
            "heat" if heat else "score",
            digits=2 if heat else 3,
            heading_key=name if result.model.title else "",
            interval=(f"{name} ci_low", f"{name} ci_high"),
            n=f"{name} n" if sizes_vary else "",
            unpredicted=f"{name} not_predicted" if name in incomplete else "",
            link=f"{name} link",
        )
        for name, result in sorted(results.items(), key=lambda item: LEAGUES.index(league(item[1])))
    ]


def _incomplete(breakdown: Breakdown) -> list[Result]:
    return [result for result in breakdown.results if breakdown.board.unanswered(result)]


def _shared(values: set[int | None]) -> int | None:
    """None if it differs between models."""
    return values.pop() if len(values) == 1 else None


def _record(label: str, means: Mapping[str, GroupMean], field: str, link: Link | None) -> dict[str, Any]:
    size = _shared({mean.n for mean in means.values()})
    record: dict[str, Any] = {
        "n": size,
        "n label": "varies" if size is None else f"{size} (few)" if size < TINY else None,
        "families": _shared({mean.families for mean in means.values()}),
        "link": link and link(label, None),
    }
    for model, cell in means.items():
        record[f"{model} {field}"] = cell.value
        record[f"{model} ci_low"], record[f"{model} ci_high"] = cell.low, cell.high
        if size is None:
            record[f"{model} n"] = cell.n
        if cell.unpredicted:
            record[f"{model} not_predicted"] = cell.unpredicted
        if link:
            record[f"{model} link"] = link(label, model)
    return record


def _notes(breakdowns: Sequence[Breakdown], *, marked: bool) -> list[str]:
    def kind(one: Breakdown) -> str:
        if one.by == "distance":
            return "distance"
        return "pooled" if one.view.unit == "family" and one.view.metric.pooled else one.view.unit

    notes = list(dict.fromkeys(one.board.reworded(_MEANS[kind(one)]) for one in breakdowns))
    if breakdowns[0].by in ("identity", "seen"):
        notes.append(_BY_CLOSENESS)
    if any(cell.n < TINY for one in breakdowns for means in one.means.values() for cell in means.values()):
        notes.append(f"A group of fewer than {TINY} is too small to judge by, and has no interval.")
    missing = dict.fromkeys(result.model.label for one in breakdowns for result in _incomplete(one))
    if missing:
        notes.append(f"An RNA with no prediction counts against its model. Some are missing for {listing([*missing])}.")
    return notes + ([training.MARK_NOTE] if marked else [])
