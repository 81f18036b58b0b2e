"""Dot-bracket files: FASTA-like records, bpRNA's .dbn, and what RNAfold prints."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bench.errors import UserError
from bench.structure.record import NUCLEOTIDES, Record, bracket_record, place
from bench.structure.text import numbered_lines

_HEADER = re.compile(r"(?:>(?![>.()\[\]{}<]+(?:\s|$))|#\s*Name:)\s*(\S*)", re.IGNORECASE)
_NUMBER = r"[-+−]?\d+(?:[.,]\d+)?"
# An energy in any kind of bracket, or RNAsubopt's bare numbers.
_TRAILER = re.compile(rf"(?:\s[(\[{{]\s*{_NUMBER}(?![\d.,]*[(\[{{])|\(\s*[-+]?\d+\.\d+\)|\s{_NUMBER}(?:\s|$)).*")
_SEQUENCE = re.compile(f"[{NUCLEOTIDES} \t]+", re.IGNORECASE)
_PROSE = re.compile(r"[A-Za-z][a-z]+[\s:]+\S|[A-Z]+:|\.+,\.+1")  # messages, and the interactive ruler
_SYMBOLS = re.compile(r"[.()\[\]{}<>]")
_STRUCTURE_LINE = re.compile(r"^[ \t]*[.()\[\]{}<>]{3}[.()\[\]{}<>A-Za-z+~]*(?:[ \t]+[-(\[{\d].*|\(.*)?[ \t]*$", re.M)
_SEQUENCE_THEN_STRUCTURE = re.compile(rf"^[ \t]*[{NUCLEOTIDES}]+[ \t]*\n\s*[.(]", re.M | re.I)
_QUADRUPLEX = "+~"  # RNAfold -g marks these guanines; they are in no base pair


@dataclass
class _Draft:
    name: str
    line: int
    headed: bool
    sequence: str = ""
    structure: str = ""
    closed: bool = False  # an energy ended the structure
    others: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return self.closed or 0 < len(self.sequence) <= len(self.structure)

    def record(self, file: str) -> Record:
        where = place(file, self.line, self.name)
        if not self.structure:
            raise UserError(f"{where}: no structure follows")
        # A further full-length line is another answer for the same RNA. A shorter one is an overrun.
        overrun = "" if self.closed else "".join(line for line in self.others if len(line) != len(self.sequence))
        unpaired = "." + (_QUADRUPLEX if self.closed else "")
        return bracket_record(self.name, self.sequence, self.structure + overrun, where, unpaired)


def recognise(text: str) -> bool:
    if _SEQUENCE_THEN_STRUCTURE.search(text):
        return True
    return any("(" in line or text.lstrip()[0] in ">.(" for line in _STRUCTURE_LINE.findall(text))


def parse(text: str, file: str) -> Iterator[Record]:
    drafts: list[_Draft] = []
    for number, line in numbered_lines(text):
        draft = drafts[-1] if drafts else None
        if header := _HEADER.match(line):
            drafts.append(_Draft(header[1], number, headed=True))
            continue
        if line[0] in "#;" or line == "@" or (_PROSE.match(line) and not _SEQUENCE.fullmatch(_TRAILER.sub("", line))):
            continue
        body, trailers = _TRAILER.subn("", line)
        body = "".join(body.split())
        unfinished = draft is not None and bool(draft.structure) and not draft.complete and bool(draft.sequence)
        is_sequence = body[:1].isalpha() and not _SYMBOLS.search(body)
        if draft and unfinished and len(draft.structure) + len(body) <= len(draft.sequence):
            is_sequence = False  # a wrapped line can hold letter brackets alone
        if is_sequence:
            if draft is None or (draft.structure and (draft.closed or not draft.headed)):
                drafts.append(draft := _Draft("", number, headed=False))
            draft.sequence += body
            continue
        if draft is None or (not draft.headed and not draft.sequence):
            drafts.append(draft := _Draft("", number, headed=False))
        if draft.complete:
            draft.others += [] if trailers or not _SYMBOLS.search(body) else [body]
        else:
            draft.structure += body
            draft.closed = bool(trailers)
    for draft in drafts:
        yield draft.record(file)
