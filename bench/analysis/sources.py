"""The boards that comparisons, tables and pages are made from."""

from collections.abc import Callable, Collection

from bench.analysis.board import Board, boards
from bench.data.task_settings import BUILT_IN_TASKS
from bench.errors import UserError, unknown
from bench.results import reference
from bench.results.privacy import conceal
from bench.results.schema import Result
from bench.results.store import Store
from bench.results.verify import trusted


def _reading_order(board: Board) -> tuple[bool, int, str]:
    """A user's own tasks, the built-in ones as they are declared, and last the demonstration."""
    declared = list(BUILT_IN_TASKS)
    position = declared.index(board.task.name) if board.task.built_in and board.task.name in declared else -1
    return board.task.demonstration, position, board.name


def read_boards(
    store: Store,
    tasks: Collection[str] = (),
    *,
    with_reference: bool = False,
    restrict: Callable[[list[Result]], list[Result]] = list,
) -> list[Board]:
    """Of these tasks, or of all. An edited or copied result is refused. `restrict` takes out what is private."""
    results = trusted(store, tasks or None)
    for result in results:
        conceal(result)  # nothing is shown in clear unless `publish_config` is set
    if with_reference:
        results = reference.with_reference(results, tasks or None)
    shipped = reference.reference_store().tasks()
    known = store.tasks() | (shipped if with_reference else set())
    for task in (task for task in tasks if not any(result.task.name == task for result in results)):
        if task in shipped - known or not known - {task}:
            ours = ", and --with-reference adds ours" if task in shipped - known else ""
            raise UserError(f"{store.root}: no results on {task}; `bench run-all` makes them{ours}")
        raise UserError(f"{store.root}: {unknown('task', task, known - {task})}")
    return sorted(boards(restrict(results), store), key=_reading_order)
