"""JSON Lines, and JSON in any layout that holds a table."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from bench.errors import UserError, located
from bench.reading.file import Document, Unsuitable
from bench.reading.formats.cells import (
    has_a_stem,
    holds_numbers,
    holds_sequence,
    holds_structure,
    is_pair_list,
    text_of,
)
from bench.reading.options import ReadOptions
from bench.reading.record import place
from bench.reading.repeats import once_each
from bench.reading.tables.table import KEY, USUAL_NAMES, Row, columns_for, distinct_names, suggests_structure

_START = re.compile(r'\s*(?:(?:\[\s*)?\{\s*"|\[\s*\[\s*")')
_MOST_COLUMNS = 100
_SPACE = re.compile(r"\s*")


def recognise(document: Document) -> bool:
    file, opening = document.file, document.opening if document.is_text else ""
    is_list = file.extension == ".json" and opening.lstrip().startswith("[")
    # In a folder, a .json file is more often settings or a log.
    is_named_so = file.extension == ".jsonl" or (file.extension == ".json" and not file.contained)
    return is_list or (is_named_so and '":' in opening) or bool(_START.match(opening))


def rows(document: Document) -> Iterator[Row]:
    for line, value in _values(document.text, document.label):
        start = place(document.label, line)
        with located(start):
            found = _rows(value, document.options)
        for number, cells in enumerate(found, 1):
            where = start if cells is value else f"{start if line > 1 else document.label}, row {number}"
            if not isinstance(cells, dict):
                raise Unsuitable(f"{where}: expected a JSON object")
            yield Row(where, cells)


def _values(text: str, file: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    decoder = json.JSONDecoder(parse_float=str, object_pairs_hook=once_each)  # an id such as 1.10 stays as written
    position, line = 0, 1
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        line += space.group().count("\n")
        try:
            with located(place(file, line)):
                value, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise UserError(f"{place(file, line)}: not valid JSON ({cause})") from None
        yield line, value
        line += text.count("\n", space.end(), position)


def _rows(value: Any, options: ReadOptions) -> list[Any]:
    if isinstance(value, list):
        if value and isinstance(value[0], list) and is_pair_list(text_of(value)):  # one RNA's pairs
            return [{"pairs": value}]
        items = ([item] if isinstance(item, str) else item for item in value)
        return [{str(at): cell for at, cell in enumerate(one, 1)} if isinstance(one, list) else one for one in items]
    if not isinstance(value, dict) or not value:
        return [value]
    if isinstance(value.get("columns"), list) and _are_all(list, value.get("data")):  # a data frame, split
        index = value.get("index") if isinstance(value.get("index"), list) else None
        header = distinct_names(list(map(str, value["columns"])), options)
        found = [dict(zip(header, cells, strict=False)) for cells in value["data"]]
        return [{"": label, **row} for label, row in zip(index, found, strict=False)] if index else found
    return _rows_of_object(value, options)


def _rows_of_object(value: dict[str, Any], options: ReadOptions) -> list[Any]:
    """Its keys are the names of columns, or ids or sequences, or else it only wraps the table."""
    cells = list(value.values())
    if _are_all(dict, cells) and all(_names_columns(cell, options) for cell in cells):
        return [{KEY: key, **row} for key, row in value.items()]
    if _names_columns(value, options) and _are_columns(cells):
        return _transposed(value)
    if columns_for("structure", list(value), options):
        return [value]
    if not _has_usual_key(value, options):
        filled = list(filter(None, map(text_of, cells)))
        for column, holds in (("structure", holds_structure), ("sequence", holds_sequence), ("values", holds_numbers)):
            if 2 * sum(map(holds, filled)) > len(filled):
                return [{KEY: key, column: cell} for key, cell in value.items()]
    tables = [cell for cell in cells if _are_all(dict, cell)] or [cell for cell in cells if isinstance(cell, dict)]
    is_wrapper = len(tables) == 1 and not columns_for("sequence", list(value), options)
    if is_wrapper and len(holders := [key for key, cell in value.items() if has_a_stem(cell)]) > 1:
        raise Unsuitable(f"it holds structures under both {holders[0]!r} and {holders[1]!r}; keep only one of them")
    return _rows(tables[0], options) if is_wrapper else [value]


def _are_all(kind: type, items: Any) -> bool:
    return isinstance(items, list) and bool(items) and all(isinstance(item, kind) for item in items)


def _has_usual_key(row: dict[str, Any], options: ReadOptions) -> bool:
    return any(columns_for(field, list(row), options) for field in USUAL_NAMES)


def _names_columns(row: dict[str, Any], options: ReadOptions) -> bool:
    first_keys = dict.fromkeys(islice(row, _MOST_COLUMNS))
    return _has_usual_key(first_keys, options) or any(map(suggests_structure, first_keys))


def _are_columns(cells: list[Any]) -> bool:
    """Whether each value is a whole column, as a data frame writes by default. A list of letters is one cell."""
    if _are_all(dict, cells):
        return all(column.keys() == cells[0].keys() for column in cells)
    if not _are_all(list, cells) or len(set(map(len, cells))) > 1:
        return False
    return any(isinstance(cell, str) and len(cell) > 1 for column in cells for cell in column[:1])


def _transposed(columns: dict[str, Any]) -> list[dict[str, Any]]:
    first = next(iter(columns.values()))
    labels = list(first) if isinstance(first, dict) else range(len(first))
    return [{"": label, **{name: column[label] for name, column in columns.items()}} for label in labels]
