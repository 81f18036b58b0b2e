"""Structures in rows of positions: CT, BPSEQ, and one RNA's pairs as `i j`.

In CT and BPSEQ a record is a run of numbered rows, and whatever stands before it is its heading.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from bench.errors import UserError, located
from bench.reading.file import Document
from bench.reading.formats.cells import listed_record
from bench.reading.formats.lines import Title, as_alternatives
from bench.reading.record import Record, candidate, faulty, place
from bench.reading.text import first_word, numbered_lines
from bench.structure.pairs import as_pairs, check_length
from bench.structure.residues import ungapped

# Position, base, the two neighbours, partner, and then the author's numbering or anything else.
_AFTER_BASE = r"[ \t]+-?\d+[ \t]+-?\d+[ \t]+(-?\d{1,9})(?:[ \t].*)?"
_CT_ROW = re.compile(rf"(\d{{1,9}})[ \t]+([^\s\d]){_AFTER_BASE}")
_CT_MARK = re.compile(rf"\n[ \t]*\d{{1,9}}[ \t]+[A-Za-z]{_AFTER_BASE}$", re.MULTILINE)
_COUNTED_TITLE = re.compile(r"(\d{1,9})(?:\s+(.*))?")
_STATED_LENGTH = re.compile(r"length\s*[:=]\s*(\d{1,9})\b", re.IGNORECASE)
_STATED_NAME = re.compile(r"\bname\s*[:=]\s*(.+)", re.IGNORECASE)

_MORE = r"(?:[ \t]+(?:-?\d*\.\d\S*|#.*))*"  # a probability or a remark; a further whole number might be a partner
_BPSEQ_ROW = re.compile(rf"(\d{{1,9}})\s+(\S)\s+(-?\d{{1,9}}){_MORE}")
_BPSEQ_MARK = re.compile(rf"\n[ \t]*1[ \t]+[A-Za-z][ \t]+\d+{_MORE}[ \t]*$", re.MULTILINE)
_BPSEQ_NAME = re.compile(r"(?:>|#\s*Name:|Filename:)\s*(\S+?)(?:\.bpseq)?(?:\s|$)", re.IGNORECASE)

_PAIR_ROW = re.compile(r'"?(\d{1,9})"?[\s,;]+"?(-?\d{1,9})"?[\s,;]*')

BaseLine = tuple[int, int, str, int]  # line number, position, base, partner


@dataclass
class _Run:
    heading: list[tuple[int, str]] = field(default_factory=list)  # numbered lines
    rows: list[BaseLine] = field(default_factory=list)


def is_ct(document: Document) -> bool:
    return bool(_CT_MARK.search("\n" + document.lines_to_judge))


def is_bpseq(document: Document) -> bool:
    return bool(_BPSEQ_MARK.search("\n" + document.lines_to_judge))


def parse_ct(document: Document) -> Iterator[Record]:
    return as_alternatives(filter(None, (_ct_record(run, document.label) for run in _runs(document.text, _CT_ROW))))


def _ct_record(run: _Run, file: str) -> Record | None:
    start, length, written = _ct_title(run)
    if length is None and not run.rows:
        return None
    title = Title.of(written.lstrip(">"))
    record = _record(title.text.lstrip(">"), run.rows, file, start)
    record.title, record.energy = record.id, title.energy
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


def _ct_title(run: _Run) -> tuple[int, int | None, str]:
    """The title's line number, the number of bases that it states, and its text. Most start with that number."""
    heading = [(number, line) for number, line in run.heading if line[0] not in "#;"]
    for number, line in reversed(heading):
        if (counted := _COUNTED_TITLE.fullmatch(line)) and int(counted[1]):
            return number, int(counted[1]), counted[2] or ""
    if not heading or not run.rows:
        return run.rows[0][0] if run.rows else 0, None, ""
    number, line = heading[-1]
    length, name = _STATED_LENGTH.search(line), _STATED_NAME.search(line)
    return number, int(length[1]) if length else None, name[1] if name else line


