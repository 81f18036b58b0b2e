"""What a worker does with a group of jobs: set the model up, train it once, then predict each job's test RNAs."""

import copy
import platform
import random
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from bench.hashing import digest
from bench.machine import cpu_name, installed_version
from bench.models.base import Context, Fit, Inspector, PairedProbabilities, Predictor, Representation, Trainable
from bench.results.schema import Environment
from bench.runner.execution.job import Events, Failure, Group, Job, Outcome, Report, WithMatrix
from bench.runner.execution.predicting import asked_for, predict, validate
from bench.runner.progress import Throttle
from bench.structure import Floats, Query

CURVE_SAMPLE = 256  # test RNAs in the held-out curve

_RECORDED = {name: name for name in ("bench", "numpy", "scipy", "torch", "transformers", "multimolecule")}
_RECORDED["RNA"] = "ViennaRNA"  # by module: the packages whose versions a job records, if it loaded them


@dataclass(frozen=True)
class Share:
    """How much of its machine a worker may use just now."""

    threads: int
    slots: int = 1


def attempt(group: Group, share: Callable[[], Share], report: Report, *, only_embedding: bool = False) -> Events:
    """A failure before or in the training ends every job of the group; any other ends only its own.

    `only_embedding` leaves a representation's vectors in the cache, and gives no event but a failure.
    """
    throttle, waiting = Throttle(report), dict(group)
    first = next(iter(group.values()))
    context = Context(seed=first.seed, fresh_since=first.fresh_since, forced_since=first.forced_since)

    def start(index: int) -> None:
        """Send the context's progress to this job's line. Each step of it also brings the share up to date."""

        def progress(note: str, done: int, total: int) -> None:
            now = share()
            context.threads, context.slots = now.threads, now.slots
            throttle(index, note, done, total)

        context.progress, context.fold, context.folds_overlap = progress, group[index].fold, group[index].folds_overlap
        progress("starting", 0, 1)

    try:
        start(min(group))
        first.model.set_up(context)
        notes = yield from _inspect(waiting)
        while waiting:
            with _one_thread_sums(first):
                if only_embedding:
                    return _embed(waiting, context)
                for index, event in _share_one_training(waiting, notes, context, start):
                    if not isinstance(event, WithMatrix):
                        throttle.flush()
                    yield index, event
    except (Exception, SystemExit) as error:
        for index in waiting:
            yield index, Failure.of(error)
    finally:
        throttle.flush()


def _inspect(waiting: Group) -> Generator[tuple[int, Failure], None, dict[int, dict[str, int]]]:
    """Each job's notes. A job whose RNAs the model refuses fails, and leaves `waiting`."""
    notes = {}
    for index, job in list(waiting.items()):
        try:
            known = [rna.query() for rna in job.train + job.validation]
            notes[index] = job.model.inspect(known + job.queries) if isinstance(job.model, Inspector) else {}
        except Exception as error:
            del waiting[index]
            yield index, Failure.of(error)
    return notes


@contextmanager
def _one_thread_sums(job: Job) -> Iterator[None]:
    """A library that splits its sums among threads rounds differently for each number of them."""
    if job.terms.protocol == "probe":
        import torch

        torch.set_num_threads(1)
    with threadpool_limits(1):
        yield


def _share_one_training(
    waiting: Group, notes: dict[int, dict[str, int]], context: Context, start: Callable[[int], None]
) -> Events:
    """Takes each job out of `waiting` as it starts. It leaves some only if the trained model cannot be copied."""
    first = _as_cached(waiting, context)
    curves = _HeldOutCurves(waiting)
    context.observe = curves.observe
    start(next(iter(waiting)))
    trained, fit = _fit(first, context)
    validation_paired = curves.latest([rna.query() for rna in first.validation])
    rewind_random_state = _bookmark_random_state()
    for index in list(waiting):
        start(index)
        job = waiting.pop(index)
        own = _independent_copy(trained) if waiting and job.terms.learns_from == "task" else trained
        rewind_random_state()
        try:
            ask = partial(asked_for(first, trained if own is None else own, fit), context=context)
            threshold, f1 = validate(job, ask)
            answers = yield from predict(index, job, ask, threshold)
            about = notes[index], _environment(context), context.parameter_count
            yield index, Outcome(answers, fit, *about, curves.snapshots[index], validation_paired, threshold, f1)
        except (Exception, SystemExit) as error:
            yield index, Failure.of(error)
        if own is None:
            return


