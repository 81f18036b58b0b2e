"""One RNA's numbers, and what all their formats share: missing values, positions and lengths."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from bench.errors import UserError
from bench.reading.record import SEQUENCE_BESIDE, Record
from bench.structure import Floats, Rna
from bench.structure.pairs import NO_PAIRS, check_length, letters

_MISSING_BELOW = -500  # RNAstructure's rule. Programs write -999.
_MISSING_WORDS = {"", "na", "n/a", "#n/a", "none", "null", "<na>"}


@dataclass(eq=False, kw_only=True)
class Profile(Record):
    """A record with a number for each base in place of pairs. A missing number is NaN.

    With no `length`, bases at the end may have been left out.
    """

    values: Floats

    reagent: str | None = None

    def agrees_with(self, other: Self) -> bool:
        return np.array_equal(self.values, other.values, equal_nan=True)

    def fitted(self, length: int) -> Floats:
        """The values for an RNA of this length. Nothing is ever shifted to make them fit."""
        if len(self.values) > length or self.length not in (None, length):
            raise UserError(f"{self.where}: it has numbers for {len(self.values)} bases but the sequence has {length}")
        return np.pad(self.values, (0, length - len(self.values)), constant_values=np.nan)

    def on(self, sequence: str) -> Floats:
        """Measured reactivities for each base of `sequence`, with NaN wherever a value is no measurement."""
        if self.sequence not in (None, sequence):
            raise UserError(f"{self.where}: its sequence is not that of the RNA")
        values = self.fitted(len(sequence))
        if "DMS" in (self.reagent or "").upper():  # it reports on the pairing of A and C alone
            values[~np.isin(letters(sequence), letters("AC"))] = np.nan
        return values

    def rna(self) -> Rna:
        if not self.sequence:
            raise UserError(f"{self.where}: measured reactivities need their sequence; {SEQUENCE_BESIDE}")
        return Rna(self.id, self.sequence, NO_PAIRS, self.family, self.clan, self.on(self.sequence))


def as_numbers(cells: Iterable[str]) -> Floats:
    """Each cell is one number, so a comma in it is a decimal one."""
    texts = (cell.strip().lower().replace(",", ".").replace("−", "-") for cell in cells)
    try:
        return with_missing([np.nan if text in _MISSING_WORDS else float(text) for text in texts])
    except ValueError as error:
        raise UserError(f"{str(error).rpartition(': ')[2][:30]} is not a number") from None


def with_missing(numbers: ArrayLike) -> Floats:
    values = np.array(numbers, dtype=np.float64)
    if np.isinf(values).any():
        raise UserError("a value is infinite; write NaN or -999 for one that is missing")
    values[values < _MISSING_BELOW] = np.nan
    return values


def listed_numbers(text: str) -> Floats:
    """From a list as JSON, Python or NumPy writes it, or from bare numbers with commas, semicolons or spaces."""
    text = re.sub(r"np\.\w+\(|\b(?:array|tensor)\b|,?\s*dtype=[\w.]+|[\[\](){}'\"]", "", text).strip()
    return as_numbers(text.split(";") if ";" in text else re.split(r"\s*,\s*|\s+", text))


def placed(values: Floats, positions: ArrayLike, first: int, length: int | None) -> Floats:
    """The values at their positions, of which `first` is that of the first base. All other bases are missing."""
    given = np.asarray(positions, dtype=np.float64)
    if len(given) != len(values):
        raise UserError(f"it has {len(values)} values for {len(given)} positions")
    if not np.array_equal(given, given.round()) or len(np.unique(given)) < len(given):
        raise UserError("the positions must be whole numbers, each given once")
    indices = given.astype(np.int64) - first
    length = int(indices.max()) + 1 if length is None else length
    check_length(length)
    if len(outside := indices[(indices < 0) | (indices >= length)]):
        raise UserError(f"position {outside[0] + first} is out of range {first} to {first + length - 1}")
    spread = np.full(length, np.nan)
    spread[indices] = values
    return spread
