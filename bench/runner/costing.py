"""Measuring a model's processor time and peak memory on random RNAs, each length in a fresh process with one thread."""

import math
import os
import random
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from bench.errors import UserError
from bench.machine import cpu_name
from bench.models.base import Context, Model, NoPrediction, Predictor
from bench.models.python.objects import Python
from bench.results.records import Cost
from bench.runner.execution.job import Failure, obstacle
from bench.structure import Query
from bench.workers import THREAD_SETTINGS, Died, Link, Pool

RNAS_BY_LENGTH = {100: 10, 300: 3, 1000: 1, 3000: 1}
_TINY = 12  # nt; folding this takes no time, so all that such RNAs cost is start-up
_ALIGNMENT_ROWS = 10
_CLOCK_FACTOR = 3  # how much longer than its processor time a program may take on a busy machine
_LEAST_SECONDS = 1e-4  # a difference of two timings can come out below zero


@dataclass(frozen=True)
class Timing:
    seconds: float  # for one RNA
    start_up_seconds: float
    peak_megabytes: float


def timings(model: Model, time_limit: float, say: Callable[[str], None]) -> tuple[dict[int, Timing], str]:
    """By length, as far as it gets, and why it gets no further."""
    if os.name != "posix":
        raise UserError("measuring a cost needs Linux or macOS")
    if isinstance(model, Python) and model.runs_elsewhere:  # its interpreter outlives each timing
        raise UserError("a Python model in another environment cannot be timed; run it as a `command`")
    model.set_up(Context(progress=lambda note, done, total: say(note)))  # installing is no part of the cost
    found: dict[int, Timing] = {}
    for length in RNAS_BY_LENGTH:
        if reason := obstacle(model, _random_queries(model, length, 1)[0]):
            return found, f"it takes no RNA {reason}"
        ((_, message),) = Pool(partial(_measure, model, time_limit), [(length, RNAS_BY_LENGTH[length])], 1).messages()
        killed = isinstance(message, Died) and "SIGXCPU" in message.reason
        if killed or (isinstance(message, Timing) and message.seconds > time_limit):
            return found, f"over {time_limit:g} s at {length:,} nt"
        if not isinstance(message, Timing):
            if not found:
                raise UserError(message.reason)
            say(message.reason)  # it may name a path, so it is not stored
            return found, f"it failed at {length:,} nt"
        found[length] = message
    return found, ""


def cost_of(found: dict[int, Timing], stopped: str, rnafolds: dict[int, Timing], time_limit: float) -> Cost:
    def rounded(value: float) -> float:
        return float(f"{value:.3g}")

    return Cost(
        processor=cpu_name(),
        lengths=list(found),
        seconds=[rounded(one.seconds) for one in found.values()],
        times_rnafold=[rounded(one.seconds / rnafolds[length].seconds) for length, one in found.items()],
        peak_megabytes=[rounded(one.peak_megabytes) for one in found.values()],
        start_up_seconds=rounded(min((one.start_up_seconds for one in found.values()), default=0)),
        time_limit=time_limit,
        stopped=stopped,
    )


def _measure(model: Model, time_limit: float, rnas: tuple[int, int], link: Link[Timing | Failure]) -> bool:
    """As many tiny RNAs go through first, in as many calls, and what they cost is taken off."""
    import resource

    from threadpoolctl import threadpool_limits

    def usage() -> list["resource.struct_rusage"]:
        return [resource.getrusage(whose) for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]

    def timed(model: Model, length: int, count: int) -> float:
        assert isinstance(model, Predictor)
        queries, before = _random_queries(model, length, count), sum(one.ru_utime + one.ru_stime for one in usage())
        failed = [answer for answer in model.predict(queries, Context()) if isinstance(answer, NoPrediction)]
        seconds = sum(one.ru_utime + one.ru_stime for one in usage()) - before
        if failed and seconds < time_limit * count and "time limit" not in failed[0].reason:  # or else it was stopped
            raise UserError(failed[0].detail or failed[0].reason)
        return math.inf if failed else seconds

    length, count = rnas
    os.environ.update(dict.fromkeys(THREAD_SETTINGS, "1"))
    try:
        with threadpool_limits(1):
            start_up, idle = timed(model, _TINY, 1), timed(model, _TINY, count)
            most = math.ceil(time.process_time() + idle + time_limit * count) + 1
            for limit, value in ((resource.RLIMIT_CPU, most), (resource.RLIMIT_CORE, 0)):  # its programs inherit both
                resource.setrlimit(limit, (value, resource.getrlimit(limit)[1]))
            # A program may wait for ever for a process of its own that the limit has killed.
            patience = {"timeout": _CLOCK_FACTOR * most} if "timeout" in type(model).model_fields else {}
            seconds = max(_LEAST_SECONDS, (timed(model.model_copy(update=patience), length, count) - idle) / count)
        link.send(Timing(seconds, start_up, _peak_megabytes(*(one.ru_maxrss for one in usage()))))
    except Exception as error:
        link.send(Failure.of(error))
    return False


def _peak_megabytes(own: int, childrens: int) -> float:
    if sys.platform == "darwin":
        return max(own, childrens) / 2**20
    # Linux counts the peak of the process that started this one into `own`.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return max(int(status["VmHWM"].split()[0]), childrens) / 2**10


def _random_queries(model: Model, length: int, count: int) -> list[Query]:
    """The same sequences for every model. An alignment's other rows differ at about a sixth of the bases."""
    queries = []
    for number in range(count):
        dice = random.Random(f"cost|{length}|{number}")
        sequence = "".join(dice.choices("ACGU", k=length))
        rows = ("".join(dice.choice(base * 14 + "ACGU") for base in sequence) for _ in range(_ALIGNMENT_ROWS - 1))
        alignment = (sequence, *rows) if "alignment" in model.inputs else None
        reactivity = np.array([dice.expovariate(2) for _ in sequence]) if "reactivity" in model.inputs else None
        queries.append(Query(f"random{number}", sequence, reactivity, alignment))
    return queries
