"""Matrices of pair probabilities as a file or a model gives them, before any check."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bench.errors import UserError
from bench.reading.record import Record
from bench.structure import Floats, Pairs

MAX_MATRIX_LENGTH = 10_000  # 0.8 GB in double precision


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


def contacts(given: Given) -> tuple[Pairs, int]:
    """A true structure's pairs and length. Some programs mark an unpaired base on the diagonal, which is no pair."""
    grid = np.empty(0) if isinstance(given, Cells) else given.squeeze()
    if grid.ndim != 2 or len(grid) != len(grid.T) or not np.isin(grid, (0, 1)).all():
        raise UserError("probabilities can be predictions but not references; a contact map is L x L, of only 0 and 1")
    return np.argwhere(np.triu((grid == 1) | (grid.T == 1), 1)), len(grid)


def check_side(side: int) -> None:
    if side > MAX_MATRIX_LENGTH:
        raise UserError(f"a matrix with {side:,} rows is over the limit of {MAX_MATRIX_LENGTH:,}")
