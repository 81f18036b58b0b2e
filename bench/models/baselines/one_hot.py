"""The sequence itself, as a representation."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeInt

from bench.models.base import Context, Model
from bench.structure import Floats, Query
from bench.structure.pairs import letters


def one_hot(sequence: str, window: int = 0) -> Floats:
    """L x 4(2 window + 1). Positions past either end, and codes other than ACGU, are zeros."""
    bases = np.pad(letters(sequence)[:, None] == letters("ACGU"), ((window, window), (0, 0))).astype(np.float32)
    return np.hstack([bases[offset : offset + len(sequence)] for offset in range(2 * window + 1)])


class OneHot(Model):
    cached: ClassVar[bool] = False

    window: NonNegativeInt = 0  # how many neighbours on each side a base's vector also holds

    def embed(self, queries: Sequence[Query], context: Context) -> Iterator[Floats]:
        return (one_hot(query.sequence, self.window) for query in queries)
