"""From what files or a model hold to an answer for each RNA."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from bench.errors import located
from bench.models.base import Answer, NoPrediction
from bench.reading.chemistry import OffByOne, Roots, Shifts
from bench.reading.file import File, within_memory
from bench.reading.matching import check_sequence, match, match_predictions
from bench.reading.matrix import Cells, Matrix, as_array, checked_matrix, checked_numbers
from bench.reading.options import MatrixOptions, PredictionOptions
from bench.reading.reactivities.profile import Profile
from bench.reading.reader import read_predictions
from bench.reading.record import Record
from bench.scoring.probabilities import decode, first_threshold
from bench.structure import Prediction, Query

_ABSENT = NoPrediction("not in the files")


def read_answers(
    files: Iterable[File], queries: Sequence[Query], label: str, options: PredictionOptions, *, alone: bool = False
) -> Iterator[Answer]:
    """Each query's answer from files of any format. `alone` says that all they hold is about the one RNA."""
    found = read_predictions(files, label, options)
    if alone and not isinstance(found[0], Matrix):
        found = [replace(one, id=queries[0].id, named=True) for one in found]
    yield from matched_answers(found, queries, label, options)


def matrix_prediction(value: Any, query: Query, options: MatrixOptions) -> Prediction:
    """The prediction that an array, a tensor, a sparse matrix or a list of cells stands for."""
    matrix = checked_matrix(value if isinstance(value, Cells) else as_array(value), len(query.sequence), options)
    return Prediction(decode(matrix, first_threshold(options)), probabilities=matrix, decoded=True)


def per_base_prediction(value: Any, query: Query, options: MatrixOptions) -> Prediction:
    """The prediction that one number for each base stands for, by the meaning that `per_base` states."""
    numbers = checked_numbers(value, len(query.sequence), options)
    if options.per_base == "reactivity":
        return Prediction(reactivity=numbers)
    return Prediction(paired=numbers if options.per_base == "paired" else 1 - numbers)


def matched_answers(
    found: Sequence[Record], queries: Sequence[Query], label: str, options: PredictionOptions
) -> Iterable[Answer]:
    if matrices := [one for one in found if isinstance(one, Matrix)]:
        return _matrix_answers(matrices, queries, label, options)
    if profiles := [one for one in found if isinstance(one, Profile)]:
        matched = zip(queries, match(queries, profiles, label, options), strict=True)
        return [_profile_answer(profile, query, options) if profile else _ABSENT for query, profile in matched]
    return [_ABSENT if one is None else Prediction(one) for one in match_predictions(queries, found, label, options)]


def _profile_answer(profile: Profile, query: Query, options: MatrixOptions) -> Answer:
    check_sequence(query, profile)
    values = profile.values if profile.length else profile.fitted(len(query.sequence))
    with located(profile.where):
        return per_base_prediction(values, query, options)


def _matrix_answers(
    matrices: Sequence[Matrix], queries: Sequence[Query], label: str, options: PredictionOptions
) -> Iterator[Answer]:
    listed, cropped = Shifts(), Shifts()
    roots = Roots(ruled_out=options.logits or options.square_roots is not None)
    for query, matrix in zip(queries, match(queries, matrices, label, options), strict=True):
        answer: Answer = _ABSENT
        if matrix:
            check_sequence(query, matrix)
            with within_memory(matrix.where), located(matrix.where):
                given = matrix.load()
                answer = matrix_prediction(given, query, options)
            assert answer.pairs is not None and answer.probabilities is not None
            roots.add(answer.probabilities)
            if isinstance(given, Cells) and matrix.assumed_base is not None:
                listed.add(query.sequence, answer.pairs, matrix.assumed_base)
            elif options.padded or any(options.trim):
                cropped.add(query.sequence, answer.pairs)
        if query is queries[-1]:  # before the last answer, after which a caller need not come back
            listed.check_base(label)
            _check_trim(cropped, options, label)
            roots.check(label)
        yield answer


def _check_trim(shifts: Shifts, options: MatrixOptions, label: str) -> None:
    for shift in (-1, 1):
        start = options.trim[0] - shift
        end = max(0, options.trim[1] + shift)
        if shifts.favour(shift) and start >= 0:
            raise OffByOne(
                f"{label}: the matrices seem to be cut in the wrong place ({shifts.evidence(shift)}); "
                f"set trim = [{start}, {end}] or --trim {start},{end}"
            )
