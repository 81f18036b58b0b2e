"""One RNA's pairs, one to a line: `i j`. Or each base's position and its partner."""

import re
from collections.abc import Iterator

from bench.errors import UserError
from bench.reading.file import Document
from bench.reading.formats.tabular.cells import listed_record
from bench.reading.record import Record, candidate, place
from bench.reading.text import numbered_lines

EXTENSIONS = (".pairs", ".bps")
_ROW = re.compile(r'"?(\d{1,9})"?[\s,;]+"?(-?\d{1,9})"?[\s,;]*')


def recognise(document: Document) -> bool:
    if not document.opening.strip():  # an RNA without any pairs
        return document.file.extension in EXTENSIONS
    lines = _lines(document.opening) if document.is_text else []
    return bool(lines) and all(_ROW.fullmatch(line) for _, line in lines)


def parse(document: Document) -> Iterator[Record]:
    rows = []
    for number, line in _lines(document.text):
        if not (row := _ROW.fullmatch(line)):
            raise UserError(f"{place(document.label, number)}: expected the two positions of a pair")
        rows.append([int(row[1]), int(row[2])])
    positions, partners = ([row[column] for row in rows] for column in (0, 1))
    is_every_base = positions == list(range(1, len(rows) + 1)) and 0 in partners
    yield candidate(listed_record, "", "", str(partners if is_every_base else rows), document.label, document.options)


def _lines(text: str) -> list[tuple[int, str]]:
    """Less comments, and a header such as `i j`."""
    lines = [(number, line) for number, line in numbered_lines(text) if line[0] not in "#%" and line.strip(",;")]
    return lines[1:] if lines and re.fullmatch(r'"?[A-Za-z]\w*"?[\s,;]+"?[A-Za-z]\w*"?', lines[0][1]) else lines