def parse_bpseq(document: Document) -> Iterator[Record]:
    runs = _runs(document.text, _BPSEQ_ROW)
    found = [run for run in runs if run.rows]
    for run in runs:
        for number, line in run.heading:
            if line.split()[0].isdigit() and (run is not runs[0] or len(line.split()) <= 3):  # a broken row
                record = faulty("", place(document.label, number), "expected a position, a base and a partner")
                if sum(one.rows[0][1] == 1 for one in found) > 1:  # it could belong to either of two records
                    raise UserError(record.fault)
                yield record
                return
    if not found:
        raise UserError(f"{document.label}: no BPSEQ lines (a position, a base and a partner)")
    # The first word above a record's rows serves as an id if it differs for every record of the file.
    hints = [first_word(run.heading[0][1].lstrip("#;>")) if run.heading else "" for run in found]
    hints_are_ids = 1 < len(hints) == len(set(hints))
    for run, hint in zip(found, hints, strict=True):
        names = [stated[1] for _, line in run.heading if (stated := _BPSEQ_NAME.match(line))]
        name = names[-1] if names else (hint if hints_are_ids else "")
        yield replace(_record(name, run.rows, document.label, run.rows[0][0]), aliases=(hint,))


def _runs(text: str, row: re.Pattern[str]) -> list[_Run]:
    """`row` captures a position, a base and a partner. Lines after the last row make a run without rows."""
    found = [_Run()]
    for number, line in numbered_lines(text):
        base = row.fullmatch(line)
        if found[-1].rows and (base is None or int(base[1]) == 1):
            found.append(_Run())
        if base is None:
            found[-1].heading.append((number, line))
            continue
        if len(found) > 1 and not found[-1].rows and int(base[1]) == found[-2].rows[-1][1] + 1:
            found.pop()  # only a remark between two rows
        found[-1].rows.append((number, int(base[1]), base[2], int(base[3])))
    return found


def _record(name: str, lines: list[BaseLine], file: str, start: int) -> Record:
    """A pair counts if either of its bases lists it: that is how a base gets several partners."""
    record = candidate(_paired, name, "".join(base for _, _, base, _ in lines), lines, place(file, start, name), file)
    record.line = start
    return record


def _paired(name: str, bases: str, lines: list[BaseLine], where: str, file: str) -> Record:
    for expected, (number, position, _, partner) in enumerate(lines, 1):
        if position != expected:
            raise UserError(f"{place(file, number)}: expected base {expected} but found base {position}")
        if not 0 <= partner <= len(lines):
            raise UserError(f"{place(file, number)}: partner {partner} is out of range 0 to {len(lines)}")
        if partner == position:
            raise UserError(f"{place(file, number)}: base {position} is paired with itself")
    with located(where):
        pairs = as_pairs([(position, partner) for _, position, _, partner in lines if partner], len(lines), base=1)
        sequence, pairs = ungapped(bases, pairs)
    return Record(name, sequence, pairs, len(sequence), where, bool(name))


def are_pairs(document: Document) -> bool:
    if not document.opening.strip():  # an RNA without any pairs
        return document.file.named_format == "pairs"
    lines = _pair_lines(document.opening) if document.is_text else []
    return bool(lines) and all(_PAIR_ROW.fullmatch(line) for _, line in lines)


def parse_pairs(document: Document) -> Iterator[Record]:
    """Two numbers to a line are a pair, or else each base's position and its partner."""
    rows = []
    for number, line in _pair_lines(document.text):
        if not (row := _PAIR_ROW.fullmatch(line)):
            raise UserError(f"{place(document.label, number)}: expected the two positions of a pair")
        rows.append([int(row[1]), int(row[2])])
    positions, partners = ([row[column] for row in rows] for column in (0, 1))
    is_every_base = positions == list(range(1, len(rows) + 1)) and 0 in partners
    yield candidate(listed_record, "", "", str(partners if is_every_base else rows), document.label, document.options)


def _pair_lines(text: str) -> list[tuple[int, str]]:
    """Less comments, and a header such as `i j`."""
    lines = [(number, line) for number, line in numbered_lines(text) if line[0] not in "#%" and line.strip(",;")]
    return lines[1:] if lines and re.fullmatch(r'"?[A-Za-z]\w*"?[\s,;]+"?[A-Za-z]\w*"?', lines[0][1]) else lines
