"""What a Python model's `predict` may return."""

from dataclasses import replace
from typing import Any

import numpy as np

from bench.errors import UserError, located
from bench.models.base import Answer, NoPrediction
from bench.models.gate.files import matrix_prediction, per_base_prediction
from bench.reading.matrix import as_array, is_matrix
from bench.reading.options import SAY_PER_BASE, MatrixOptions
from bench.reading.record import bracket_record
from bench.structure import Floats, Pairs, Prediction, Query, as_pairs


def answer_from(value: Any, query: Query, options: MatrixOptions, where: str) -> Answer:
    """From None, brackets, pairs, a matrix, a number for each base, or an object with a Prediction's fields."""
    if value is None:
        return NoPrediction("the model gave none")
    has_fields = any(hasattr(value, name) for name in ("pairs", "paired", "probabilities", "reactivity"))
    structure = getattr(value, "pairs", None) if has_fields else value
    if isinstance(structure, str) and not options.per_base:
        structure = bracket_record(query.id, query.sequence, structure, where).pairs
    with located(where):
        if options.per_base and not has_fields:
            return per_base_prediction(_one_for_each_base(value, "with per_base, the answer"), query, options)
        paired, reactivity = (_checked(value, name, query) for name in ("paired", "reactivity"))
        matrix = structure if structure is not None and is_matrix(structure) else getattr(value, "probabilities", None)
        given = Prediction() if matrix is None else matrix_prediction(matrix, query, options)
        if structure is not None and structure is not matrix:
            given = replace(given, pairs=_pairs(structure, query), decoded=False)
        elif matrix is None and paired is None and reactivity is None:
            return NoPrediction("the model gave none")
        if given.pairs is None and paired is not None and not 0 <= paired.min() <= paired.max() <= 1.001:
            raise UserError("`paired` must lie between 0 and 1; give numbers on any other scale as `reactivity`")
        return replace(given, paired=paired, reactivity=reactivity)


def _pairs(structure: Any, query: Query) -> Pairs:
    if getattr(structure, "shape", None) == (len(query.sequence),) or (
        isinstance(structure, list) and structure and isinstance(structure[0], float)
    ):
        raise UserError(f"expected brackets, pairs or a matrix; {SAY_PER_BASE}")
    return as_pairs(list(structure) if isinstance(structure, set) else structure, len(query.sequence))


def _one_for_each_base(value: Any, what: str) -> Floats:
    try:
        numbers = np.atleast_1d(as_array(value).astype(np.float64).squeeze())
    except (TypeError, ValueError):
        numbers = np.empty((0, 0))
    if numbers.ndim != 1:
        raise UserError(f"{what} must be one finite number per nucleotide")
    return numbers


def _checked(answer: Any, name: str, query: Query) -> Floats | None:
    if (value := getattr(answer, name, None)) is None:
        return None
    numbers = _one_for_each_base(value, f"`{name}`")
    if len(numbers) != len(query.sequence) or not np.isfinite(numbers).all():
        raise UserError(f"`{name}` must be one finite number per nucleotide")
    return numbers
