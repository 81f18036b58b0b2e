"""Worker processes that report as they go, and never outlive the process that started them.

concurrent.futures and loky fail every task when one worker dies, and leave their workers running after kill -9.
"""

import multiprocessing
import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

Task = TypeVar("Task")
Message = TypeVar("Message")

_SECONDS_TO_EXIT = 5
_TASKS_AHEAD = 4  # for each one at once; what they give waits in memory until those before them are done

THREAD_SETTINGS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS")
# Waits for the end of its input, then ends its process group. It is no thread, which C code could keep waiting.
_LIFELINE = ["sh", "-c", "trap '' TERM; read -r _; kill -s TERM 0; sleep 2; kill -s KILL 0"]


@cache
def cores() -> int:
    """Those that this process may use, which its affinity and its cgroup's quota limit."""
    from joblib import cpu_count

    return int(cpu_count())


def in_order(
    submit: Callable[[Task], Future[list[Message]]], tasks: Iterable[Task], at_once: Callable[[], int]
) -> Iterator[Message]:
    """All that the tasks give, in order, as soon as each is done. The number at once may change as they run."""
    waiting = deque(tasks)
    begun: deque[Future[list[Message]]] = deque()
    while waiting or begun:
        running, allowed = [future for future in begun if not future.done()], at_once()
        if begun and begun[0].done():
            yield from begun.popleft().result()
        elif waiting and len(running) < allowed and len(begun) < allowed * _TASKS_AHEAD:
            begun.append(submit(waiting.popleft()))
        else:
            futures.wait(running, return_when=futures.FIRST_COMPLETED)


@dataclass(frozen=True)
class Died:
    reason: str


@dataclass(frozen=True)
class _Done:
    reusable: bool


class Link(Generic[Message]):
    """A worker's line to its pool. Any of its threads may use it."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._workers = 1

    def send(self, message: Message | _Done) -> None:
        with self._lock:
            self._connection.send(message)

    def workers(self) -> int:
        """How many are at work now, this one included."""
        with self._lock:
            while self._connection.poll():
                self._workers = self._connection.recv()
        return self._workers

    def next_task(self) -> Any:
        message = self._connection.recv()
        while isinstance(message, int):  # news for the task that has just ended
            message = self._connection.recv()
        task, self._workers = message
        return task


class Pool(Generic[Task, Message]):
    """Calls `work(task, link)` for each task. If it returns False, the next task gets a new process."""

    def __init__(self, work: Callable[[Task, Link[Message]], bool], tasks: Iterable[Task], size: int) -> None:
        self.work = work
        self.size = size
        self.waiting = deque(tasks)  # more may be added while it runs
        self.busy: dict[Any, tuple[Any, Task]] = {}  # by connection: the process and its task

    def messages(self) -> Generator[tuple[Task, Message | Died], None, None]:
        """What the tasks send, and the death of any worker that ends before its task does."""
        announced = self._workers()
        try:
            while self.waiting or self.busy:
                while self.waiting and len(self.busy) < self.size:
                    self._give_next(*self._start())
                if announced != self._workers():
                    announced = self._workers()
                    for connection in self.busy:
                        _tell(connection, announced)
                for connection in wait(list(self.busy)):
                    yield from self._receive(connection)
        finally:
            for process, _ in self.busy.values():
                process.terminate()
            for connection, (process, _) in self.busy.items():
                _stop(connection, process)

    def _workers(self) -> int:
        return min(self.size, len(self.busy) + len(self.waiting))

    def _receive(self, connection: Any) -> list[tuple[Task, Message | Died]]:
        process, task = self.busy[connection]
        try:
            message = connection.recv()
        except (EOFError, OSError):
            _stop(connection, self.busy.pop(connection)[0])
            return [(task, Died(_cause_of_death(process.exitcode)))]
        if not isinstance(message, _Done):
            return [(task, message)]
        if self.waiting and message.reusable:
            self._give_next(connection, process)
        else:
            _stop(connection, self.busy.pop(connection)[0])
        return []

    def _give_next(self, connection: Any, process: Any) -> None:
        task = self.waiting.popleft()
        self.busy[connection] = process, task
        _tell(connection, (task, self._workers()))

    def _start(self) -> tuple[Any, Any]:
        spawn = multiprocessing.get_context("spawn")
        ours, theirs = spawn.Pipe()
        process = spawn.Process(target=_serve, args=(self.work, theirs))
        # Ctrl-C is ours to handle. An ignored signal stays ignored in the child from its first instruction.
        in_main_thread = threading.current_thread() is threading.main_thread()
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if in_main_thread else None
        try:
            process.start()
        finally:
            if handler is not None:
                signal.signal(signal.SIGINT, handler)
        theirs.close()
        return ours, process


def _tell(connection: Any, message: object) -> None:
    with suppress(OSError):  # it died; the next read says how
        connection.send(message)


def _stop(connection: Any, process: Any) -> None:
    """End a worker, and whatever it has left running."""
    connection.close()
    process.join(_SECONDS_TO_EXIT)
    if os.name == "posix":
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.join()


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"the worker process exited with status {code}"
    name = signal.Signals(-code).name
    hint = "; it may have run out of memory" if name == "SIGKILL" else ""
    return f"the worker process was killed by {name}{hint}"


def _serve(work: Callable[[Any, Link[Any]], bool], connection: Connection) -> None:
    link: Link[Any] = Link(connection)
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # unwinding stops programs and removes their files
        _end_with_parent()
        while True:
            link.send(_Done(work(link.next_task(), link)))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    if parent is not None and os.name == "posix":
        os.setpgid(0, 0)
        subprocess.Popen(_LIFELINE, stdin=parent.sentinel, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
