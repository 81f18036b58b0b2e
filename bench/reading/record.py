"""What is read from a file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from bench.errors import UserError, located
from bench.structure import Rna
from bench.structure.dotbracket import from_brackets
from bench.structure.pairs import NO_PAIRS, Pairs
from bench.structure.residues import BREAKS, clean_sequence, is_clean, lenient_sequence, ungapped, without_breaks

# What is not a dot: WUSS's kinds of loop, residues missing from a 3D model, and RNAfold's G-quadruplexes.
UNPAIRED = ".,:_-~+"
SKIP_INVALID = " In a task, skip_invalid = true leaves them out."
SEQUENCE_BESIDE = "give a folder that also has it, in a file of the same name or under its id in FASTA or a table"


@dataclass(eq=False)
class Record:
    """One structure as a file gave it. A prediction may come without its sequence, or even its length.

    The candidates that one place in a file gives for one RNA share their `id` and `where`.
    """

    id: str
    sequence: str | None = None
    pairs: Pairs = field(default_factory=lambda: NO_PAIRS)
    length: int | None = None
    where: str = ""
    named: bool = True
    family: str | None = None
    clan: str | None = None
    split: str | None = None
    fold: str | None = None
    folders: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # other names that it may go by, such as its whole title
    assumed_base: int | None = None  # what a list of pairs was taken to count from, if that is in doubt
    # What tells apart several structures of one RNA:
    line: int = 0
    title: str = ""  # the title above it, less any energy, unless that heads several structures
    label: str = ""  # the rest of its line, or its column's name
    energy: float | None = None
    fault: str = ""  # why it cannot be read, which is no error if another structure of its RNA is chosen

    def agrees_with(self, other: Self) -> bool:
        return not (self.fault or other.fault) and np.array_equal(self.pairs, other.pairs)

    def first_unlike(self, others: Iterable[Self]) -> Self | None:
        return next((other for other in others if not self.agrees_with(other)), None)

    def rna(self) -> Rna:
        if not self.sequence:
            raise UserError(f"{self.where}: a reference needs its sequence; {SEQUENCE_BESIDE}")
        return Rna(self.id, self.sequence, self.pairs, self.family, self.clan)


Kept = TypeVar("Kept", bound=Record)


def place(file: str, line: int, name: str | None = None) -> str:
    return f"{file}, line {line}" + (f", id {name!r}" if name else "")


def faulty(name: str, where: str, cause: str) -> Record:
    """Stands for a record that cannot be read, so that those after it still are."""
    return Record(name, where=where, named=bool(name), fault=f"{where}: {cause}")


def without_faulty(records: Sequence[Kept], left_out: list[Record] | None, advice: str = SKIP_INVALID) -> list[Kept]:
    """The readable records. Others go into `left_out`, and are an error if that is None or no record is readable."""
    bad, good = [one for one in records if one.fault], [one for one in records if not one.fault]
    if bad and (left_out is None or not good):
        count = f"\n{len(bad):,} of the {len(records):,} records cannot be read, and this is the first."
        raise UserError(bad[0].fault + (count + (advice if good else "") if len(records) > 1 else ""))
    if left_out is not None:
        left_out += bad
    return good


def candidate(
    read: Callable[..., Record], name: str, sequence: str, structure: object, where: str, *more: Any
) -> Record:
    """What `read` makes of a structure, or else a record of its fault."""
    try:
        return read(name, sequence, structure, where, *more)
    except UserError as error:
        return Record(name, lenient_sequence(sequence) or None, NO_PAIRS, None, where, bool(name), fault=str(error))


def bracket_record(name: str, sequence: str, structure: str, where: str) -> Record:
    with located(where):
        if len(structure) == len(sequence) and is_clean(sequence):  # nearly every record
            return Record(name, sequence, from_brackets(structure, UNPAIRED), len(sequence), where, bool(name))
        bases = clean_sequence(sequence)
        structure = _without_breaks(structure, sequence)
        columns = without_breaks(sequence)
        if len(structure) == len(columns):
            bases, pairs = ungapped(columns, from_brackets(structure, UNPAIRED))
        elif len(structure) == len(bases) or not sequence:  # gaps in the sequence alone, or no sequence
            pairs = from_brackets(structure, UNPAIRED)
        else:
            raise UserError(f"the structure's length is {len(structure)} but the sequence's is {len(columns)}")
    return Record(name, bases or None, pairs, len(bases or structure), where, bool(name))


def _without_breaks(structure: str, sequence: str) -> str:
    """Where the sequence marks its strand breaks too, it says which they are: a + may also be a quadruplex."""
    if len(structure) != len(sequence):
        return structure.replace("&", "").replace(";", "")
    if sequence.isalpha():
        return structure
    return "".join(symbol for symbol, base in zip(structure, sequence, strict=True) if base not in BREAKS)
