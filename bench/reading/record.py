"""What is read from a file: a structure, or a matrix of pair probabilities before any check."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from bench.errors import UserError, located
from bench.structure import Floats, Rna
from bench.structure.pairs import NO_PAIRS, Pairs
from bench.structure.residues import lenient_sequence

MAX_MATRIX_LENGTH = 10_000  # 0.8 GB in double precision
SKIP_INVALID = " In a task, skip_invalid = true leaves them out."
SEQUENCE_BESIDE = "give a folder that also has it, in a file of the same name or under its id in FASTA or a table"

Kept = TypeVar("Kept", bound="Record")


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

    @property
    def reach(self) -> int:
        """The least length that holds its pairs."""
        return int(self.pairs.max(initial=0)) + 1

    def agrees_with(self, other: Self) -> bool:
        return not (self.fault or other.fault) and np.array_equal(self.pairs, other.pairs)

    def first_unlike(self, others: Iterable[Self]) -> Self | None:
        return next((other for other in others if not self.agrees_with(other)), None)

    def rna(self) -> Rna:
        if not self.sequence:
            raise UserError(f"{self.where}: a reference needs its sequence; {SEQUENCE_BESIDE}")
        return Rna(self.id, self.sequence, self.pairs, self.family, self.clan)

    def recast(self, kind: type[Kept], **changes: Any) -> Kept:
        """A record of another kind, with the same names, place and labels."""
        return kind(**{one.name: getattr(self, one.name) for one in fields(Record)} | changes)


@dataclass(frozen=True)
class Cells:
    """The cells that a list gives. All others are 0."""

    positions: NDArray[np.int64]  # n x 2, counted from `base`
    values: Floats
    base: int = 1
    length: int | None = None
    square_roots: bool = False  # the format stores square roots of probabilities, as a dot plot does


Given: TypeAlias = NDArray[Any] | Cells


@dataclass(eq=False, kw_only=True)
class Matrix(Record):
    """A record with a matrix in place of pairs. That is read when it is wanted, so only one is held at a time."""

    load: Callable[[], Given]
    takes: str = ""  # a reading option that its form can use, besides those for all matrices

    def agrees_with(self, other: Record) -> bool:
        return False  # two matrices for one RNA are always refused, since comparing them would mean loading both

    def as_structure(self) -> Record:
        """As a contact map. Some programs mark an unpaired base on the diagonal, which is no pair."""
        with located(self.where):
            grid = np.empty(0) if isinstance(given := self.load(), Cells) else given.squeeze()
        if grid.ndim != 2 or len(grid) != len(grid.T) or not np.isin(grid, (0, 1)).all():
            raise UserError(
                f"{self.where}: probabilities can be predictions but not references; "
                "a contact map is L x L, of only 0 and 1"
            )
        if self.length not in (None, len(grid)):
            raise UserError(f"{self.where}: the matrix is {len(grid)} x {len(grid)} but the RNA has {self.length} nt")
        pairs = np.argwhere(np.triu((grid == 1) | (grid.T == 1), 1))
        return self.recast(Record, pairs=pairs, length=len(grid), assumed_base=None)


def check_side(side: int) -> None:
    if side > MAX_MATRIX_LENGTH:
        raise UserError(f"a matrix with {side:,} rows is over the limit of {MAX_MATRIX_LENGTH:,}")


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
