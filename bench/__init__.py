"""A benchmark for RNA secondary structure prediction. docs/reference/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bench.api import build_site, compare, evaluate, load_results, table
    from bench.api.diagrams import arc_diagram
    from bench.api.folding import fold
    from bench.api.scoring import score
    from bench.api.tasks import load_task
    from bench.errors import UserError
    from bench.reading.reader import read
    from bench.structure import Prediction, Rna

__all__ = [
    "Prediction",
    "Rna",
    "UserError",
    "arc_diagram",
    "build_site",
    "compare",
    "evaluate",
    "fold",
    "load_results",
    "load_task",
    "read",
    "score",
    "table",
]

# Where each name lives, if not in bench.api.
_MODULES = {
    "Prediction": "structure",
    "Rna": "structure",
    "UserError": "errors",
    "arc_diagram": "api.diagrams",
    "fold": "api.folding",
    "load_task": "api.tasks",
    "read": "reading.reader",
    "score": "api.scoring",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that a command loads only what it needs."""
    if name in __all__:
        return getattr(import_module(f"bench.{_MODULES.get(name, 'api')}"), name)
    raise AttributeError(f"module 'bench' has no attribute {name!r}")
