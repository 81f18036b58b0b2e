"""The two views of an RNA: with its truth, and as a model may see it."""

import re
from dataclasses import dataclass, field
from typing import Literal

from bench.hashing import digest
from bench.structure.pairs import Floats, Pairs

Truth = Literal["pairs", "reactivity"]
Input = Literal["reactivity", "alignment"]  # what a model may be given besides the sequence; each is a field of Query


@dataclass(frozen=True)
class Query:
    """All that a model may know about a test RNA."""

    id: str
    sequence: str
    reactivity: Floats | None = field(default=None, compare=False)  # one for each base, NaN where there is none
    alignment: tuple[str, ...] | None = None  # rows of equal length with "-" for a gap, the RNA's own first

    @property
    def key(self) -> str:
        """Names it in every cache: it stands for all that a model is given, and the id is not that."""
        if self.reactivity is None and self.alignment is None:
            return digest(self.sequence)
        return digest([self.sequence, None if self.reactivity is None else self.reactivity.tolist(), self.alignment])


@dataclass(frozen=True, eq=False)
class Rna:
    """An RNA with its truth: what a task's folds hold, what `fit` is given, and what `score` takes as a reference.

    Attributes
    ----------
    id : str
    sequence : str
        In upper case, with U for T.
    pairs : array of shape (n, 2)
        The true pairs, counted from 0, with i < j.
    family, clan : str or None
        Intervals and tests treat the RNAs of one family as related.
    reactivity : array of shape (L,), or None
        Where the truth is chemical mapping: one for each base, NaN if it is not scored. `pairs` is then empty.
    reagent : str or None
        What that was measured with, such as "DMS", where it is known.
    """

    id: str
    sequence: str
    pairs: Pairs
    family: str | None = None
    clan: str | None = None
    reactivity: Floats | None = None
    reagent: str | None = None

    @property
    def truth(self) -> Truth:
        return "pairs" if self.reactivity is None else "reactivity"

    def query(self) -> Query:
        return Query(self.id, self.sequence)


def fasta_id(name: str) -> str:
    """A FASTA id ends at the first space, so an exported id has %20 in place of each."""
    return re.sub(r"\s", "%20", name)
