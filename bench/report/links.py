"""Where each page and file of the site lives, relative to its root, and what a model is called in plain text."""

from urllib.parse import urlencode

from bench.analysis.board import Board
from bench.hashing import slug as slug  # templates call it as links.slug
from bench.results.schema import ModelInfo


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
