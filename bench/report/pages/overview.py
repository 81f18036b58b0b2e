"""The front page: the answers, the matrix, and what the tasks show together."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from bench.analysis.agreement import agreements
from bench.analysis.board import Board
from bench.analysis.gaps import gaps
from bench.analysis.recommendations import can_be_run, has_real_structures, relatives
from bench.report.figures.gap import gap_plot
from bench.report.figures.orders import OrdersPlot, orders_plot
from bench.report.sections import findings
from bench.report.sections.advice import replies
from bench.report.sections.examples import typical_example
from bench.report.sections.gap_section import contrasts
from bench.report.sections.overall import overall_table
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.tables import Table

_TASK_KINDS = {
    "unseen": "Unseen families",
    "seen": "Seen families",
    "reactivity": "Reactivities",
    "other": "Other tasks",
}
_MODEL_KINDS = {"run": "Programs that bench ran", "imported": "Imported predictions", "probe": "Frozen representations"}


@dataclass(frozen=True)
class Orders:
    finding: Markup
    plot: OrdersPlot


def _generalisation(boards: list[Board]) -> dict[str, Any] | None:
    """From the pair of tasks that shows the most trained models, preferring one with the same RNAs on both sides."""
    found: list[dict[str, Any]] = []
    for one in contrasts(boards):
        its_gaps = gaps(one.seen, one.unseen)
        if plot := gap_plot(one.seen, one.unseen, its_gaps, one.view()):
            found.append({"contrast": one, "finding": findings.drops(one.seen, one.unseen, its_gaps), "plot": plot})
    return max(found, key=lambda one: (one["contrast"].paired, len(one["plot"].rows)), default=None)


def _orders(boards: list[Board]) -> list[Orders]:
    found = (agreements(board, boards) for board in boards if board.task.truth == "reactivity")
    return [Orders(findings.agreement(each), orders_plot(each[0])) for each in found if each]


def _showcase(site: Writer) -> dict[str, Any] | None:
    """A typical RNA for the baseline if it has structures to show, and a real one if any has."""
    for board in sorted(site.boards, key=lambda board: not has_real_structures(board)):
        for result in sorted(board.ranked, key=lambda result: result.model.role != "baseline"):
            example = typical_example(board, result, site.structures(board))
            if example and example.diagram:
                return {"board": board, "result": result, "example": example}
    return None


def _model_kind(result: Result) -> str:
    return "probe" if result.model.protocol == "probe" else "run" if can_be_run(result) else "imported"


def _task_kind(board: Board) -> str:
    return "reactivity" if board.task.truth == "reactivity" else relatives(board) or "other"


def _narrowing(boards: list[Board], matrix: Table) -> dict[str, object]:
    """The kind of each row and column of the matrix, for js/front.js, and the choices that they give a reader."""
    kinds = {(one.model.protocol, one.model.name): _model_kind(one) for board in boards for one in board.listed}
    rows, columns = [kinds[row["protocol"], row["model"]] for row in matrix.records], list(map(_task_kind, boards))
    choices = {
        "models": {kind: label for kind, label in _MODEL_KINDS.items() if kind in rows},
        "tasks": {kind: label for kind, label in _TASK_KINDS.items() if kind in columns},
    }
    return {"kinds": {"rows": rows, "columns": columns}, "choices": choices}


def write_overview(site: Writer) -> None:
    boards = site.boards
    matrix = overall_table(boards, detailed=False) if boards else None
    site.page(
        "index.html",
        "overview.html",
        replies=replies(boards),
        overall=matrix and site.downloads("tables/all-tasks", matrix),
        narrowing=matrix and _narrowing(boards, matrix),
        generalisation=_generalisation(boards),
        over_the_baseline=findings.over_the_baseline(boards),
        copying=findings.copying(boards),
        orders=_orders(boards),
        showcase=_showcase(site),
    )
