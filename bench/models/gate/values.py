"""From one RNA's value, as a model returned it or a file held it, to a checked prediction that shares no memory."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.errors import UserError, located
from bench.models.gate.numbers import checked_matrix, checked_numbers
from bench.reading.formats.cells import bracket_record
from bench.reading.options import (
    DEFAULT_THRESHOLD,
    FOR_MATRICES,
    SAY_PER_BASE,
    ListOptions,
    MatrixOptions,
    refuse_unused,
    stated,
)
from bench.reading.record import Given, Matrix, Record
from bench.scoring.probabilities import decode
from bench.structure import Floats, Pairs, Prediction, Query, as_pairs
from bench.structure.prediction import Answer, NoPrediction

_NUMBERS = ("probabilities", "paired", "reactivity")  # the fields of a Prediction that a model may set besides pairs


@dataclass(eq=False, kw_only=True)
class Value(Record):
    """A record of a value in memory, so that it is matched to its RNA as a file's records are."""

    value: Any

    def agrees_with(self, other: "Value") -> bool:
        ours, theirs = (getattr(one.value, "pairs", one.value) for one in (self, other))
        return np.array_equal(as_array(ours), as_array(theirs))

    def structure(self, options: ListOptions) -> Record | None:
        """Its brackets, pairs or matrix, in the form that a file's reader gives them."""
        value, length = getattr(self.value, "pairs", self.value), len(self.sequence or "")
        if value is None:
            return None
        if isinstance(value, str):
            return replace(bracket_record(self.id, self.sequence or "", value, self.where), family=self.family)
        known = length or getattr(self.value, "length", None)
        if is_matrix(value):
            return self.recast(Matrix, length=known, load=partial(as_array, value))
        with located(self.where):
            pairs = _listed_pairs(value, known, options.counts_from(0))
        return self.recast(Record, pairs=pairs, length=known, assumed_base=options.base_in_doubt(0))


def answer_from(value: Any, query: Query, options: MatrixOptions, where: str) -> Answer:
    """From None, brackets, pairs, a matrix, a number for each base, or an object with a Prediction's fields."""
    length, has_fields = len(query.sequence), any(hasattr(value, name) for name in ("pairs", *_NUMBERS))
    if options.per_base and value is not None and not has_fields:
        with located(where):
            return per_base_prediction(_vector(value, "with per_base, the answer"), length, options)
    matrix, paired, reactivity = (getattr(value, name, None) for name in _NUMBERS)
    given = None if has_fields and not hasattr(value, "pairs") else value
    structure = Value(query.id, query.sequence, where=where, value=given).structure(options)
    if isinstance(structure, Matrix):
        matrix, structure = structure.load(), None
    if matrix is None and paired is None and reactivity is None:
        if structure is None:
            return NoPrediction("the model gave none")
        if len(structure.pairs):
            refuse_unused(options, stated(options) - FOR_MATRICES, where, "a structure and no numbers")
    with located(where):
        prediction = Prediction() if matrix is None else matrix_prediction(as_array(matrix), length, options)
        if structure:
            prediction = replace(prediction, pairs=structure.pairs, assumed_base=structure.assumed_base, decoded=False)
        return _with_vectors(prediction, paired, reactivity, length, options)


def at_threshold(prediction: Prediction, threshold: float) -> Prediction:
    """With the pairs that its matrix gives at this threshold."""
    assert prediction.probabilities is not None
    return replace(prediction, pairs=decode(prediction.probabilities, threshold), decoded=True)


def matrix_prediction(given: Given, length: int, options: MatrixOptions) -> Prediction:
    """Until validation RNAs have chosen a threshold, probabilities have the default one, and scores give no pair."""
    stand_in = np.inf if options.scores else DEFAULT_THRESHOLD
    prediction = Prediction(probabilities=checked_matrix(given, length, options), scores=options.scores)
    return at_threshold(prediction, stand_in if options.threshold == "validation" else options.threshold)


def is_matrix(value: Any) -> bool:
    """Whether a Python model's answer is a matrix. Whole numbers in two columns are a list of pairs."""
    if isinstance(value, str | set):
        return False
    try:
        shape = tuple(value.shape) if hasattr(value, "shape") else np.shape(value)
    except ValueError:  # ragged
        return False
    if shape == (2, 2):
        return as_array(value).dtype.kind == "f"
    return len(shape) > 2 or (len(shape) == 2 and shape[1] != 2)


def as_array(value: Any) -> NDArray[Any]:
    """A NumPy array from a tensor, a sparse matrix or nested lists."""
    if hasattr(value, "detach"):
        tensor = value.detach().cpu().to_dense()
        value = tensor.float() if tensor.element_size() < 4 else tensor  # NumPy has no bfloat16
    return np.asarray(value.toarray() if hasattr(value, "toarray") else value)


def _listed_pairs(value: Any, length: int | None, base: int) -> Pairs:
    """From a list, set, array or tensor of (i, j)."""
    try:
        listed = as_array(list(value) if isinstance(value, set | frozenset) else value)
    except ValueError:  # ragged
        raise UserError("each pair must be two whole numbers") from None
    if listed.ndim < 2 and listed.size:
        raise UserError(f"expected brackets, a list of (i, j) pairs or an L x L matrix; {SAY_PER_BASE}")
    return as_pairs(listed, length, base)


def per_base_prediction(values: Floats, length: int, options: MatrixOptions) -> Prediction:
    """From one number for each base, by the meaning that `per_base` states."""
    numbers = checked_numbers(values, length, options)
    if options.per_base == "reactivity":
        return Prediction(reactivity=numbers)
    return Prediction(paired=numbers if options.per_base == "paired" else 1 - numbers)


def _with_vectors(given: Prediction, paired: Any, reactivity: Any, length: int, options: MatrixOptions) -> Prediction:
    """Add a model's `paired` and `reactivity`, to which only the options trim, padded and nan_as_zero apply."""

    def checked(value: Any, name: str) -> Floats:
        numbers = _vector(value, f"`{name}`")
        is_cut = given.probabilities is not None and len(numbers) == length  # then `trim` is for the matrix
        sizing = {"trim": (0, 0) if is_cut else options.trim, "padded": options.padded}
        any_scale = MatrixOptions(per_base="reactivity", nan_as_zero=options.nan_as_zero).model_copy(update=sizing)
        with located(f"`{name}` must be one finite number per nucleotide"):
            return checked_numbers(numbers, length, any_scale)

    paired = None if paired is None else checked(paired, "paired")
    if given.pairs is None and paired is not None and not 0 <= paired.min() <= paired.max() <= 1.001:
        raise UserError("`paired` must lie between 0 and 1; give numbers on any other scale as `reactivity`")
    return replace(given, paired=paired, reactivity=None if reactivity is None else checked(reactivity, "reactivity"))


def _vector(value: Any, what: str) -> Floats:
    try:
        numbers = np.atleast_1d(as_array(value).astype(np.float64).squeeze())
    except (TypeError, ValueError):
        numbers = np.empty((0, 0))
    if numbers.ndim != 1:
        raise UserError(f"{what} must be one finite number per nucleotide")
    return numbers
