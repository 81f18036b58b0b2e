"""Sorting the lines of a dot-bracket file into titles, sequences, structures and commentary."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Literal, NamedTuple

from bench.reading.formats.cells import holds_structure, is_brackets, is_pair_list
from bench.reading.record import Record
from bench.structure.residues import is_mostly_bases, is_sequence

Kind = Literal["title", "sequence", "structure", "pairs", "commentary"]

_TITLE_MARK = re.compile(r">(?![>.()\[\]{}<]+(?:\s|$))|#\s*Name:", re.IGNORECASE)  # `>>..` continues a structure
_PLAIN = re.compile(r"(?:([ACGUTN]+)|([.(][.()\[\]{}<>]*)(?: (\( *-?\d+\.\d+\)))?)")
_LABEL = re.compile(r"((?=[\w -]*[g-z])[a-z][\w -]{1,30}?)\s*[:=]\s*|(seq(?:uence)?)\s+", re.IGNORECASE)
_LEADING_ENERGY = re.compile(r"([-+]?\d+\.\d+)\s+")
# It may hold spaces, as in `( -1.20)`, or touch the structure, as in `..(-11.20)`.
_BRACKETED_NUMBER = re.compile(r"\s[(\[{]\s*[-+−]?\d|[(\[{]\s*[-+−]?\d+[.,]\d")
_WORD = re.compile(r"[^\s=:,;#\"']+")
_SHORTEST_AMONG_WORDS = 10  # anything shorter that words follow is itself a word
_NUMBER = r"[-+−]?\d+(?:[.,]\d+)?"
_ENERGY = re.compile(
    r"(?<!\S)(?:ENERGY|SCORE|dG)\s*=\s*(?P<labelled>\S+)\s*(?:\[initially[^]]*\]|kcal/mol)?"
    rf"|(?<!\S)(?:#\d+:\s*)?(?P<with_unit>{_NUMBER})\s*kcal/mol",
    re.IGNORECASE,
)
_LEADING_NUMBER = re.compile(rf"[(\[{{]?\s*({_NUMBER})")
_RANK = re.compile(r"(?:#|\b(?:structure|subopt\w*|rank)[\s_#]*)\d+", re.IGNORECASE)


class Line(NamedTuple):
    number: int
    kind: Kind
    fields: list[str]  # a sequence or structure may come in blocks, with spaces between
    note: str = ""  # whatever follows them, such as an energy
    label: str = ""  # what precedes them, as in `Structure: `

    @property
    def text(self) -> str:
        return "".join(self.fields)


def classify(number: int, line: str) -> Line:
    if mark := _TITLE_MARK.match(line):
        return Line(number, "title", [line[mark.end() :].strip()])
    if plain := _PLAIN.fullmatch(line):  # nearly every other line of a large file
        return Line(number, "sequence" if plain[1] else "structure", [plain[1] or plain[2]], plain[3] or "")
    commentary = Line(number, "commentary", [line])
    if line[0] in "#;":
        return commentary
    label = ""
    if labelled := _LABEL.match(line):
        label, line = labelled[1] or labelled[2], line[labelled.end() :]
    if is_pair_list(line) and ("pair" in label.lower() or not label or holds_structure(line)):
        return Line(number, "pairs", [line], label=label)
    fields, note = _fields_and_note(line)
    if not fields:
        return commentary
    if is_brackets(fields[0]):
        kind: Kind = "structure"
        kept = list(takewhile(lambda field: is_brackets(field) or is_letter_brackets(field), fields))
    else:
        kind = "sequence"
        kept = list(takewhile(is_sequence, fields))
    found = Line(number, kind, kept, " ".join([*fields[len(kept) :], note]).strip(), label)
    return found if _is_plausible(found) else commentary


def structures_within(text: str, number: int, length: int) -> Iterator[Line]:
    """Each word of a text that is a structure, with the words before and after it as its label and note.

    Such a word is as long as the sequence, or else too like a structure to be punctuation.
    """
    words = [
        word
        for word in _WORD.finditer(text)
        if (len(word[0]) == length or (len(word[0]) >= _SHORTEST_AMONG_WORDS and "((" in word[0]))
        and holds_structure(word[0])
    ]
    for start, word in zip([0, *(word.end() for word in words)], words, strict=False):
        before = text[start : word.start()].strip(" \t:=,;\"'").split()
        after = text[word.end() :].strip() if word is words[-1] else ""
        if before and not after and _LEADING_ENERGY.fullmatch(before[-1] + " "):  # in a table's column
            after = before.pop()
        yield Line(number, "structure", [word[0]], after, " ".join(before))


def is_letter_brackets(text: str) -> bool:
    """Part of a structure that holds nothing but pseudoknots, and so looks like a sequence or a word."""
    return bool(re.fullmatch(r"[A-Fa-f]+", text))


def _fields_and_note(line: str) -> tuple[list[str], str]:
    if energy := _LEADING_ENERGY.match(line):
        return line[energy.end() :].split()[:1], energy[1]
    number = _BRACKETED_NUMBER.search(line)
    end = number.start() if number else len(line)
    return line[:end].split(), line[end:].strip()


def _is_plausible(line: Line) -> bool:
    if not line.fields:
        return False
    after = line.note.partition(" ")[0]
    is_label = line.kind == "sequence" and len(after) > len(line.text) and holds_structure(after)  # as `cWW` is
    if (is_label or after[:1].isalpha()) and len(line.text) < _SHORTEST_AMONG_WORDS:
        return False
    if line.kind == "structure":
        return not line.label or "(" in line.text or bool(re.search(r"struct|^str$", line.label.lower()))
    if line.label and "seq" not in line.label.lower():
        return False
    return len(line.fields) == 1 or is_mostly_bases(line.text)


@dataclass(frozen=True)
class Title:
    text: str = ""  # less its energy
    energy: float | None = None

    @classmethod
    def of(cls, line: str) -> "Title":
        if not (found := _ENERGY.search(line)):
            return cls(line.strip())
        return cls(_ENERGY.sub("", line).strip(), as_number(found["labelled"] or found["with_unit"]))


def as_number(text: str) -> float | None:
    """The number that the text starts with, in brackets or not."""
    found = _LEADING_NUMBER.match(text)
    return float(found[1].replace("−", "-").replace(",", ".")) if found else None


def as_alternatives(records: Iterable[Record], *, only_with_energies: bool = False) -> Iterator[Record]:
    """Consecutive structures of one sequence, under titles that differ only in energy or rank, are of one RNA."""
    for _, group in groupby(records, lambda record: (_RANK.sub("", record.title), record.sequence)):
        run = list(group)
        if not only_with_energies or any(record.energy is not None and not record.label for record in run):
            for record in run:
                record.id, record.where = run[0].id, run[0].where
        yield from run
