"""Running jobs on a Dask cluster. Workers get each job whole and send what comes of it back; only the driver writes."""

import pickle
import secrets
from collections.abc import Sequence
from functools import partial
from typing import Any

from bench.errors import failing
from bench.runner.execution.job import Events, Failure, Group, Job, Report, WithMatrix, groups
from bench.runner.execution.work import Share, attempt

CONNECT_SECONDS = 10
_SECONDS_TO_SCORE = 600  # a worker whose matrix is not taken in this time has lost its driver


def run_on_cluster(jobs: Sequence[Job], report: Report, address: str, threads: int | None = None) -> Events:
    advice = 'pip install ".[cluster]" in a clone of bench'
    with failing("--scheduler needs the cluster extra", ImportError, advice=advice):
        from distributed import Client
    with failing(f"cannot reach a Dask scheduler at {address}", OSError, ValueError, RuntimeError):
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    with client, failing(f"lost the Dask scheduler at {address}", OSError, advice="finished jobs are kept"):
        yield from _drive(client, jobs, report, threads or 1)


def _drive(client: Any, jobs: Sequence[Job], report: Report, threads: int) -> Events:
    """Events come through a queue, so that a job is stored while the rest of its group still runs."""
    from distributed import Queue

    topic = f"bench-{secrets.token_hex(8)}"
    client.subscribe_topic(topic, lambda event: report(*event[1]))
    events = Queue(topic, client)
    running: dict[str, tuple[Any, Group]] = {}
    unfinished = set(range(len(jobs)))

    def submit(group: Group) -> None:
        name = f"{topic}-{min(group)}"
        # Not as arguments, since Dask would search their thousands of RNAs for futures.
        future = client.submit(partial(_run_remotely, group, topic, name, threads), key=name)
        running[name] = future, group
        future.add_done_callback(lambda _: events.put([name, None]))

    for group in groups(jobs):
        submit(group)
    while running:
        name, pickled = events.get()
        if pickled is None:
            future, group = running.pop(name)
            if left := [index for index in group if index in unfinished]:
                yield left[0], _why_it_ended(future)
            if left[1:]:
                submit({index: group[index] for index in left[1:]})
            continue
        index, event = pickle.loads(pickled)
        if index in unfinished:  # Dask starts a whole group again when its worker dies
            yield index, event
        if isinstance(event, WithMatrix):
            Queue(name, client).put("scored")
        else:
            unfinished.discard(index)
    events.close()


def _why_it_ended(future: Any) -> Failure:
    """Its workers kept dying, or could not unpickle it."""
    if future.cancelled():
        return Failure("the cluster cancelled it")
    error = future.exception()
    return Failure(f"{type(error).__name__}: {error}")


def _run_remotely(group: Group, topic: str, name: str, threads: int) -> None:
    from distributed import Queue, get_client, get_worker

    worker, events, receipts = get_worker(), Queue(topic, get_client()), Queue(name, get_client())
    for index, event in attempt(group, lambda: Share(threads), lambda *progress: worker.log_event(topic, progress)):
        events.put([name, pickle.dumps((index, event))])
        if isinstance(event, WithMatrix):  # or they would pile up in the scheduler
            receipts.get(timeout=_SECONDS_TO_SCORE)
