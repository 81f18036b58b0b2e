"""Running jobs on this machine: in worker processes, so that a crash costs one job and no more."""

import os
import sys
from collections.abc import Hashable, Sequence
from contextlib import closing
from functools import partial
from typing import Any, Literal

from bench.machine import memory
from bench.models.base import Terms
from bench.runner.execution.job import Events, Failure, Group, Job, Report, WithMatrix, groups
from bench.runner.execution.work import Share, attempt
from bench.workers import THREAD_SETTINGS, Died, Link, Pool, cores

_Message = tuple[int, Any]  # a job's index, with one of its events or a tuple that tells its progress
_Part = Literal["all", "embedding", "the rest"]  # what a pool does of each job

_SHARE_OF_MEMORY = 0.8


def share_cores(wanted: int, jobs: int, threads: int | None = None) -> tuple[int, int]:
    """(workers, threads each), whose product is at most the number of cores."""
    workers = max(1, min(wanted, jobs, cores()))
    return workers, min(threads or cores(), cores() // workers)


def run_in_process(jobs: Sequence[Job], report: Report) -> Events:
    """For the Python API, whose models may exist only in this interpreter."""
    torch = sys.modules.get("torch")
    callers_threads = torch.get_num_threads() if torch else 0
    try:
        for group in groups(jobs):
            yield from attempt(group, lambda: Share(cores()), report)
    finally:
        if torch:  # the probe sets it to 1
            torch.set_num_threads(callers_threads)


def run_in_workers(jobs: Sequence[Job], report: Report, wanted: int | None, threads: int | None = None) -> Events:
    """`wanted` jobs at once. By default, first one at a time what wants the machine to itself, then as many as fit.

    An encoder wants it only for its passes, so its probes train side by side.
    """
    waiting = groups(jobs)
    encoders = {_passes(group): group for group in waiting if _terms(group).alone and _terms(group).protocol == "probe"}
    alone = [group for group in waiting if _terms(group).alone and _terms(group).protocol != "probe" and not wanted]
    shared = [group for group in waiting if not any(group is other for other in alone)]
    at_once = wanted or as_many_as_fit(max((job.megabytes for group in shared for job in group.values()), default=1))
    yield from _in_a_pool(alone, report, 1, threads)
    failed = set()
    if side_by_side := share_cores(at_once, len(shared))[0] > 1:
        with closing(_in_a_pool(list(encoders.values()), report, 1, threads, "embedding")) as failures:
            for index, failure in failures:
                failed.add(index)
                yield index, failure
    left = [{index: job for index, job in group.items() if index not in failed} for group in shared]
    yield from _in_a_pool(list(filter(None, left)), report, at_once, threads, "the rest" if side_by_side else "all")


def _terms(group: Group) -> Terms:
    return next(iter(group.values())).terms


def _passes(group: Group) -> Hashable:
    """The same for all layers and seeds of one encoder on the same RNAs, since one job's passes serve them all."""
    return tuple((job.model.origin, job.inputs["training RNAs"], job.inputs["test RNAs"]) for job in group.values())


def as_many_as_fit(megabytes: float) -> int:
    """How many processes of this size the machine's cores and memory allow."""
    return max(1, int(min(cores(), _SHARE_OF_MEMORY * memory() / 2**20 / megabytes)))


def _in_a_pool(waiting: list[Group], report: Report, wanted: int, threads: int | None, part: _Part = "all") -> Events:
    pool = Pool(partial(_work, wanted, threads, part), waiting, share_cores(wanted, len(waiting))[0])
    unfinished = {index for group in waiting for index in group}
    with closing(pool.messages()) as messages:
        for group, message in messages:
            if isinstance(message, Died):
                if left := [index for index in group if index in unfinished]:
                    yield left[0], Failure(message.reason)
                if left[1:]:
                    pool.waiting.append({index: group[index] for index in left[1:]})
            elif isinstance(message[1], tuple):
                report(message[0], *message[1])
            else:
                if not isinstance(message[1], WithMatrix):
                    unfinished.remove(message[0])
                yield message


def _work(wanted: int, most_threads: int | None, part: _Part, group: Group, link: Link[_Message]) -> bool:
    """False if the process is not to be used again: after a failure, or once it may hold a user's modules."""

    def share() -> Share:
        """The last jobs of a run get the cores that the others have left."""
        workers, threads = share_cores(wanted, link.workers(), most_threads)
        return Share(threads, slots=min(threads, wanted // workers))

    def report(index: int, *progress: Any) -> None:
        link.send((index, progress))

    os.environ.update(dict.fromkeys(THREAD_SETTINGS, str(share().threads)))
    succeeded = True
    for index, event in attempt(group, share, report, only_embedding=part == "embedding"):
        link.send((index, event))
        succeeded &= not isinstance(event, Failure)
    was_embedded = part == "the rest" and _terms(group).protocol == "probe"  # so its vectors came from the cache
    return succeeded and (was_embedded or not _terms(group).project)