def _as_cached(group: Group, context: Context) -> Job:
    """The group as one job with all its test RNAs, under the key by which the caches know its model.

    An environment that is built again may hold other versions, so those are in that key.
    """
    job = next(iter(group.values()))
    additions = [part for part in (context.packages, job.scope) if part]
    context.training_key = digest([*(job.inputs[name] for name in ("protocol", "training RNAs", "seed")), *additions])
    revision = digest([job.inputs["revision"], *additions]) if additions else job.inputs["revision"]
    test = list(dict.fromkeys(query for member in group.values() for query in member.queries))
    # Training may leave state on the model, so it gets a copy.
    return replace(job, model=job.model.model_copy(), test=test, inputs=job.inputs | {"revision": revision})


def _embed(group: Group, context: Context) -> None:
    from bench.probe.fitting import prepare_probe

    job = _as_cached(group, context)
    prepare_probe(job.model, job.train, job.validation, job.test, job.inputs, context)


def _fit(job: Job, context: Context) -> tuple[Predictor, Fit | None]:
    """Here each of the three protocols becomes a predictor."""
    if isinstance(job.model, Representation):
        from bench.probe.fitting import fit_probe

        return fit_probe(job.model, job.probe, job.train, job.validation, job.test, job.inputs, context)
    if isinstance(job.model, Trainable):
        return job.model, job.model.fit(job.train, job.validation, context)
    assert isinstance(job.model, Predictor), f"kind {job.model.kind!r} has neither embed nor predict"
    return job.model, None


def _independent_copy(predictor: Predictor) -> Predictor | None:
    """A trained model may change as it predicts. None if it holds what cannot be copied, such as an open file."""
    try:
        return copy.deepcopy(predictor)
    except Exception:  # copying runs the user's code
        return None


def _bookmark_random_state() -> Callable[[], None]:
    """A function that puts the global generators back where they are now."""
    torch = sys.modules.get("torch")
    pythons, numpys = random.getstate(), np.random.get_state()
    torchs = torch.get_rng_state() if torch else None
    cudas = torch.cuda.get_rng_state_all() if torch and torch.cuda.is_initialized() else []

    def rewind() -> None:
        random.setstate(pythons)
        np.random.set_state(numpys)
        if torch:
            torch.set_rng_state(torchs)
            torch.cuda.set_rng_state_all(cudas)

    return rewind


def _environment(context: Context) -> Environment:
    """This process's, with the versions of what the model ran outside it."""
    loaded = [package for module, package in _RECORDED.items() if module in sys.modules]
    versions = {package: found for package in loaded if (found := installed_version(package))}
    return Environment(cpu=cpu_name(), packages={"python": platform.python_version()} | versions | context.packages)


class _HeldOutCurves:
    """What a model says of a sample of each job's test RNAs, epoch by epoch."""

    def __init__(self, group: Group) -> None:
        self.queries = {index: job.queries for index, job in group.items()}
        self.snapshots: dict[int, list[dict[str, Floats]]] = {index: [] for index in group}
        self.latest: Callable[[list[Query]], dict[str, Floats]] = lambda queries: {}

    def observe(self, probabilities: PairedProbabilities) -> None:
        self.latest = lambda queries: dict(zip((one.id for one in queries), probabilities(queries), strict=True))
        for index, queries in self.queries.items():
            self.snapshots[index].append(self.latest(sorted(queries, key=lambda one: digest(one.id))[:CURVE_SAMPLE]))
