"""From what files hold to an answer for each RNA: read, matched, and checked one by one."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bench.errors import UserError, located
from bench.models.gate.values import Value, answer_from, matrix_prediction, per_base_prediction
from bench.reading.file import File, within_memory
from bench.reading.matching import difference, match
from bench.reading.options import MatrixOptions, PredictionOptions
from bench.reading.reactivities.profile import Profile
from bench.reading.reader import read_predictions
from bench.reading.record import Cells, Matrix, Record
from bench.structure import Prediction, Query
from bench.structure.prediction import Answer, NoPrediction


def read_answers(
    files: Iterable[File], queries: Sequence[Query], label: str, options: PredictionOptions, *, alone: bool = False
) -> Iterator[Answer]:
    """Each query's answer from files of any format. `alone` says that all they hold is about the one RNA."""
    found = read_predictions(files, label, options)
    if alone and not isinstance(found[0], Matrix):
        found = [replace(one, id=queries[0].id, named=True) for one in found]
    yield from matched_answers(found, queries, label, options)


def matched_answers(
    found: Sequence[Record], queries: Sequence[Query], label: str, options: PredictionOptions
) -> Iterable[Answer]:
    """In the queries' order. Matrices are read as they are asked for, so that one is held at a time."""
    matched = zip(match(queries, found, label, options), queries, strict=True)
    answers = (answer_of(record, query, options) for record, query in matched)
    return answers if isinstance(found[0], Matrix) else list(answers)


def answer_of(record: Record | None, query: Query, options: MatrixOptions) -> Answer:
    """What a record that was matched to this RNA says of it."""
    if record is None:
        return NoPrediction("not in the files")
    if record.fault:
        raise UserError(record.fault)
    if detail := difference(record.sequence, query.sequence):
        raise UserError(f"{record.where}: the sequence differs from the reference's for {query.id!r} ({detail})")
    length = len(query.sequence)
    match record:
        case Value():
            return answer_from(record.value, query, options, record.where)
        case Profile():
            values = record.values if record.length else record.fitted(length)
            with located(record.where):
                prediction = per_base_prediction(values, length, options)
            return replace(prediction, reagent=record.reagent) if options.per_base == "reactivity" else prediction
        case Matrix():
            with within_memory(record.where), located(record.where):
                given = record.load()
                prediction = matrix_prediction(given, length, options)
            return replace(prediction, assumed_base=record.assumed_base) if isinstance(given, Cells) else prediction
    if record.length not in (None, length):
        raise UserError(f"{record.where}: the structure's length is {record.length} but the reference's is {length}")
    if record.length is None and record.pairs.max(initial=0) >= length:
        raise UserError(f"{record.where}: partner {record.pairs.max() + 1} is out of range 1 to {length}")
    return Prediction(record.pairs, assumed_base=record.assumed_base)
