"""Pure functions over base pairs: (n, 2) arrays of 0-based positions, i < j, sorted, without repeats."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from bench.errors import UserError

Pairs: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.floating[Any]]

MAX_LENGTH = 100_000
NO_PAIRS: Pairs = np.empty((0, 2), dtype=np.int64)

_CANONICAL = np.zeros((256, 256), dtype=np.bool_)
for _first, _second in (b"AU", b"GC", b"GU"):
    _CANONICAL[_first, _second] = _CANONICAL[_second, _first] = True


def check_length(length: int) -> None:
    if length > MAX_LENGTH:
        raise UserError(f"{length:,} nt is over the limit of {MAX_LENGTH:,} nt")


def base_advice(base: int) -> str:
    return f"set index_base = {base} or --index-base {base} (for a reference, --reference-index-base {base})"


def as_pairs(values: ArrayLike, length: int | None = None, base: int = 0) -> Pairs:
    """Check a list of (i, j) positions counted from `base`, and put it in the standard form.

    >>> as_pairs([(9, 2), (1, 10), (2, 9)], length=10, base=1).tolist()
    [[0, 9], [1, 8]]
    """
    try:
        given = np.asarray(values)
    except ValueError:
        raise UserError("each pair must be two whole numbers") from None
    if given.shape in ((0,), (0, 2)):
        return NO_PAIRS
    if given.ndim != 2 or given.shape[1] != 2 or given.dtype.kind not in "iu":
        raise UserError("each pair must be two whole numbers")
    last = (MAX_LENGTH if length is None else length) - 1 + base
    lowest, highest = int(given.min()), int(given.max())
    if base == 1 and lowest == 0:
        raise UserError(f"a 1-based pair list holds a 0; if it counts from 0, {base_advice(0)}")
    if lowest < base or highest > last:
        raise UserError(f"partner {lowest if lowest < base else highest} is out of range {base} to {last}")
    pairs: Pairs = given.astype(np.int64, order="C") - base
    first, second = pairs.T
    if (first < second).all() and (first[:-1] < first[1:]).all():  # as most lists come
        return pairs
    if (first == second).any():
        raise UserError(f"base {first[first == second][0] + base} is paired with itself")
    keys = np.sort(np.minimum(first, second) * (last + 1) + np.maximum(first, second))
    return np.stack(np.divmod(keys[np.append(True, keys[1:] != keys[:-1])], last + 1), axis=1)


def from_partners(partners: NDArray[np.int64]) -> Pairs | None:
    """The pairs in a list of each base's partner, or None if it is no such list.

    Only with the right index base do partners name each other. An unpaired base has itself, or one below the first.

    >>> [from_partners(np.array(one)).tolist() for one in ([4, 0, 0, 1], [3, -1, -1, 0], [3, 1, 2, 0])]
    [[[0, 3]], [[0, 3]], [[0, 3]]]
    """
    own = np.arange(len(partners))
    for base in (1, 0):
        other = np.where(partners == base - 1, own, partners - base)
        if ((other >= 0) & (other < len(own))).all() and np.array_equal(other[other], own):
            return np.stack([own, other], axis=1)[own < other]
    return None


def end_to_end(structures: Sequence[Pairs], lengths: NDArray[np.int64]) -> Pairs:
    """The pairs of several RNAs, as if those were one sequence with a spare position after each."""
    starts = np.cumsum(lengths + 1) - lengths - 1
    laid: Pairs = np.concatenate(structures) + np.repeat(starts, list(map(len, structures)))[:, None]
    return laid


def letters(sequence: str) -> NDArray[np.uint8]:
    return np.frombuffer(sequence.encode("ascii"), dtype=np.uint8)


def is_canonical(sequence: str, pairs: Pairs) -> Mask:
    """Which pairs are AU, GC or GU, either way round."""
    codes = letters(sequence)
    return _CANONICAL[codes[pairs[:, 0]], codes[pairs[:, 1]]]


def shadow(pairs: Pairs, length: int) -> Mask:
    """Which bases are paired."""
    paired = np.zeros(length, dtype=np.bool_)
    paired[pairs.ravel()] = True
    return paired


def has_several_partners(pairs: Pairs) -> bool:
    return len(pairs) > 0 and bool(np.bincount(pairs.ravel()).max() > 1)


def is_knotted(pairs: Pairs) -> Mask:
    """Which pairs cross another. Both sides of a pseudoknot count, so no choice of brackets matters.

    A pair is crossed when a base strictly inside it has a partner outside it. The lowest and highest
    partner in each span come from windows of doubling width: n log n time and linear memory.

    >>> is_knotted(as_pairs([(0, 5), (3, 8), (10, 15)])).tolist()
    [True, True, False]
    """
    knotted = np.zeros(len(pairs), dtype=np.bool_)
    if not len(pairs):
        return knotted
    first, second = pairs.T
    lowest = np.arange(second.max() + 1)
    highest = lowest.copy()
    np.minimum.at(lowest, second, first)
    np.maximum.at(highest, first, second)
    inside = second - first - 1
    width = 1
    while width <= inside.max():
        here = (inside >= width) & (inside < 2 * width)
        i, j = first[here], second[here]
        knotted[here] = (np.minimum(lowest[i + 1], lowest[j - width]) < i) | (
            np.maximum(highest[i + 1], highest[j - width]) > j
        )
        lowest, highest = np.minimum(lowest[:-width], lowest[width:]), np.maximum(highest[:-width], highest[width:])
        width *= 2
    return knotted
