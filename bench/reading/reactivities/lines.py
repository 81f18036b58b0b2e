"""Numbers with no header, as a table whose columns are named by what they hold.

A line for each base has a value, and may have a position, a base and an id: RNAstructure's .shape, ShapeMapper's .map
and bedGraph. A list for each RNA follows its id, on the same line as in icSHAPE's files, or below it as in FASTA.
"""

import re
from collections.abc import Iterable
from typing import Any

from bench.errors import UserError
from bench.reading.file import Document
from bench.reading.formats.cells import holds_sequence
from bench.reading.options import REACTIVITIES
from bench.reading.reactivities.profile import is_number
from bench.reading.reactivities.tables import CHOOSE, is_base
from bench.reading.record import place
from bench.reading.tables.table import Row
from bench.reading.text import first_word, numbered_lines

Line = tuple[int, list[str]]  # its number and its fields

_MOST_FIELDS_OF_A_BASE = 5
_MOST_TITLE_LINES = 5


def is_named_so(document: Document) -> bool:
    return document.file.named_format == REACTIVITIES


def recognise(document: Document) -> bool:
    """Whole numbers alone might be pairs, so some value must have a fraction. A line of names makes it a table."""
    lines = _lines(document.opening) if document.is_text and re.search(r"\d\.\d", document.opening) else []
    if _are_lists(lines):
        return True
    titles, body = _titles_and_body(lines)
    is_header = titles and re.search(r"[,;\t]", document.opening.split("\n")[titles[-1][0] - 1])
    return bool(body) and not is_header and len({_kinds(fields) for _, fields in body}) == 1


def can_only_be_profiles(document: Document) -> bool:
    """Without being told so. Three numbers to a line are more often pairs with a score."""
    return recognise(document) and not re.fullmatch("n{3,5}", _kinds(_lines(document.opening)[-1][1]))


def rows(document: Document) -> Iterable[Row]:
    lines = _lines(document.text)
    return _of_lists(lines, document) if _are_lists(lines) else _of_bases(_titles_and_body(lines)[1], document)


def _lines(text: str) -> list[Line]:
    """Less comments. A comma parts fields, unless the text has no decimal point and it may stand for that."""
    parting = re.compile(r"\s*[,;]\s*|\s+" if re.search(r"\d\.\d", text) else r"\s*;\s*|\s+")
    kept = ((number, line) for number, line in numbered_lines(text) if line[0] not in "#;")
    return [(number, [line] if line[0] == ">" else parting.split(line)) for number, line in kept]


def _kinds(fields: list[str]) -> str:
    """A letter for each field: n for a number, b for a base and t for other text. Of three or more, an id is first."""
    kinds = "".join("n" if is_number(field) else "b" if is_base(field) else "t" for field in fields)
    return "t" + kinds[1:] if kinds[0] == "b" and len(kinds) > 2 else kinds


def _are_lists(lines: list[Line]) -> bool:
    """Each line is an id, a sequence, or many numbers after those. A first that ends in 1, 2, 3... is a header."""
    longest = 0
    for _, fields in lines:
        if not re.fullmatch(rf"[tb]|t{{1,2}}n{{{_MOST_FIELDS_OF_A_BASE},}}|n+", _kinds(fields)):
            return False
        longest = max(longest, len(fields))
    counts = re.search(r" 1 2 3 4 5\b", " ".join(lines[0][1])) if lines else None
    return longest > _MOST_FIELDS_OF_A_BASE and not is_number(lines[0][1][0]) and not counts


def _of_lists(lines: list[Line], document: Document) -> list[Row]:
    found: list[Row] = []
    cells: dict[str, Any] = {}
    for number, fields in lines:
        for word in (field for field in fields if not is_number(field)):
            if cells and not cells["values"] and word[0] != ">" and holds_sequence(word):
                cells["sequence"] += word
            else:
                cells = {"id": first_word(word.lstrip(">")), "sequence": "", "values": ""}
                found.append(Row(place(document.label, number), cells))
        numbers = list(filter(is_number, fields))
        if len(numbers) < len(fields) and numbers[:1] in ([str(len(numbers) - 1)], [str(len(numbers) - 2)]):
            numbers = numbers[-int(numbers[0]) :]  # after the RNA's length, and its abundance if that is given
        cells["values"] = ";".join(filter(None, [cells["values"], *(value or "nan" for value in numbers)]))
    return found


def _titles_and_body(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The body starts at the first line that is like the last, or that starts with a number."""
    last = _kinds(lines[-1][1]) if lines else ""
    for start, (_, fields) in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        kinds = _kinds(fields)
        if (kinds == last or kinds[0] == "n") and "n" in kinds and len(kinds) <= _MOST_FIELDS_OF_A_BASE:
            return lines[:start], lines[start:]
    return lines, []


def _of_bases(lines: list[Line], document: Document) -> list[Row]:
    kinds = _kinds(lines[0][1]) if lines else ""
    for number, fields in lines:
        if _kinds(fields) != kinds:
            raise UserError(
                f"{place(document.label, number)}: expected a line like the first, {' '.join(lines[0][1])[:40]!r}"
            )
    if not lines or kinds.count("t") > 1 or kinds.count("b") > 1:
        raise UserError(f"{document.label}: expected lines with a value, and at most an id, a position and a base")
    columns = list(zip(*(fields for _, fields in lines), strict=True))
    header = [{"t": "id", "b": "base"}.get(kind, str(number)) for number, kind in enumerate(kinds, 1)]
    numeric = [at for at, kind in enumerate(kinds) if kind == "n"]
    whole = [at for at in numeric[:-1] if all(map(str.isdecimal, columns[at]))]
    if len(whole) > 1 and all(int(a) + 1 == int(b) for a, b in zip(columns[whole[0]], columns[whole[1]], strict=True)):
        header[whole.pop(0)] = "position before"  # bedGraph's start counts from 0, and its end from 1
    if whole:
        header[whole[0]] = "position"
    if kinds == "nnnb" and whole[:1] == [0]:  # a .map
        header[2] = "error"
    if len(left := [name for name in header if name.isdecimal()]) > 1 and "reactivity" not in document.options.columns:
        raise UserError(f"{document.label}: fields {' and '.join(left)} could each be the value; choose with {CHOOSE}")
    named = {} if "id" in header else {"id": document.file.path.stem}
    return [Row(document.label, named | dict(zip(header, fields, strict=True))) for _, fields in lines]
