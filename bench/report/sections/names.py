"""Models and tasks as links, for sentences on the pages at the site's root. Titles hold commas; links set them apart.

A sentence that takes all its names from here has no other text of a user's in it, so it is safe as markup.
"""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from bench.analysis.board import Board
from bench.report import links
from bench.results.schema import Result
from bench.wording.numbers import listing
from bench.wording.training import mark

MOST_NAMED = 6
_LINK = Markup('<a class="quiet" href="{}">{}</a>{}')


def task(board: Board, label: str = "") -> str:
    """If leaked RNAs are left out of the board, the link leads to the leaderboard without them."""
    path = links.task_path(board)
    return _LINK.format(links.with_state(path, without="*") if board.left_out else path, label or board.label, "")


def task_key(board: Board) -> str:
    """For the front page, which has no room to explain the terms in a task's title."""
    return task(board, Markup("<code>{}</code>").format(board.name))


def model(board: Board, result: Result) -> str:
    """With its leak mark on that task."""
    return _LINK.format(links.model_path(result.model.name), result.model.label, mark(board, result))


def models(board: Board, results: Sequence[Result]) -> str:
    names = [model(board, result) for result in results]
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    return listing(names)


def paragraph(sentences: Iterable[str]) -> Markup:
    return Markup(" ".join(filter(None, sentences)))
