"""From rows of Python values to references and predictions."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bench.api.rows import Collection, Row
from bench.errors import UserError, located
from bench.models.base import Answer
from bench.models.gate.values import answer_from
from bench.reading.chemistry import Shifts
from bench.reading.matching import check_sequence
from bench.reading.matrix import as_array, contacts, is_matrix
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.record import Record, bracket_record
from bench.structure import Pairs, Prediction, Rna, as_pairs
from bench.structure.pairs import NO_PAIRS
from bench.structure.residues import clean_sequence

_FOR_FILES_ONLY = set(ReadOptions.model_fields) - {"columns", "index_base"}


def truths(reference: Collection, options: ReadOptions) -> list[Record]:
    """Each with as much of its sequence and length as was given."""
    _check_options(reference, options)
    records, shifts = [], Shifts()
    for row in reference.rows:
        records.append(record := structure_of(row, reference.where(row), _index_base(options)))
        if record.sequence and _is_list_of_pairs(row.value):
            shifts.add(record.sequence, record.pairs)
    _check_base(shifts, reference, options)
    return records


def structure_of(row: Row, where: str, base: int = 0) -> Record:
    """From brackets, pairs, a matrix of 0 and 1, or an object with `pairs`."""
    value = getattr(row.value, "pairs", row.value)
    if isinstance(value, str):
        return bracket_record(row.id, row.sequence or "", value, where)
    with located(where):
        if value is None:
            raise UserError("it has no structure")
        sequence = clean_sequence(row.sequence) if row.sequence else None
        length = len(sequence) if sequence else getattr(row.value, "length", None)
        if is_matrix(value):
            pairs, side = contacts(as_array(value))
            if (length := length or side) != side:
                raise UserError(f"the matrix is {side} x {side} but the RNA has {length} nt")
        else:
            pairs = _pairs(value, length, base if value is row.value else 0)
    return Record(row.id, sequence, pairs, length, where)


def fill_in_length(truth: Record, row: Row | None, where: str, options: PredictionOptions) -> int:
    """Give a list of pairs the length that its prediction shows. Failing that, returns one that holds both."""
    value = None if row is None else getattr(row.value, "pairs", row.value)
    if truth.length or row is None or value is None:
        return truth.length or _end(truth.pairs)
    if not is_matrix(value):
        predicted = structure_of(row, where, _index_base(options))
        truth.length = predicted.length
        if not predicted.length:
            return max(_end(truth.pairs), _end(predicted.pairs))
    elif options.padded:
        raise UserError(f"{truth.where}: padded needs each RNA's length, so give brackets or the sequence")
    length = truth.length = truth.length or np.shape(value)[-1] - sum(options.trim)
    if length < _end(truth.pairs):
        raise UserError(f"{where}: it has {length} bases, but the reference pairs base {_end(truth.pairs) - 1}")
    return length


def _end(pairs: Pairs) -> int:
    return int(pairs.max(initial=0)) + 1


def as_rna(truth: Record, row: Row, length: int) -> Rna:
    """N stands for each base that is unknown."""
    reactivity = getattr(row.value, "reactivity", None)
    return Rna(row.id, truth.sequence or "N" * length, truth.pairs, row.family, reactivity=reactivity)


def answers(
    predicted: Collection, rows: Sequence[Row | None], rnas: Sequence[Rna], options: PredictionOptions
) -> Iterator[Answer | None]:
    _check_options(predicted, options)
    shifts = Shifts()
    for rna, row in zip(rnas, rows, strict=True):
        if row is None:
            yield None
            continue
        value, where, listed = row.value, predicted.where(row), not options.per_base and _is_list_of_pairs(row.value)
        with located(where):
            sequence = clean_sequence(row.sequence) if row.sequence else None
            value = _pairs(value, len(rna.sequence), _index_base(options)) if listed else value
        check_sequence(rna.query(), Record(row.id, sequence, NO_PAIRS, None, where))
        answer = answer_from(value, rna.query(), options, where)
        if listed and isinstance(answer, Prediction):
            shifts.add(rna.sequence, value)
        yield answer
    _check_base(shifts, predicted, options)


def _is_list_of_pairs(value: Any) -> bool:
    return not (value is None or isinstance(value, str) or hasattr(value, "pairs") or is_matrix(value))


def _pairs(value: Any, length: int | None, base: int) -> Pairs:
    try:
        listed = as_array(list(value) if isinstance(value, set | frozenset) else value)
    except ValueError:  # ragged
        raise UserError("each pair must be two whole numbers") from None
    if listed.ndim < 2 and listed.size:
        raise UserError("expected brackets, a list of (i, j) pairs or an L x L matrix for each RNA")
    return as_pairs(listed, length, base)


def _index_base(options: ReadOptions) -> int:
    """Python counts from 0, though files count from 1."""
    return options.index_base if "index_base" in options.model_fields_set else 0


def _check_base(shifts: Shifts, given: Collection, options: ReadOptions) -> None:
    if "index_base" not in options.model_fields_set:
        shifts.check_base(given.name)


def _check_options(given: Collection, options: ReadOptions) -> None:
    if unusable := sorted(options.model_fields_set & _FOR_FILES_ONLY):
        raise UserError(f"{given.name}: {unusable[0]} says how to read a file, and this is in memory")
