"""Titles, and the several structures of one RNA that a program may write under titles of their own."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from bench.reading.record import Record

_NUMBER = r"[-+−]?\d+(?:[.,]\d+)?"
_ENERGY = re.compile(
    r"(?<!\S)(?:ENERGY|SCORE|dG)\s*=\s*(?P<labelled>\S+)\s*(?:\[initially[^]]*\]|kcal/mol)?"
    rf"|(?<!\S)(?:#\d+:\s*)?(?P<with_unit>{_NUMBER})\s*kcal/mol",
    re.IGNORECASE,
)
_LEADING_NUMBER = re.compile(rf"[(\[{{]?\s*({_NUMBER})")
_RANK = re.compile(r"(?:#|\b(?:structure|subopt\w*|rank)[\s_#]*)\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Title:
    text: str = ""  # less its energy
    energy: float | None = None

    @classmethod
    def of(cls, line: str) -> "Title":
        if not (found := _ENERGY.search(line)):
            return cls(line.strip())
        return cls(_ENERGY.sub("", line).strip(), as_number(found["labelled"] or found["with_unit"]))

    @property
    def first_word(self) -> str:
        return "".join(self.text.split()[:1])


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
