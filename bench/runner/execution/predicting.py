"""Asking a ready predictor about one job's test RNAs, one at a time."""

from collections.abc import Generator, Iterable, Sequence
from dataclasses import replace

from bench.errors import UserError
from bench.models.base import Answer, Context, NoPrediction, Predictor
from bench.models.caching import CachedPredictor, predict_with_progress
from bench.models.gate.thresholds import at_threshold, choose_threshold
from bench.runner.execution.job import Ahead, Job
from bench.structure import Prediction, Query


def predict(
    index: int, job: Job, predictor: Predictor, context: Context
) -> Generator[tuple[int, Ahead], None, tuple[list[Answer], float | None]]:
    """Yields each matrix as it comes. Returns the answers without them, and the threshold if one was chosen."""
    threshold = _choose_threshold(job, predictor, context) if job.model.validates_threshold else None
    queries = job.queries
    given: dict[str, Answer] = {}
    for query, answer in zip(queries, _answers(job, predictor, queries, context), strict=True):
        if isinstance(answer, Prediction) and answer.probabilities is not None:
            if threshold is not None:
                answer = at_threshold(answer, threshold)
            yield index, Ahead(query.id, answer)
            answer = replace(answer, probabilities=None)
        given[query.id] = answer
    too_long = NoPrediction(f"longer than {job.model.max_length:,} nt")
    answers = [given.get(query.id, too_long) for query in job.test]
    details = [answer.detail for answer in answers if isinstance(answer, NoPrediction) and answer.detail]
    if details and all(isinstance(answer, NoPrediction) for answer in answers):
        raise UserError(f"no RNA was predicted: {details[0]}")
    return answers, threshold


def _answers(job: Job, predictor: Predictor, queries: Sequence[Query], context: Context) -> Iterable[Answer]:
    if job.model.protocol == "probe" or isinstance(predictor, CachedPredictor):  # these report their own progress
        return predictor.predict(queries, context)
    return predict_with_progress(predictor, queries, context)


def _choose_threshold(job: Job, predictor: Predictor, context: Context) -> float:
    def answers() -> Iterable[Answer]:
        yield from _answers(job, predictor, [rna.query() for rna in job.validation], context)

    return choose_threshold(job.validation, answers())[0]
