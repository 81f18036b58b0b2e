"""BPSEQ: position, base, partner."""

import re
from collections.abc import Iterator

from bench.errors import UserError
from bench.structure.formats.partners import BaseLine, partner_record
from bench.structure.record import Record, place
from bench.structure.text import numbered_lines

_BASE_LINE = re.compile(r"(\d{1,9})\s+(\S)\s+(-?\d{1,9})")
_FIRST_LINE = re.compile(r"^[ \t]*1[ \t]+[A-Za-z][ \t]+\d+[ \t]*$", re.MULTILINE)
_NAME = re.compile(r"(?:>|#\s*Name:|Filename:)\s*(\S+?)(?:\.bpseq)?(?:\s|$)", re.IGNORECASE)


def recognise(text: str) -> bool:
    return bool(_FIRST_LINE.search(text))


def parse(text: str, file: str) -> Iterator[Record]:
    entries: list[tuple[str, list[BaseLine]]] = []
    name = ""
    for number, line in numbered_lines(text):
        if base := _BASE_LINE.fullmatch(line):
            if not entries or int(base[1]) == 1:
                entries.append((name, []))
                name = ""
            entries[-1][1].append((number, int(base[1]), base[2], int(base[3])))
        elif header := _NAME.match(line):
            name = header[1]
        elif line.split()[0].isdigit() and (entries or len(line.split()) <= 3):
            raise UserError(f"{place(file, number)}: expected a position, a base and a partner")
    if not entries:
        raise UserError(f"{file}: no BPSEQ lines (a position, a base and a partner)")
    for name, bases in entries:
        yield partner_record(name, bases, file, bases[0][0])
