"""Running jobs on this machine: in worker processes, so that a crash costs one job and no more."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from functools import partial
from multiprocessing.connection import Connection, wait
from typing import Any

from bench.runner.job import Failure, Job, Outcome, attempt
from bench.runner.progress import throttled

Report = Callable[[int, str, int, int], None]  # a job's index, then its note, done and total
Outcomes = Generator[tuple[int, Outcome | Failure], None, None]

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_cores(wanted: int, jobs: int, threads: int | None = None) -> tuple[int, int]:
    """(workers, threads each), whose product is at most the number of cores."""
    workers = max(1, min(wanted, jobs, cores()))
    return workers, min(threads or cores(), cores() // workers)


def run_in_process(jobs: Sequence[Job], report: Report) -> Outcomes:
    """For the Python API, whose models may exist only in this interpreter."""
    torch = sys.modules.get("torch")
    callers_threads = torch.get_num_threads() if torch else 0
    try:
        for index, job in enumerate(jobs):
            yield index, attempt(job, cores(), throttled(partial(report, index)))
    finally:
        if torch:  # the probe sets it to 1
            torch.set_num_threads(callers_threads)


def run_in_workers(jobs: Sequence[Job], report: Report, wanted: int, threads: int | None = None) -> Outcomes:
    count, threads = share_cores(wanted, len(jobs), threads)
    waiting = deque(enumerate(jobs))
    workers: dict[Any, tuple[Any, int]] = {}  # connection -> (process, index of its job)

    def give_next(connection: Any, process: Any) -> None:
        index, job = waiting.popleft()
        workers[connection] = process, index
        report(index, "starting", 0, 1)
        try:
            connection.send(job)
        except OSError:  # it died; the next read says how
            return

    try:
        while waiting or workers:
            while waiting and len(workers) < count:
                give_next(*_start_worker(threads))
            ready: list[Any] = wait(list(workers))
            for connection in ready:
                process, index = workers[connection]
                try:
                    message = connection.recv()
                except (EOFError, OSError):
                    process.join()
                    message = Failure(_cause_of_death(process.exitcode))
                if isinstance(message, tuple):
                    report(index, *message)
                    continue
                if waiting and not isinstance(message, Failure):
                    give_next(connection, process)
                else:
                    del workers[connection]
                    _stop(process, connection)
                yield index, message
    finally:
        for connection, (process, _) in workers.items():
            process.terminate()
            _stop(process, connection)


def _stop(process: Any, connection: Any) -> None:
    connection.close()
    process.join(5)
    process.kill()


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"the worker process exited with status {code}"
    hint = "; it may have run out of memory" if -code == getattr(signal, "SIGKILL", None) else ""
    return f"the worker process was killed by {signal.Signals(-code).name}{hint}"


def _start_worker(threads: int) -> tuple[Any, Any]:
    spawn = multiprocessing.get_context("spawn")
    ours, theirs = spawn.Pipe()
    process = spawn.Process(target=_work, args=(theirs, threads))
    # Ctrl-C is the driver's to handle. An ignored signal stays ignored in the child from its first instruction.
    in_main_thread = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
    try:
        process.start()
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
    theirs.close()
    return ours, process


def _work(connection: Connection, threads: int) -> None:
    os.environ.update(dict.fromkeys(_THREAD_SETTINGS, str(threads)))
    threading.Thread(target=_exit_with_driver, daemon=True).start()
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        while True:
            connection.send(attempt(connection.recv(), threads, throttled(lambda *event: connection.send(event))))
    except (EOFError, OSError, KeyboardInterrupt):
        return


def _interrupt(number: int, frame: object) -> None:
    raise KeyboardInterrupt  # unwinding stops any external program and removes its files


def _exit_with_driver() -> None:
    driver = multiprocessing.parent_process()
    assert driver is not None
    driver.join()
    os.kill(os.getpid(), signal.SIGTERM)
    threading.Event().wait(3)
    os._exit(1)
