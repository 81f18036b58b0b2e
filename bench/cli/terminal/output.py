"""Printing. Names and ids come from users, so nothing is read as markup."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from typer import echo

if TYPE_CHECKING:
    from rich.console import Console

    from bench.tables import Table


def console(*, errors: bool = False) -> "Console":
    from rich.console import Console

    width = None if (sys.stderr if errors else sys.stdout).isatty() else 10_000  # a log gets whole lines
    return Console(stderr=errors, markup=False, highlight=False, emoji=False, width=width)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, errors: bool = False) -> None:
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    with (out := console(errors=errors)).capture() as padded:
        out.print(table)
    echo(re.sub(" +\n", "\n", padded.get()), nl=False, err=errors)


def show(table: "Table") -> None:
    """Print a described table, and beneath it what its marks and tests mean."""
    from bench.tables.plain import as_grid

    print_table(*as_grid(table))
    if sentences := table.explanation("*", "="):
        console().print(" ".join(sentences))


def say(note: str) -> None:
    """Progress, which stays out of what is piped."""
    echo(note, err=True)
