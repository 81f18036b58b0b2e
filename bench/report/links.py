"""Where each page and file of the site lives, relative to its root, and how a sentence names a model or a task.

A sentence that takes all its names from the `to_` functions has no other text of a user's in it, so it is safe as
markup. Titles hold commas, and the links set them apart. They lead from the pages at the site's root.
"""

from collections.abc import Iterable, Sequence
from urllib.parse import urlencode

from markupsafe import Markup

from bench.analysis.board import Board
from bench.hashing import slug as slug  # templates call it as links.slug
from bench.results.schema import ModelInfo, Result
from bench.wording.numbers import listing
from bench.wording.training import mark

MOST_NAMED = 6
_LINK = Markup('<a class="quiet" href="{}">{}</a>{}')


def task_path(board: Board, page: str = "index.html") -> str:
    return f"tasks/{slug(board.name)}/{page}"


def model_path(name: str) -> str:
    return f"models/{slug(name)}.html"


def term_path(anchor: str) -> str:
    return f"methods.html#{slug(anchor)}"


def with_state(path: str, **values: str) -> str:
    """A link that opens a page in one view."""
    return f"{path}#{urlencode(values)}"


def display_name(model: ModelInfo) -> str:
    """Its title with its key beside it, for the places that take only plain text."""
    return model.name if model.label == model.name else f"{model.label} ({model.name})"


def to_task(board: Board, *, by_key: bool = False) -> str:
    """If leaked RNAs are left out of the board, the link leads to the leaderboard without them."""
    path = with_state(task_path(board), without="*") if board.left_out else task_path(board)
    return _LINK.format(path, Markup("<code>{}</code>").format(board.name) if by_key else board.label, "")


def to_model(board: Board, result: Result) -> str:
    """With its leak mark on that task."""
    return _LINK.format(model_path(result.model.name), result.model.label, mark(board, result))


def to_models(board: Board, results: Sequence[Result]) -> str:
    names = [to_model(board, result) for result in results]
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} others"]
    return listing(names)


def paragraph(sentences: Iterable[str]) -> Markup:
    return Markup(" ".join(sentences))
