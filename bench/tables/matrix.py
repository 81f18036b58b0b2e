"""Models by tasks: the site's overall table, and that of `bench table`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from bench.analysis.board import Board
from bench.analysis.views import LEAGUES, Place, View, league
from bench.results.schema import Result
from bench.tables.leaderboard import cost_record, model_record, score_record
from bench.tables.table import Column
from bench.wording import training


@dataclass(frozen=True)
class TaskColumn:
    board: Board
    view: View
    results: Sequence[Result]  # the ones to show

    @cached_property
    def places(self) -> dict[str, Place]:
        """Among those shown. With all of the board's rows, they are the leaderboard's."""
        return self.board.places(self.results, self.view)

    def key(self, part: str) -> str:
        return f"{self.board.name} {part}"

    def column(self, *, intervals: bool) -> Column:
        mean = self.view.mean_name
        precision = ["bp_average_precision"] if any(one.model.readout == "dependency" for one in self.results) else []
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

    def cell(self, result: Result) -> dict[str, Any]:
        """By the part of its key. † is its one mark."""
        board, place = self.board, self.places.get(result.model.name)
        if result.partial or board.score(result, self.view) is None:
            return {"label": "partial" if result.partial else None}
        ranked = {"rank": place and place.rank, "standing": place and place.standing}
        leaks = {"marks": training.mark(board, result), "leaked": board.exposure(result).leaked_count}
        return score_record(board, result, self.view) | ranked | leaks


def matrix_rows(
    tasks: Sequence[TaskColumn], more: Callable[[TaskColumn, Result], dict[str, Any]]
) -> list[dict[str, Any]]:
    """A row for each model, with its cost. `more` adds to a cell, as a link does.

    They go by league, and then by a model's usual place on the tasks. Among many tasks one place says little, so a
    model that has only one comes after the others.
    """
    rows: dict[tuple[str, str], dict[str, Any]] = {}
    places = defaultdict(list)  # near 0 for the best score of its league on a task, near 1 for the worst
    for task in tasks:
        for result in task.results:
            model, place = result.model, task.places.get(result.model.name)
            row = rows.setdefault(
                (league(result), model.name), model_record(result) | {"description": model.description}
            )
            row["title"] = model.title or row["title"]  # another of its results may have none
            row |= cost_record(task.board, result)
            row |= {task.key(part): value for part, value in (task.cell(result) | more(task, result)).items()}
            places[model.name].append((place.rank - 0.5) / place.of if place else 1)

    def position(row: dict[str, Any]) -> tuple[int, bool, float, str]:
        its = places[row["model"]]
        return LEAGUES.index(row["league"]), len(its) == 1 and len(tasks) > 2, fmean(its), row["model"]

    means = {task.key("mean"): task.view.mean_name for task in tasks}
    return [row | means for row in sorted(rows.values(), key=position)]
