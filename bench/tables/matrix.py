"""Models by tasks: the site's overall table, and that of `bench table`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from string import ascii_lowercase
from typing import Any

from bench.analysis.board import Board
from bench.analysis.ranking import LEAGUES, Place, league
from bench.analysis.training_sets import training_set_of
from bench.analysis.views import View
from bench.results.schema import Result
from bench.tables.columns import Column
from bench.tables.leaderboard import MODEL, model_record, score_record
from bench.wording import ranks, training
from bench.wording.notes import ONE_STRUCTURE
from bench.wording.numbers import number

_PRECISION = "bp_average_precision"
_SIGNS = {
    training.MARK: training.MARK_MEANING,
    "‡": "Unranked: it is built on the method that made the references.",
    "§": "Run with non-standard settings.",
    "‖": f"It {ONE_STRUCTURE}, which lowers a correlation with reactivities.",
    "¶": "Some RNAs have no prediction, which counts against it.",
}


@dataclass(frozen=True)
class TaskColumn:
    board: Board
    view: View
    results: Sequence[Result]  # the ones to show

    @cached_property
    def places(self) -> dict[str, Place]:
        """Among those shown. With all of the board's rows, they are the leaderboard's."""
        return self.board.ranking(self.view, None if self.results is self.board.listed else self.results)

    def key(self, part: str) -> str:
        return f"{self.board.name} {part}"

    def column(self, *, intervals: bool) -> Column:
        mean = self.view.mean_name
        precision = [_PRECISION] if any(one.model.readout == "dependency" for one in self.results) else []
        return Column(
            self.key(self.view.field),
            self.board.label,
            "score",
            subheading=mean if self.view.metric.truth == "pairs" else f"{self.view.metric.short}, {mean}",
            ascending=self.view.metric.lower_is_better,
            interval=(self.key("ci_low"), self.key("ci_high")) if intervals else None,
            runs=(self.key("sd"), self.key("runs")),
            carries=tuple(map(self.key, ("mean", "rank", "leaked", *precision))),
            mark=self.key("marks"),
            standing=self.key("standing"),
            note=self.key("ranked_by") if precision else "",
            label=self.key("label"),
            link=self.key("link"),
        )


class ModelsByTasks:
    """The rows of such a table, by league, and the notes that explain their marks.

    On the site a cell has a `link` to the leaderboard that says the rest in words, so † is its one mark. A table with
    no links has to stand alone in a paper, so it has further signs, and a letter for each training set.
    """

    def __init__(self, tasks: Sequence[TaskColumn], link: Callable[[Board, Result], str] | None = None) -> None:
        self._tasks, self._stands_alone = tasks, link is None
        self._rows: dict[tuple[str, str], dict[str, Any]] = {}
        self._places: defaultdict[str, list[float]] = defaultdict(list)
        self._letters: dict[str, str] = {}  # by training set, so that one letter holds across the tasks
        self._signs: set[str] = set()
        self.model_column = replace(MODEL, note="")
        for task in tasks:
            for result in task.results:
                cell = self._cell(task, result)
                cell["link"] = link(task.board, result) if link else None
                self._row(result).update({task.key(part): value for part, value in cell.items()})
                self._places[result.model.name].append(_place(task, result))

    def records(self, order: Sequence[str] = ()) -> list[dict[str, Any]]:
        """Within a league, in the given order of models, or else by their usual place on the tasks.

        Among many tasks, one place says little, so a model that has only one comes after the others.
        """

        def position(row: dict[str, Any]) -> tuple[int, bool, float, str]:
            name, league = row["model"], LEAGUES.index(row["league"])
            if order:
                return league, False, order.index(name), name
            return league, len(self._places[name]) == 1 and len(self._tasks) > 2, fmean(self._places[name]), name

        means = {task.key("mean"): task.view.mean_name for task in self._tasks}
        return [row | means for row in sorted(self._rows.values(), key=position)]

    def notes(self) -> list[str]:
        cautions = [note for task in self._tasks for note in ranks.few_families(task.board, task.view)]
        signs = [f"{sign} {meaning}" for sign, meaning in _SIGNS.items() if sign in self._signs]
        letters = "; ".join(f"({letter}) {what}" for what, letter in self._letters.items())
        return cautions + signs + ([f"Training sets differ: {letters}."] if letters else [])

    def _row(self, result: Result) -> dict[str, Any]:
        model = result.model
        row = self._rows.setdefault((league(result), model.name), model_record(result))
        row.setdefault("description", model.description)
        if model.title:  # another of its results may have none
            row["title"] = model.title
        return row

    def _cell(self, task: TaskColumn, result: Result) -> dict[str, Any]:
        board = task.board
        if result.partial:
            return {"label": "partial"}
        if board.score(result, task.view) is None:
            return {}
        exposure, place = board.exposure(result), task.places.get(result.model.name)
        applies = {
            training.MARK: exposure.trained_on_test_rnas,
            "‡": board.unranked(result),
            "§": result.non_standard,
            "‖": result.unpaired_from == "structure",
            "¶": board.unanswered(result),
        }
        signs = [sign for sign in _SIGNS if applies[sign] and (self._stands_alone or sign == training.MARK)]
        self._signs.update(signs)
        cell = score_record(board, result, task.view)
        if (view := board.ranked_by(result, task.view)) != task.view:
            precision = board.score(result, view)
            cell |= {_PRECISION: precision, "ranked_by": f"average precision {number(precision)}"}
        return cell | {
            "marks": (self._letter(task, result) if self._stands_alone else "") + "".join(signs),
            "rank": place and place.rank,
            "standing": place and place.standing,
            "leaked": None if exposure.leaked is None else len(exposure.leaked),
        }

    def _letter(self, task: TaskColumn, result: Result) -> str:
        """For its training set, where its league has several: a to z, then aa, bb and so on."""
        sets = {found[0] for one in task.results if league(one) == league(result) and (found := training_set_of(one))}
        if len(sets) < 2 or not (trained_on := training.training_set(result)):
            return ""
        repeats, letter = divmod(len(self._letters), len(ascii_lowercase))
        return self._letters.setdefault(trained_on, ascii_lowercase[letter] * (repeats + 1))


def _place(task: TaskColumn, result: Result) -> float:
    """Near 0 for the best score of its league on a task, near 1 for the worst, and 1 with no rank."""
    place = task.places.get(result.model.name)
    return (place.rank - 0.5) / place.of if place else 1
