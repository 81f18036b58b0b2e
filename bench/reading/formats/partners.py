"""What CT and BPSEQ share: a record is a run of numbered rows, and whatever stands before it is its heading."""

import re
from dataclasses import dataclass, field

from bench.errors import UserError, located
from bench.reading.record import Record, candidate, place
from bench.reading.text import numbered_lines
from bench.structure.pairs import as_pairs
from bench.structure.residues import ungapped

BaseLine = tuple[int, int, str, int]  # line number, position, base, partner


@dataclass
class NumberedRows:
    heading: list[tuple[int, str]] = field(default_factory=list)  # numbered lines
    rows: list[BaseLine] = field(default_factory=list)


def runs(text: str, row: re.Pattern[str]) -> list[NumberedRows]:
    """`row` captures a position, a base and a partner. Lines after the last row make a run without rows."""
    found = [NumberedRows()]
    for number, line in numbered_lines(text):
        base = row.fullmatch(line)
        if found[-1].rows and (base is None or int(base[1]) == 1):
            found.append(NumberedRows())
        if base is None:
            found[-1].heading.append((number, line))
            continue
        if len(found) > 1 and not found[-1].rows and int(base[1]) == found[-2].rows[-1][1] + 1:
            found.pop()  # only a remark between two rows
        found[-1].rows.append((number, int(base[1]), base[2], int(base[3])))
    return found


def partner_record(name: str, lines: list[BaseLine], file: str, start: int) -> Record:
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
