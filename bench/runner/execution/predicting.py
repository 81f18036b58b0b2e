"""Asking a ready predictor about one job's RNAs: through the cache, and on several cores where that is safe."""

import multiprocessing
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bench.errors import UserError
from bench.models.base import Answer, Context, Fit, NoPrediction, Predictor
from bench.models.caching import CachedPredictor, output_cache, predict_with_progress
from bench.models.gate.thresholds import choose_threshold
from bench.models.gate.values import at_threshold
from bench.runner.execution.job import Job, WithMatrix
from bench.scoring.counts import count_pairs
from bench.scoring.metrics import per_rna
from bench.structure import Prediction, Query
from bench.workers import cores, in_order

Ask = Callable[[Sequence[Query]], Iterable[Answer]]

_CHUNKS_PER_CORE = 16  # so that the cores end together
_MOST_IN_A_CHUNK = 256
_SECONDS_BEFORE_SPLITTING = 1  # about what starting another process costs


def asked_for(job: Job, predictor: Predictor, fit: Fit | None) -> Callable[..., Iterable[Answer]]:
    """Its `predict`, reporting progress. Answers are cached unless they rest on a training that is not kept."""
    if job.terms.protocol == "probe":  # it reports for itself
        return predictor.predict
    if job.terms.splits_by_rna:
        predictor = OnSeveralCores(predictor)
    if fit.id if fit else job.model.cached:
        trained = (job.training_key, fit.id) if fit else ()
        return CachedPredictor(predictor, output_cache(job.inputs, *trained, since=job.fresh_since)).predict
    return partial(predict_with_progress, predictor)


def validate(job: Job, ask: Ask) -> tuple[float | None, float | None]:
    """The threshold that the validation RNAs choose, and their mean F1. Each is None if it is not wanted."""

    def answers() -> Iterator[Answer]:
        yield from ask([rna.query() for rna in job.validation])

    if job.terms.chooses_threshold:
        threshold, f1 = choose_threshold(job.validation, answers())
        return threshold, f1 if job.scores_validation else None
    if job.scores_validation and job.validation:
        with suppress(UserError):  # imported predictions need not cover the validation RNAs
            pairs = [answer.pairs if isinstance(answer, Prediction) else None for answer in answers()]
            if 2 * sum(one is not None for one in pairs) > len(pairs):
                return None, float(per_rna(count_pairs(job.validation, pairs))["bp_f1"].mean())
    return None, None


def predict(
    index: int, job: Job, ask: Ask, threshold: float | None
) -> Generator[tuple[int, WithMatrix], None, list[Answer]]:
    """Yields each matrix as it comes, and returns the answers without them."""
    queries = job.queries
    given: dict[str, Answer] = {}
    for query, answer in zip(queries, ask(queries), strict=True):
        if isinstance(answer, Prediction) and answer.probabilities is not None:
            answer = answer if threshold is None else at_threshold(answer, threshold)
            yield index, WithMatrix(query.id, answer)
            answer = replace(answer, probabilities=None)
        given[query.id] = answer
    answers = [NoPrediction(why) if (why := job.obstacle(query)) else given[query.id] for query in job.test]
    details = [answer.detail for answer in answers if isinstance(answer, NoPrediction) and answer.detail]
    if details and all(isinstance(answer, NoPrediction) for answer in answers):
        raise UserError(f"no RNA was predicted: {details[0]}")
    return answers


@dataclass
class OnSeveralCores:
    """Starts in this process, and goes on in others once the job has proved long and has cores to spare."""

    predictor: Predictor

    def predict(self, queries: Sequence[Query], context: Context) -> Iterator[Answer]:
        size = min(_MOST_IN_A_CHUNK, 1 + len(queries) // (_CHUNKS_PER_CORE * cores()))
        chunks = deque(queries[start : start + size] for start in range(0, len(queries), size))
        split_at = time.monotonic() + _SECONDS_BEFORE_SPLITTING
        while chunks and (context.slots == 1 or time.monotonic() < split_at):
            yield from self.predictor.predict(chunks.popleft(), context)
        if chunks:
            spawn = multiprocessing.get_context("spawn")
            with ProcessPoolExecutor(cores(), spawn, _keep, (self.predictor, context.fresh_since)) as pool:
                yield from in_order(lambda chunk: pool.submit(_predict_kept, chunk), chunks, lambda: context.slots)


_kept: list[Ask] = []  # in one of those other processes


def _keep(predictor: Predictor, fresh_since: float) -> None:
    _kept.append(partial(predictor.predict, context=Context(fresh_since=fresh_since)))


def _predict_kept(queries: Sequence[Query]) -> list[Answer]:
    return list(_kept[0](queries))
