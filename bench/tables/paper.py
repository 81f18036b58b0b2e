"""The tables of `bench table`: chosen models on chosen tasks, with a caption that stands alone."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from string import ascii_lowercase
from typing import NoReturn

from bench.analysis.board import Board, by_name
from bench.analysis.breakdowns import KINDS, breakdown
from bench.analysis.exposure import training_set_of
from bench.analysis.series import ALONG, Along
from bench.analysis.sources import read_boards
from bench.analysis.views import LEAGUES, View, league
from bench.errors import UserError, check_known, located
from bench.results.schema import Result
from bench.results.store import Store
from bench.scoring.metrics import METRICS, SCORINGS_OF, Metric
from bench.tables.breakdown import breakdown_table
from bench.tables.leaderboard import BY_LEAGUE, MODEL, PARAMETERS, TIME, cost_notes
from bench.tables.matrix import TaskColumn, matrix_rows
from bench.tables.table import Table
from bench.tables.task import calibration_table, series_table
from bench.wording import training
from bench.wording.notes import ONE_STRUCTURE, few_families, mean_explained
from bench.wording.numbers import listing

CALIBRATION = "calibration"  # asked for as a metric, but it is ten numbers

Shown = Mapping[Board, Sequence[Result]]

_SIGNS = {
    training.MARK: training.MARK_MEANING,
    "‡": "Unranked: it is built on the method that made the references.",
    "§": "Run with non-standard settings.",
    "‖": f"It {ONE_STRUCTURE}, which lowers a correlation with reactivities.",
    "¶": "Some RNAs have no prediction, which counts against it.",
}
_TESTS = (
    "Tests are two-tailed paired t-tests at 0.05, jackknifed over families and with the spread between training runs "
    "where it is known. They are Holm-corrected over the best model’s tests against the others of its kind shown."
)
_MOST_TASKS_WITH_LEAKS = 4  # the notes on more would leave the table itself no room on its page


def chosen_table(
    store: Store,
    tasks: Sequence[str] = (),
    models: Sequence[str] = (),
    *,
    scoring: str | None = None,
    mean: str | None = None,
    metric: str | None = None,
    by: str | None = None,
    cost: bool = False,
    with_reference: bool = False,
) -> Table:
    """By default every task that has the score, every listed model, and each task's own scoring and mean."""
    check_known("breakdown", filter(None, [by]), [*KINDS, *ALONG])
    if scoring and metric:
        raise UserError("--scoring is short for a --metric, so give only one of the two")
    if cost and (by or metric == CALIBRATION):
        raise UserError("--cost adds columns to the table of models by tasks, so it takes neither --by nor calibration")
    shown = _chosen(store, tasks, models, with_reference=with_reference)
    if metric == CALIBRATION:
        if by or mean:
            raise UserError("calibration is pooled over all RNAs, so it takes neither --by nor --mean")
        table = calibration_table(shown)
        return table if table.records else _nothing(shown, "pair probabilities")
    views = _views(list(shown), _metric(scoring, metric), mean, strict=bool(tasks))
    if by in ALONG:
        return _by_series(shown, views, by)
    if by:
        return _broken_down(shown, views, by, strict=bool(tasks))
    # A task that was asked for keeps its column, so that a reader sees what is missing.
    scored = {board for board, view in views.items() if any(board.score(one, view) is not None for one in shown[board])}
    if not scored:
        _nothing(shown, f"the metric {metric or scoring}; `bench run-all --no-training` adds what it can")
    columns = [TaskColumn(board, view, shown[board]) for board, view in views.items() if tasks or board in scored]
    return models_by_tasks(columns, models, cost=cost)


def _chosen(store: Store, tasks: Sequence[str], models: Sequence[str], *, with_reference: bool) -> Shown:
    boards = read_boards(store, tasks, with_reference=with_reference)
    if tasks:
        boards.sort(key=lambda board: list(tasks).index(board.task.name))
    if not boards:
        raise UserError(f"{store.root}: no results; `bench run-all` makes them, and --with-reference adds bench's own")
    if not models:
        return {board: board.listed for board in boards}
    chosen = {board: [result for name in models for result in _named(board, name)] for board in boards}
    with located(", ".join(tasks) or "the results"):
        every = [result.model for board in boards for result in board.results]
        check_known("model", models, {name for model in every for name in (model.name, model.table)})
    return {board: list(by_name(results).values()) for board, results in chosen.items()}


def _named(board: Board, name: str) -> list[Result]:
    """The name of a series stands for those of its results that a leaderboard lists."""
    result = by_name(board.results).get(name)
    return [result] if result else [one for one in board.listed if one.model.table == name]


def _nothing(shown: Shown, what: str) -> NoReturn:
    raise UserError(f"{', '.join(board.name for board in shown)}: none of these results has {what}")


def _metric(scoring: str | None, metric: str | None) -> Metric | None:
    check_known("scoring", filter(None, [scoring]), [name for names in SCORINGS_OF.values() for name in names])
    check_known("metric", filter(None, [metric]), [*(one.name for one in METRICS), CALIBRATION])
    return View(name, "rna").metric if (name := scoring or metric) else None


