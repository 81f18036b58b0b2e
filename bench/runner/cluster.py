"""Running jobs on a Dask cluster. Workers get each job whole and send its outcome back; only the driver writes."""

import secrets
from collections.abc import Sequence
from typing import Any

from bench.errors import UserError
from bench.runner.job import Failure, Job, Outcome, attempt
from bench.runner.local import Outcomes, Report
from bench.runner.progress import throttled

CONNECT_SECONDS = 10


def run_on_cluster(jobs: Sequence[Job], report: Report, address: str, threads: int | None = None) -> Outcomes:
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise UserError('--scheduler needs the cluster extra: pip install ".[cluster]" in a clone of bench') from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"cannot reach a Dask scheduler at {address} ({error})") from None
    with client:
        topic = f"bench-{secrets.token_hex(8)}"
        client.subscribe_topic(topic, lambda event: report(*event[1]))
        futures = {
            client.submit(_RemoteJob(job, index, topic, threads or 1), key=f"{topic}-{index}"): index
            for index, job in enumerate(jobs)
        }
        for future in as_completed(futures, loop=client.loop):
            try:
                outcome = future.result()
            except Exception as error:  # its workers kept dying, or could not unpickle it
                outcome = Failure(f"{type(error).__name__}: {error}")
            yield futures[future], outcome


class _RemoteJob:
    """A plain object, because Dask would search a dataclass's thousands of RNAs for futures."""

    def __init__(self, job: Job, index: int, topic: str, threads: int) -> None:
        self.job, self.index, self.topic, self.threads = job, index, topic, threads

    def __call__(self) -> Outcome | Failure:
        from distributed import get_worker

        def send(*event: Any) -> None:
            get_worker().log_event(self.topic, (self.index, *event))

        send("starting", 0, 1)
        return attempt(self.job, self.threads, throttled(send))
