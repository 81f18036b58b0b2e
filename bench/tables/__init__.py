"""One table model, and the formats in which it is saved or printed. Importing this package loads no pandas."""

from collections.abc import Callable
from typing import NamedTuple

from bench.tables.latex import as_latex
from bench.tables.plain import as_csv, as_json, as_markdown
from bench.tables.table import Column as Column
from bench.tables.table import Rendering
from bench.tables.table import Table as Table


class Format(NamedTuple):
    title: str
    extension: str
    write: Callable[[Table], Rendering]


FORMATS = {
    "csv": Format("CSV", "csv", as_csv),
    "json": Format("JSON", "json", as_json),
    "markdown": Format("Markdown", "md", as_markdown),
    "latex": Format("LaTeX", "tex", as_latex),
}


def render(table: Table, format: str) -> str:
    return str(FORMATS[format].write(table))
