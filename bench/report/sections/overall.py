"""The site's tables of models by tasks: the front page's short one, and the Models page's full one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bench.analysis.board import Board, by_name
from bench.analysis.recommendations import copies, evidence, is_imported, is_incomplete, relatives
from bench.report import links
from bench.results.schema import Result
from bench.tables import Column, Table
from bench.tables.leaderboard import BY_LEAGUE, MODEL, TIME
from bench.tables.matrix import TaskColumn, matrix_rows
from bench.wording import training
from bench.wording.notes import RANKING

MOST_TASKS = 6  # in the short table
MOST_EMPTY = 0.15  # of its cells

TOPICS = {  # what a task tests
    "unseen": "Unseen families",
    "seen": "Seen families",
    "pseudoknots": "Pseudoknots",
    "long-rnas": "Long RNAs",
    "other": "Other tasks",
    "reactivity": "Reactivities",
}
KINDS = {  # of model
    "run": "Folding programs",
    "imported": "Imported predictions",
    "copies": "Copying from known structures",
    "inputs": "With more than the sequence",
    "probe": "Frozen inputs to a small trained network",
}
_MODEL = replace(MODEL, note="", tag="", carries=(*MODEL.carries, MODEL.tag))  # a role is explained on a leaderboard
_DOWN_A_COLUMN = "Tasks differ in their RNAs and in how they average, so compare down a column only."
_CORRELATION = "r is the correlation between being predicted unpaired and reacting with a chemical probe."
_MARK_NOTE = f"{training.MARK} It trained on over 1 % of the test RNAs, or on an unknown number: it may score too high."


def topic(board: Board) -> str:
    return "reactivity" if board.task.truth == "reactivity" else board.task.speaks_for or relatives(board) or "other"


def _kind(result: Result) -> str:
    if result.model.protocol == "probe" or result.model.readout:
        return "probe"
    if result.model.inputs:
        return "inputs"
    return "imported" if is_imported(result) else "copies" if copies(result) else "run"


def _more(task: TaskColumn, result: Result) -> dict[str, Any]:
    """A cell leads to its leaderboard, which says in words what a paper's table says in marks."""
    link = links.with_state(links.task_path(task.board), model=result.model.name)
    missing = task.board.unanswered(result) if is_incomplete(task.board, result) else None
    return {"link": link, "not_predicted": missing}


def _matrix(boards: Sequence[Board], *, intervals: bool = False) -> tuple[list[dict[str, Any]], list[Column]]:
    """The rows, each with its model's kind, and a column for each task."""
    tasks, columns = [TaskColumn(board, board.headline, board.listed) for board in boards], []
    for task, board in zip(tasks, boards, strict=True):
        missing = task.key("not_predicted") if any(is_incomplete(board, one) for one in board.listed) else ""
        column = replace(task.column(intervals=intervals), kind="heat", unpredicted=missing)
        columns.append(replace(column, heading_key=board.name, heading_link=links.task_path(board)))
    kinds = {result.model.name: _kind(result) for board in boards for result in board.listed}
    return [row | {"kind": kinds[row["model"]]} for row in matrix_rows(tasks, _more)], columns


def _notes(boards: Sequence[Board], rows: Sequence[dict[str, Any]], columns: Sequence[Column]) -> list[str]:
    scores = " or ".join(dict.fromkeys(board.headline.score_name for board in boards))
    marked = any(row.get(column.mark) for row in rows for column in columns)
    correlation = [_CORRELATION] * any(board.task.truth == "reactivity" for board in boards)
    return [f"A score is {scores}, on all of a task’s RNAs.", *correlation, _DOWN_A_COLUMN, *[_MARK_NOTE] * marked]


def full_table(boards: Sequence[Board], *, intervals: bool = False) -> Table:
    rows, columns = _matrix(boards, intervals=intervals)
    model = replace(_MODEL, note="description" if intervals else "")
    caption = "Each model’s score on each task" + (", with 95 % intervals" if intervals else "")
    computed = ((board.label, board.task.references_from) for board in boards if board.task.references_from)
    notes = [RANKING, *(f"On {task}, a model built on {maker} has no rank." for task, maker in computed)]
    notes += _notes(boards, rows, columns)
    return Table.of(rows, [model, *columns], caption, notes=notes, **BY_LEAGUE)


def _widely_run(boards: Sequence[Board]) -> set[str]:
    """The models that ran on most tasks, or all of them if none did."""
    tasks = Counter(result.model.name for board in boards for result in board.listed)
    return {name for name, count in tasks.items() if count > len(boards) / 2} or set(tasks)


def main_tasks(boards: Sequence[Board]) -> list[Board]:
    """Of those that most of the widely run models share: the best for each topic, and others while there is room."""
    models = _widely_run(boards)
    shared = [board for board in boards if len(models & by_name(board.listed).keys()) > len(models) / 2]
    best_first = sorted(shared or boards, key=evidence, reverse=True)
    best = {topic(board): board for board in reversed(best_first) if not board.task.references_from}
    chosen = sorted(best_first, key=lambda board: board not in best.values())[:MOST_TASKS]
    return sorted(chosen, key=lambda board: list(TOPICS).index(topic(board)))


def short_table(boards: Sequence[Board]) -> Table:
    """The models that ran on most tasks, on the main tasks. While too many cells are empty, the emptiest row goes."""
    shown, models = main_tasks(boards), _widely_run(boards)
    rows, columns = _matrix(shown)
    columns = [_plainly(column, board) for column, board in zip(columns, shown, strict=True)]

    def empty(row: dict[str, Any], among: Sequence[Column]) -> int:
        return sum(row.get(column.key) is None for column in among)

    kept = sorted((row for row in rows if row["model"] in models), key=lambda row: empty(row, [*columns, TIME]))
    if sum(empty(row, [TIME]) for row in kept) < len(kept) / 2:
        columns.append(replace(TIME, note="", term="cost"))
    while len(kept) > 1 and sum(empty(row, columns) for row in kept) > MOST_EMPTY * len(kept) * len(columns):
        kept.pop()
    kept.sort(key=lambda row: (list(KINDS).index(row["kind"]), -(row.get(columns[0].key) or 0)))
    notes, columns = _notes(shown, kept, columns), [_MODEL, *columns]
    return Table.of(kept, columns, "The main results", notes=notes, group="kind", group_titles=KINDS)


def _plainly(column: Column, board: Board) -> Column:
    """A task with no topic goes by its title. After a comma, a built-in one's says only which set it is."""
    title = board.label.partition(",")[0] if board.task.built_in else board.label
    heading = title if topic(board) == "other" else TOPICS[topic(board)]
    return replace(column, heading=heading, subheading=board.headline.metric.short, standing="", runs=None)
