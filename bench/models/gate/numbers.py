"""The checks that make one RNA's matrix, or its number for each base, fit to score. Each returns a new array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.errors import UserError
from bench.reading.options import SAY_PER_BASE, MatrixOptions
from bench.reading.reactivities.profile import with_missing
from bench.reading.record import Cells, Given, check_side
from bench.structure import Floats
from bench.structure.pairs import base_advice

_ROUNDING = 1e-3  # how far outside [0, 1] a probability may stray in half precision


def checked_matrix(given: Given, length: int, options: MatrixOptions) -> Floats:
    """A symmetric L x L matrix of probabilities or scores, each cell the larger of the two triangles' values."""
    check_side(length)
    if isinstance(given, Cells):
        matrix = _filled(given, length, options)
    else:
        raw = _cropped(_square(given), length, options)
        matrix = _on_scale(raw, options)
        if options.logits or options.scores:  # where 0 is not the least, so a triangle that was never filled would win
            lower = np.tri(length, k=-1, dtype=np.bool_)
            for triangle in (lower, lower.T):
                if not raw[triangle].any():
                    matrix[triangle] = _least(options)
    symmetric: Floats = np.maximum(matrix, matrix.T)
    return symmetric


def checked_numbers(values: Floats, length: int, options: MatrixOptions) -> Floats:
    """One number for each base: a probability, unless `per_base` says that it is a reactivity."""
    numbers = with_missing(_cropped(values, length, options))
    if (missing := np.isnan(numbers)).any() and not options.nan_as_zero:
        raise UserError(
            f"{missing.sum()} of its {length} bases have no number; to count those as 0, set nan_as_zero = true "
            "or --nan-as-zero"
        )
    if options.per_base != "reactivity":
        return _on_scale(numbers, options)
    if options.logits:
        raise UserError("reactivities are finite numbers on any scale, and never logits")
    return np.where(missing, 0, numbers)


def _least(options: MatrixOptions) -> float:
    """The value of a pair that cannot form."""
    return -np.inf if options.scores else 0


def _square(array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind not in "fiub":
        raise UserError(f"expected a matrix of numbers, not of {array.dtype}")
    if array.ndim > 2:  # a batch of one, or one channel
        array = array.squeeze()
    if array.ndim != 2 or array.shape[0] != array.shape[1]:
        raise UserError(
            f"expected an L x L matrix, but its shape is {array.shape}; give one square matrix for each RNA, "
            "under its id" + (f"; {SAY_PER_BASE}" if array.squeeze().ndim == 1 else "")
        )
    return array


def _cropped(array: NDArray[Any], length: int, options: MatrixOptions) -> NDArray[Any]:
    spare = len(array) - sum(options.trim) - length
    if spare < 0 or (spare > 0 and not options.padded):
        trimmed = f", less {sum(options.trim)} trimmed," if any(options.trim) else ""
        size = f"it has {len(array)} numbers" if array.ndim == 1 else f"the matrix is {len(array)} x {len(array)}"
        advice = _size_advice(len(array) - length, options)
        raise UserError(f"wrong size: {size}{trimmed} but the RNA has {length} nt; {advice}")
    return array[(slice(options.trim[0], options.trim[0] + length),) * array.ndim]


def _size_advice(extra: int, options: MatrixOptions) -> str:
    padding = "if it is padded at the end, set padded = true or --padded"
    if extra < 0:
        return "it is another RNA's, or the model cut the sequence short (leave such an RNA out, and it scores 0)"
    if extra < sum(options.trim):
        return "lower trim or --trim"
    if extra == 1:
        return f"if it counts from 1 or has a start token, set trim = [1, 0] or --trim 1,0; {padding}"
    if extra == 2:
        return f"L + 2 looks like special tokens at both ends: set trim = [1, 1] or --trim 1,1; {padding}"
    return f"{padding}; otherwise it is another RNA's"


def _on_scale(values: NDArray[Any], options: MatrixOptions) -> Floats:
    # Single precision stays single, in which a stored 0.3 is not above a threshold of 0.3.
    numbers: Floats = values.astype(np.float64 if options.logits or values.itemsize > 4 else np.float32)
    missing = np.isnan(numbers)
    if missing.any() and not options.nan_as_zero:
        raise UserError(
            f"the matrix holds NaN in {missing.sum():,} of its {missing.size:,} cells; "
            "if NaN marks a pair that cannot form, set nan_as_zero = true or --nan-as-zero"
        )
    low = np.min(numbers, where=~missing, initial=np.inf)
    high = np.max(numbers, where=~missing, initial=-np.inf)
    within_range = low >= -_ROUNDING and high <= 1 + _ROUNDING
    if options.logits:
        from scipy.special import expit

        if within_range and high > 0 and numbers.ndim == 2:
            raise UserError("every value lies between 0 and 1, so these are not logits; drop logits or --logits")
        numbers = expit(numbers)
    elif options.scores:
        if high == np.inf:
            raise UserError("a score is infinite; only minus infinity may be, for a pair that cannot form")
    elif not within_range:
        raise UserError(
            f"the values run from {low:.4g} to {high:.4g}, so they are not probabilities; "
            "if they are logits, set logits = true or --logits, and for pair scores on any other scale, "
            "scores = true or --scores"
        )
    numbers[missing] = _least(options)
    if options.square_roots:
        numbers **= 2
    return numbers if options.scores else np.clip(numbers, 0, 1, out=numbers)


def _filled(cells: Cells, length: int, options: MatrixOptions) -> Floats:
    if cells.length not in (None, length):
        raise UserError(f"wrong size: the list is for {cells.length} nt but the RNA has {length}")
    if any(options.trim):
        raise UserError("a list of i, j and p has no rows to trim; number it by the bases alone, and leave out trim")
    positions = cells.positions - cells.base
    if (positions == -1).any() and cells.base == 1:
        raise UserError(f"a 1-based list holds a 0; if it counts from 0, {base_advice(0)}")
    outside = cells.positions[(positions < 0) | (positions >= length)]
    if len(outside):
        raise UserError(f"position {outside[0]} is out of range {cells.base} to {length - 1 + cells.base}")
    matrix = np.full((length, length), _least(options), dtype=np.float64)
    values = cells.values**2 if cells.square_roots and not options.square_roots else cells.values
    matrix[positions[:, 0], positions[:, 1]] = _on_scale(values, options)
    return matrix
