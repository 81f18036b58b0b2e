"""Connectivity tables."""

import re
from collections.abc import Iterator

from bench.errors import located
from bench.reading.file import Document
from bench.reading.formats.dot_bracket.titles import Title, as_alternatives
from bench.reading.formats.partners import NumberedRows, partner_record, runs
from bench.reading.record import Record, place
from bench.structure.pairs import check_length

# Position, base, the two neighbours, partner, and then the author's numbering or anything else.
_AFTER_BASE = r"[ \t]+-?\d+[ \t]+-?\d+[ \t]+(-?\d{1,9})(?:[ \t].*)?"
_ROW = re.compile(rf"(\d{{1,9}})[ \t]+([^\s\d]){_AFTER_BASE}")
_ANY_ROW = re.compile(rf"\n[ \t]*\d{{1,9}}[ \t]+[A-Za-z]{_AFTER_BASE}$", re.MULTILINE)
_COUNTED_TITLE = re.compile(r"(\d{1,9})(?:\s+(.*))?")
_STATED_LENGTH = re.compile(r"length\s*[:=]\s*(\d{1,9})\b", re.IGNORECASE)
_STATED_NAME = re.compile(r"\bname\s*[:=]\s*(.+)", re.IGNORECASE)


def recognise(document: Document) -> bool:
    return bool(_ANY_ROW.search("\n" + document.lines_to_judge))


def parse(document: Document) -> Iterator[Record]:
    return as_alternatives(filter(None, (_record(run, document.label) for run in runs(document.text, _ROW))))


def _record(run: NumberedRows, file: str) -> Record | None:
    start, length, title = _title(run)
    if length is None and not run.rows:
        return None
    record = partner_record(title.text, run.rows, file, start)
    record.title, record.energy = title.text, title.energy
    if length is not None:
        with located(record.where):
            check_length(length)
        if len(run.rows) < length:
            record.fault = f"{record.where}: the title says {length} bases but {len(run.rows)} follow"
        if len(run.rows) > length:
            record.fault = f"{place(file, run.rows[length][0])}: expected a CT title after the {length} bases"
    elif run.rows[0][1] != 1:
        record.fault = f"{place(file, start)}: expected a CT title, or the CT line of base 1"
    return record


def _title(run: NumberedRows) -> tuple[int, int | None, Title]:
    """The title's line number, the number of bases that it states, and its text. Most start with that number."""
    heading = [(number, line) for number, line in run.heading if line[0] not in "#;"]
    for number, line in reversed(heading):
        if (counted := _COUNTED_TITLE.fullmatch(line)) and int(counted[1]):
            return number, int(counted[1]), _text(counted[2] or "")
    if not heading or not run.rows:
        return run.rows[0][0] if run.rows else 0, None, Title()
    number, line = heading[-1]
    length, name = _STATED_LENGTH.search(line), _STATED_NAME.search(line)
    return number, int(length[1]) if length else None, _text(name[1] if name else line)


def _text(line: str) -> Title:
    title = Title.of(line.lstrip(">"))
    return Title(title.text.lstrip(">"), title.energy)
