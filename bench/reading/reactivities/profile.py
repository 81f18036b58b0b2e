"""One RNA's numbers, and what all their formats share: missing values, positions, lengths and the reagent."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.errors import UserError
from bench.reading.record import SEQUENCE_BESIDE, Record
from bench.structure import Floats, Rna
from bench.structure.pairs import NO_PAIRS, check_length, letters

_MISSING_BELOW = -500  # RNAstructure's rule. Programs write -999.
_NUMBER = re.compile(r"[-+−]?(?:\d+(?:\.\d*|,\d+)?|\.\d+)(?:e[-+]?\d+)?|-?nan|-?inf", re.IGNORECASE)
_MISSING_WORDS = {"", "na", "n/a", "#n/a", "none", "null", "<na>"}
_FEWEST_MASKED = 4  # zeros at every G and U, for that to be no chance
_KNOWN = re.compile(r"(?<![a-z])(dms|2a3|1m[67]|nmia|nai|fai|bzcn|cmct)(?:map|mapseq|seq)?(?![a-z])", re.IGNORECASE)
_FEWEST_TO_JUDGE = 10  # measured bases of each kind


@dataclass(eq=False, kw_only=True)
class Profile(Record):
    """A record with a number for each base in place of pairs. A missing number is NaN.

    With no `length`, bases at the end may have been left out.
    """

    values: Floats
    reagent: str | None = None
    bases: str = ""  # from a file that names only some bases, with N for the others

    def agrees_with(self, other: Self) -> bool:
        return np.array_equal(self.values, other.values, equal_nan=True)

    def fitted(self, length: int) -> Floats:
        """The values for an RNA of this length. Nothing is ever shifted to make them fit."""
        if len(self.values) > length or self.length not in (None, length):
            short = "; pad it with NaN, or give its positions as seqpos" if len(self.values) < length else ""
            raise UserError(
                f"{self.where}: it has numbers for {len(self.values)} bases but the sequence has {length}{short}"
            )
        return np.pad(self.values, (0, length - len(self.values)), constant_values=np.nan)

    def on(self, sequence: str) -> Floats:
        """Measured reactivities for each base of `sequence`, with NaN wherever a value is no measurement."""
        values = self.fitted(len(sequence))
        self.check_bases(sequence)
        values[_are_gaps(values)] = np.nan
        unprobed = ~np.isin(letters(sequence), letters("AC"))
        at_g_and_u = values[unprobed & ~np.isnan(values)]
        if reagent_in(self.reagent) == "DMS" or (len(at_g_and_u) >= _FEWEST_MASKED and not at_g_and_u.any()):
            values[unprobed] = np.nan
        return values

    def check_bases(self, sequence: str) -> None:
        """The bases that its file names must be those of the RNA, or its positions count from somewhere else."""
        for given in {self.sequence or "", self.bases} - {sequence}:
            for position, (own, base) in enumerate(zip(given, sequence, strict=False), 1):
                if own != base and "N" not in (own, base):
                    raise UserError(f"{self.where}: it has {own} at position {position}, where the sequence has {base}")

    def rna(self) -> Rna:
        if not self.sequence:
            raise UserError(f"{self.where}: measured reactivities need their sequence; {SEQUENCE_BESIDE}")
        return Rna(self.id, self.sequence, NO_PAIRS, self.family, self.clan, self.on(self.sequence), self.reagent)


def _are_gaps(values: Floats) -> NDArray[np.bool_]:
    """A whole negative number, such as -1 or -100, that stands far below all other measurements, marks a gap."""
    lowest = np.fmin.reduce(values, initial=0)
    at_lowest: NDArray[np.bool_] = values == lowest
    floor = lowest / 4 if at_lowest.sum() > 1 else 0  # a lone one may be an outlier, unless no other is negative
    return at_lowest & (lowest <= -1 and lowest % 1 == 0 and not (values[~at_lowest] < floor).any())


def is_number(cell: str) -> bool:
    """Or what is written in place of one."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _MISSING_WORDS


def as_numbers(cells: Iterable[str]) -> Floats:
    """Each cell is one number, so a comma in it is a decimal one."""
    texts = (cell.strip().lower().replace(",", ".").replace("−", "-") for cell in cells)
    try:
        return with_missing([np.nan if text in _MISSING_WORDS else float(text) for text in texts])
    except ValueError as error:
        raise UserError(f"{str(error).rpartition(': ')[2][:30]} is not a number") from None


def with_missing(numbers: ArrayLike) -> Floats:
    """With NaN for -999 and the like, and for an exact -1 among scores of 0 to 1."""
    values = np.array(numbers, dtype=np.float64)
    if np.isinf(values).any():
        raise UserError("a value is infinite; write NaN or -999 for one that is missing")
    values[values < _MISSING_BELOW] = np.nan
    others = values[values != -1]
    if not ((others < 0) | (others > 1)).any():
        values[values == -1] = np.nan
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
        raise UserError("the positions must be whole numbers, each given once; to keep one sample, use select")
    indices = given.astype(np.int64) - first
    length = int(indices.max()) + 1 if length is None else length
    check_length(length)
    if len(outside := indices[(indices < 0) | (indices >= length)]):
        raise UserError(f"position {outside[0] + first} is out of range {first} to {first + length - 1}")
    spread = np.full(length, np.nan)
    spread[indices] = values
    return spread


def reagent_in(text: str | None) -> str | None:
    """The one well-known reagent that is a whole word of it. It matters since DMS reports on A and C alone.

    >>> reagent_in("reactivity_DMS_MaP"), reagent_in("DMSO")
    ('DMS', None)
    """
    named = {word.upper() for word in _KNOWN.findall(re.sub(r"(?i)dimethyl.?sul(f|ph)ate", "DMS", text or ""))}
    return named.pop() if len(named) == 1 else None


def are_one_reagent(first: str, second: str) -> bool:
    """`SHAPE` stands for any reagent but DMS."""
    names = {reagent_in(text) or text.upper() for text in (first, second)}
    return len(names) == 1 or ("DMS" not in names and any("SHAPE" in name for name in names))


def check_unstated(profiles: Sequence[Profile], label: str) -> None:
    """Ask for the reagent if those that name none look like DMS. SHAPE reagents react least with C, not G and U."""
    rnas = [profile.rna() for profile in profiles if not profile.reagent]
    values = np.concatenate([[], *(rna.reactivity for rna in rnas if rna.reactivity is not None)])
    bases = letters("".join(rna.sequence for rna in rnas))
    measured = [values[(bases == ord(base)) & ~np.isnan(values)] for base in "ACGU"]
    if min(map(len, measured)) < _FEWEST_TO_JUDGE:
        return
    a, c, g, u = (one.clip(min=0).mean() for one in measured)
    if 2 * max(g, u) < min(a, c):
        raise UserError(
            f"{label}: G and U react far less than A and C, as they do with DMS; "
            'say what the reagent was: reagent = "DMS" (--reagent DMS), or another such as "1M7"'
        )
