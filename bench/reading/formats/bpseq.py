"""BPSEQ: position, base, partner."""

import re
from collections.abc import Iterator

from bench.errors import UserError
from bench.reading.file import Document
from bench.reading.formats.partners import NumberedRows, partner_record, runs
from bench.reading.record import Record, faulty, place

_MORE = r"(?:[ \t]+(?:-?\d*\.\d\S*|#.*))*"  # a probability or a remark; a further whole number might be a partner
_ROW = re.compile(rf"(\d{{1,9}})\s+(\S)\s+(-?\d{{1,9}}){_MORE}")
_FIRST_ROW = re.compile(rf"\n[ \t]*1[ \t]+[A-Za-z][ \t]+\d+{_MORE}[ \t]*$", re.MULTILINE)
_NAME = re.compile(r"(?:>|#\s*Name:|Filename:)\s*(\S+?)(?:\.bpseq)?(?:\s|$)", re.IGNORECASE)


def recognise(document: Document) -> bool:
    return bool(_FIRST_ROW.search("\n" + document.lines_to_judge))


def parse(document: Document) -> Iterator[Record]:
    found = runs(document.text, _ROW)
    if broken := [number for run in found for number in _broken_rows(run, after_rows=run is not found[0])]:
        record = faulty("", place(document.label, broken[0]), "expected a position, a base and a partner")
        if sum(run.rows[0][1] == 1 for run in found if run.rows) > 1:  # it could belong to either of two records
            raise UserError(record.fault)
        yield record
        return
    found = [run for run in found if run.rows]
    if not found:
        raise UserError(f"{document.label}: no BPSEQ lines (a position, a base and a partner)")
    hints = [_hint(run) for run in found]
    hints_are_ids = 1 < len(hints) == len(set(hints))
    for run, hint in zip(found, hints, strict=True):
        names = [stated[1] for _, line in run.heading if (stated := _NAME.match(line))]
        name = names[-1] if names else (hint if hints_are_ids else "")
        record = partner_record(name, run.rows, document.label, run.rows[0][0])
        record.aliases = (hint,)
        yield record


def _broken_rows(run: NumberedRows, *, after_rows: bool) -> Iterator[int]:
    for number, line in run.heading:
        fields = line.split()
        if fields[0].isdigit() and (after_rows or len(fields) <= 3):
            yield number


def _hint(run: NumberedRows) -> str:
    """The first word above a record's rows. It serves as an id if it differs for every record of the file."""
    words = run.heading[0][1].lstrip("#;>").split() if run.heading else []
    return words[0] if words else ""
