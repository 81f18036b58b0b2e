"""A table as plain text: CSV and JSON for programs, Markdown, and a grid for the terminal."""

import csv
import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from types import SimpleNamespace

from pydantic_core import to_json

from bench.tables.table import Cell, Column, Part, Rendering, Table

_MARKUP = re.compile(r"[\\`*_|<>~$&]|\](?=[(\[])")
_EMPHASIS = {"best": "**", "tied": "*"}
_TERMINAL_MARKS = {"best": " *", "tied": " ="}
_QUOTED = {str, bool}
# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT_TO_A_SPREADSHEET = re.compile(r"\s*[=+@-]|[\t\r]|[\d\s.,/:eE%+-]*\d%?$")


def _guarded(row: Iterable[object]) -> list[object]:
    """A truth value becomes text, so that it is quoted, and whatever is not quoted is a number."""
    return [_as_text(value) if type(value) in _QUOTED else value for value in row]


@lru_cache(maxsize=4096)
def _as_text(value: object) -> str:
    return f"'{value}" if _NOT_TEXT_TO_A_SPREADSHEET.match(str(value)) else str(value)


def as_csv(table: Table) -> Rendering:
    keys = table.data_keys
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
    writer.writerow(_guarded(keys))
    writer.writerows(_guarded(map(row.get, keys)) for row in table.records)
    return Rendering([lines[1:]], [Part(lines[0], 0, len(table.records))])


def as_json(table: Table) -> Rendering:
    keys = table.data_keys
    lines = [to_json({key: row[key] for key in keys}, ensure_ascii=True).decode() for row in table.records]
    return Rendering([lines], [Part("[\n", 0, len(lines), "\n]\n")], separator=",\n")


def _heading(column: Column) -> str:
    return f"{column.heading} ({column.subheading})" if column.subheading else column.heading


def _small_print(cell: Cell) -> str:
    """What follows a cell's text, with a space before it."""
    asides = "; ".join([cell.tag, *cell.details] if cell.tag else cell.details)
    return (cell.mark and f" {cell.mark}") + (cell.interval and f" {cell.interval}") + (asides and f" ({asides})")


@lru_cache(maxsize=4096)  # a table of scores repeats the same few hundred texts
def _escaped(text: str) -> str:
    if not _MARKUP.search(text) and text.isprintable() and "  " not in text:  # as most cells are
        return text
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", text))


def _markdown_cell(cell: Cell) -> str:
    emphasis = _EMPHASIS.get(cell.standing, "")
    return emphasis + _escaped(cell.text) + emphasis + _escaped(_small_print(cell))


def as_markdown(table: Table) -> Rendering:
    headings = [_escaped(_heading(column)) for column in table.columns]
    rows = [[_markdown_cell(cell) for cell in row] for row in table.cells]
    blank = [""] * (len(headings) - 1)
    titles = {group.title: [f"**{_escaped(group.title)}**", *blank] for group in table.groups if group.title}
    widths = [max(3, *map(len, texts)) for texts in zip(headings, *rows, *titles.values(), strict=True)]

    def line(texts: Sequence[str]) -> str:
        return "| " + " | ".join(text.ljust(width) for text, width in zip(texts, widths, strict=True)) + " |\n"

    rules = [":" + "-" * (width - 1) for width in widths]
    parts = [Part(line(headings) + line(rules), 0, 0)]
    for group in table.groups:
        parts.append(Part(line(titles[group.title]) if group.title else "", group.rows[0], group.rows[-1] + 1))
    caption = " ".join([f"{table.caption}.", *table.explanation("Bold", "Italic")])
    parts.append(Part(f"\n{_escaped(caption)}\n", 0, 0))
    return Rendering([[line(row) for row in rows]], parts)


def as_grid(table: Table) -> tuple[list[str], list[list[str]]]:
    """Headings and rows for a terminal. A model goes by its key there, since that is what commands take."""

    def text(column: Column, cell: Cell) -> str:
        shown = cell.value if column.kind == "model" else cell.text
        return shown + _TERMINAL_MARKS.get(cell.standing, "") + _small_print(cell)

    return list(map(_heading, table.columns)), [list(map(text, table.columns, row)) for row in table.cells]