def _views(boards: Sequence[Board], metric: Metric | None, mean: str | None, *, strict: bool) -> dict[Board, View]:
    """A task with another kind of truth is passed over, unless it was asked for by name."""
    views = {}
    for board in boards:
        wanted = metric or board.task.headline_metric
        if wanted.truth == board.task.truth:
            scorings = {name: scoring for scoring, name in board.task.scorings.items()}
            views[board] = replace(board.view(mean=mean), scoring=scorings.get(wanted.name, wanted.name))
        elif strict:
            raise UserError(f"{board.name} is scored against {board.task.truth}, so it has no {wanted.name}")
    return views


def _by_series(shown: Shown, views: Mapping[Board, View], along: Along) -> Table:
    """Every result of each series that has one among those shown."""
    names = {board: by_name(shown[board]).keys() for board in views}
    series = {board: [one for one in board.series if names[board] & by_name(one.results).keys()] for board in views}
    table = series_table(series, along, views)
    return table if table.records else _nothing(shown, f"several {'checkpoints' if along == 'step' else 'layers'}")


def _broken_down(shown: Shown, views: Mapping[Board, View], by: str, *, strict: bool) -> Table:
    field = next((view.field for view in views.values()), None)  # a table's columns hold one kind of score
    found = [breakdown(board, view, by, shown[board]) for board, view in views.items() if view.field == field]
    if strict and len(found) < len(views):
        raise UserError("these tasks have different kinds of score, so break them down one at a time")
    empty = [one.board.name for one in found if not one.means]
    if len(empty) == len(found) or (strict and empty):
        cause = "results hold it for exact F1 alone" if by == "distance" else "the results hold no such groups"
        raise UserError(f"{', '.join(empty) or 'the results'}: no breakdown by {by}, as {cause}")
    return breakdown_table([one for one in found if one.means], heat=False)


class _Marks:
    """A paper has no leaderboard to link to, so its cells have further signs, and a letter for each training set."""

    def __init__(self) -> None:
        self.signs: set[str] = set()
        self.letters: dict[str, str] = {}  # by training set, so that one letter holds across the tasks

    def __call__(self, task: TaskColumn, result: Result) -> dict[str, str]:
        board, letter = task.board, ""
        if result.partial or board.score(result, task.view) is None:
            return {}
        applies = {
            training.MARK: training.mark(board, result),
            "‡": board.unranked(result),
            "§": result.non_standard,
            "‖": result.unpaired_from == "structure",
            "¶": board.unanswered(result),
        }
        self.signs.update(signs := "".join(filter(applies.get, _SIGNS)))
        sets = {found[0] for one in task.results if league(one) == league(result) and (found := training_set_of(one))}
        if len(sets) > 1 and (trained_on := training.training_set(result)):
            repeats, at = divmod(len(self.letters), len(ascii_lowercase))  # a to z, then aa, bb and so on
            letter = self.letters.setdefault(trained_on, ascii_lowercase[at] * (repeats + 1))
        return {"marks": letter + signs}

    def notes(self) -> list[str]:
        signs = [f"{sign} {meaning}" for sign, meaning in _SIGNS.items() if sign in self.signs]
        letters = "; ".join(f"({letter}) {what}" for what, letter in self.letters.items())
        return signs + ([f"Training sets differ: {letters}."] if letters else [])


def models_by_tasks(tasks: Sequence[TaskColumn], models: Sequence[str] = (), *, cost: bool = False) -> Table:
    """Within a league, the `models` keep their order. Those of a series that is named come last."""
    rows = matrix_rows(tasks, marks := _Marks())
    if models:
        order = [*models, *(result.model.name for task in tasks for result in task.results)]
        rows.sort(key=lambda row: (LEAGUES.index(row["league"]), order.index(row["model"])))
    if cost and not cost_notes(rows):
        raise UserError("none of these models has had its cost measured; `bench cost` does that")
    columns = [replace(MODEL, note=""), *(task.column(intervals=True) for task in tasks), PARAMETERS, *[TIME] * cost]
    cautions = [note for task in tasks for note in few_families(task.board, task.view)]
    notes = [_TESTS, *cautions, *marks.notes(), *_leaks(tasks), *(cost_notes(rows) if cost else ())]
    return Table.of(rows, columns, _caption(tasks), notes=notes, **BY_LEAGUE)


def _caption(columns: Sequence[TaskColumn]) -> str:
    shown = list(dict.fromkeys(column.view.metric for column in columns))
    # The other F1s are defined by way of the task's own.
    basic = [column.board.task.headline_metric for column in columns if column.view.metric.short == "F1"]
    sentences = [
        f"{listing([metric.title for metric in shown])} on each task’s test RNAs, with 95 % intervals.",
        *(f"{metric.title}: {metric.definition}" for metric in dict.fromkeys(basic + shown)),
        *(["Lower is better."] if shown[0].lower_is_better else []),
        *sorted({mean_explained(column.view) for column in columns}),
    ]
    return " ".join(sentences).removesuffix(".")


def _leaks(columns: Sequence[TaskColumn]) -> list[str]:
    """How many test RNAs each training set leaks, where that was measured and is any."""
    sentences = []
    for column in columns:
        leaks = ((column.board.exposure(one).leaked, training.training_set(one)) for one in column.results)
        if counts := dict.fromkeys(f"{len(leaked):,} (training on {what})" for leaked, what in leaks if leaked):
            tested = f"the {len(column.board.ids):,} test RNAs of {column.board.label}"
            sentences.append(f"Leaked, of {tested}: {'; '.join(counts)}.")
    if len(sentences) > _MOST_TASKS_WITH_LEAKS:
        return ["A table of one task says how many of its test RNAs each training set leaks."]
    return sentences
