"""References in memory. Unlike a file's, they may lack their sequences, and even their lengths."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bench.errors import UserError, located
from bench.models.gate.values import Value, as_array, is_matrix, listed_pairs
from bench.reading.matrix import contacts
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reactivities.profile import Profile, with_missing
from bench.reading.record import Record, bracket_record
from bench.structure import Pairs, Rna

_LEAST_PADDING = 4  # bases, on average, by which the unpaired 3' ends outrun the 5' ends


def true_structure(row: Record, options: ReadOptions) -> Record:
    """From brackets, pairs, a matrix of 0 and 1, or an object with `pairs` or `reactivity`."""
    assert isinstance(row, Value)
    value, base = getattr(row.value, "pairs", row.value), None
    if isinstance(value, str):
        return replace(bracket_record(row.id, row.sequence or "", value, row.where), family=row.family)
    with located(row.where):
        if (reactivity := getattr(row.value, "reactivity", None)) is not None:
            values, reagent = with_missing(as_array(reactivity)), getattr(row.value, "reagent", None) or options.reagent
            return Profile(
                row.id,
                row.sequence,
                length=len(values),
                where=row.where,
                family=row.family,
                values=values,
                reagent=reagent,
            )
        if value is None:
            raise UserError("it has no structure")
        length = len(row.sequence) if row.sequence else getattr(row.value, "length", None)
        if is_matrix(value):
            pairs, side = contacts(as_array(value))
            if (length := length or side) != side:
                raise UserError(f"the matrix is {side} x {side} but the RNA has {length} nt")
        else:
            pairs, base = listed_pairs(value, length, options.counts_from(0)), options.base_in_doubt(0)
    return Record(row.id, row.sequence, pairs, length, row.where, family=row.family, assumed_base=base)


def refuse_padded_maps(rows: Sequence[Record], truths: Sequence[Record], options: PredictionOptions) -> None:
    """A batch of targets is padded to one size, which without sequences would pass for each RNA's length."""
    are_maps = all(isinstance(row, Value) and not row.sequence and is_matrix(row.value) for row in rows)
    denied = "padded" in options.model_fields_set and not options.padded
    if denied or not are_maps or len({truth.length for truth in truths}) > 1:
        return
    spare = [(one.length or 0) - _end(one.pairs) - one.pairs.min() for one in truths if len(one.pairs)]
    if options.padded or (len(spare) > 1 and np.mean(spare) >= _LEAST_PADDING):
        raise UserError(
            f"reference: the contact maps all have {truths[0].length} rows and may be padded, and padded needs each "
            "RNA's length; cut each to its own, or give brackets or Rnas (or deny it with padded=False)"
        )


def as_rna(truth: Record, predicted: Record | None, options: PredictionOptions) -> Rna:
    """N stands for each unknown base. A bare list of pairs is given the length that its prediction shows."""
    if truth.sequence:
        return truth.rna()
    length = truth.length or _shown_length(truth, predicted, options)
    return Rna(truth.id, "N" * length, truth.pairs, truth.family)


def _shown_length(truth: Record, predicted: Record | None, options: PredictionOptions) -> int:
    """The prediction's length, which is also set on `truth`. If it has none, the least that holds both sides' pairs."""
    if not isinstance(predicted, Value) or (value := getattr(predicted.value, "pairs", predicted.value)) is None:
        return _end(truth.pairs)
    if not is_matrix(value):
        structure = true_structure(predicted, options)
        if not structure.length:
            return max(_end(truth.pairs), _end(structure.pairs))
        truth.length = structure.length
    elif options.padded:
        raise UserError(f"{truth.where}: padded needs each RNA's length, so give brackets or the sequence")
    else:
        truth.length = int(np.shape(value)[-1]) - sum(options.trim)
    if truth.length < _end(truth.pairs):
        last = _end(truth.pairs) - 1
        raise UserError(f"{predicted.where}: it has {truth.length} bases, but the reference pairs base {last}")
    return truth.length


def _end(pairs: Pairs) -> int:
    return int(pairs.max(initial=0)) + 1
