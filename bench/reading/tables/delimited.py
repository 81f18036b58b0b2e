"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import Any

from bench.errors import UserError, located
from bench.reading.file import Document
from bench.reading.formats.cells import holds_sequence, holds_structure, text_of
from bench.reading.formats.lines import classify
from bench.reading.options import Field, ReadOptions
from bench.reading.record import place
from bench.reading.tables.table import USUAL_NAMES, Row, columns_for, distinct_names, plain, wanted_names

_DELIMITERS = ",\t;|"
_MOST_TITLE_LINES = 30
_RULE = re.compile(r":?-{3,}:?|```\w*")  # under a Markdown table's header, or around a block of code

csv.field_size_limit(2**31 - 1)  # the default refuses a long RNA's pair list


@dataclass(frozen=True)
class Layout:
    skipped: int  # lines above the table
    delimiter: str
    header: list[str] | None = None  # if it is not simply the table's first line


def _first_lines(text: str) -> list[str]:
    return text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]


def find_layout(text: str, options: ReadOptions, *needed: Field) -> Layout | None:
    by_names = (layout_by_names(text, options, field) for field in needed)
    return next(filter(None, by_names), None) or layout_by_cells(text, needed[0])


def layout_by_names(text: str, options: ReadOptions, needed: Field = "structure") -> Layout | None:
    """The line and delimiter under which most of the usual columns appear, the needed one among them."""
    best, most = None, 0
    for index, line in enumerate(_first_lines(text)):
        if not any(name in plain(line) for name in wanted_names(needed, options)):  # a row may be very long
            continue
        for delimiter in _DELIMITERS:
            cells = [cell.strip(' "') for cell in line.split(delimiter)]
            known = sum(bool(columns_for(field, cells, options)) for field in USUAL_NAMES)
            if known > most and columns_for(needed, cells, options):
                best, most = Layout(index, delimiter), known
    return best


def layout_by_cells(text: str, needed: Field = "structure") -> Layout | None:
    """The first line with the needed cell, if the next are like it. The line above is its header if it is as wide."""
    holds = holds_structure if needed == "structure" else holds_sequence
    lines = [(index, line.strip(" ")) for index, line in enumerate(_first_lines(text)) if line.strip()]
    for delimiter in _DELIMITERS + " ":
        rows = [list(map(text_of, next(_reader([line], delimiter)))) for _, line in lines]
        start = next((at for at, row in enumerate(rows) if len(row) > 1 and any(map(holds, row))), None)
        if start is None:
            continue
        first = rows[start]
        if needed == "structure" and not _is_table_row(first, [line for _, line in lines[:start]]):
            continue
        if needed != "structure" and any(map(holds, chain(*rows[:start]))):  # a list, in which one line has a remark
            continue
        if any(len(row) != len(first) for row in rows[start : start + 3]):
            continue
        above = [at for at in range(start) if any(cell and not _RULE.fullmatch(cell) for cell in rows[at])]
        header = rows[above[-1]] if above else []
        if len(header) == len(first) - 1 and delimiter in " \t" and len(header) > 1:  # none over the index
            header = ["", *header]
        if len(header) != len(first) or not any(header[1:]):  # a spreadsheet pads a title with empty cells
            return Layout(lines[start][0], delimiter, [str(number) for number in range(1, len(first) + 1)])
        return Layout(lines[above[-1]][0] + 1, delimiter, header)
    return None


def _is_table_row(cells: list[str], above: list[str]) -> bool:
    """False for a line of a dot-bracket file, on which a structure has a label before it or an energy after it."""
    if any(holds_structure(word) and "((" in word for line in above for word in line.split()):  # never a mere title
        return False
    if any(map(holds_sequence, cells)):
        return not cells[0].startswith(">")
    is_bracket_file = any(classify(0, line.strip()).kind in ("title", "sequence") for line in above)
    return not (is_bracket_file or holds_structure(cells[0]) or cells[0].endswith(":"))


def has_header(document: Document) -> bool:
    """Below a sequence and its structure, a table is only more of a program's output."""
    text = document.lines_to_judge
    is_named_otherwise = document.file.named_format not in (None, "csv", "json")
    if is_named_otherwise or not (layout := layout_by_names(text, document.options)):
        return False
    *above, header = _first_lines(text)[: layout.skipped + 1]
    kinds = {classify(0, line.strip()).kind for line in above if line.strip()}
    return layout.delimiter in header and not kinds >= {"sequence", "structure"}


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == " ":
        lines = (line.strip() for line in lines)
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def rows(document: Document, *needed: Field) -> Iterator[Row]:
    """Of the table whose header names one of these columns, or else whose cells look like the first."""
    text = document.text
    likeliest = max(_DELIMITERS, key=text.lstrip().partition("\n")[0].count)
    return rows_in(io.StringIO(text), find_layout(text, document.options, *needed) or Layout(0, likeliest), document)


def rows_in(lines: Iterable[str], layout: Layout, document: Document) -> Iterator[Row]:
    numbered = _numbered_cells(islice(lines, layout.skipped, None), layout, document.label)
    written = layout.header or next(numbered, ("", []))[1]
    with located(document.label):
        header = distinct_names(written, document.options)
    for where, cells in numbered:
        if cells == written or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        is_too_wide = any(cells[len(header) :])
        fault = f"{len(cells)} cells under {len(header)} columns; is a pair list unquoted?" if is_too_wide else ""
        yield Row(where, dict(zip(header, chain(cells, repeat("")), strict=False)), fault)


def _numbered_cells(lines: Iterable[str], layout: Layout, file: str) -> Iterator[tuple[str, list[str]]]:
    reader = _reader(lines, layout.delimiter)
    end = layout.skipped
    try:
        for cells in reader:
            start, end = end + 1, layout.skipped + reader.line_num
            if end > start and _swallows_rows(cells, layout.delimiter):
                raise UserError(
                    f"{place(file, start)}: a quotation mark opens here and swallows the rows below; close it"
                )
            cells = [cell.strip() for cell in cells]
            if any(cell and not _RULE.fullmatch(cell) for cell in cells):
                yield place(file, end), cells
    except csv.Error as error:
        raise UserError(f"{place(file, layout.skipped + reader.line_num)}: {error}") from None


def _swallows_rows(cells: list[str], delimiter: str) -> bool:
    inner = (line.split(delimiter) for cell in cells for line in cell.split("\n")[1:])
    return any(len(row) > 1 and any(holds_sequence(cell) or holds_structure(cell) for cell in row) for row in inner)
