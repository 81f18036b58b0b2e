"""Running an external program: from an argument list, never through a shell, and within limits of time and output."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event, Thread
from typing import IO, Any

from bench.errors import UserError

OUTPUT_LIMIT = 256 * 2**20  # bytes of standard output, when that is the answer
TAIL = 16 * 2**10  # bytes kept from the end of anything else that a program prints

_GUARD = Path(__file__).with_name("guard.py")
_SECONDS_BETWEEN_CHECKS = 0.1

Variables = Mapping[str, str]


class ProgramFailed(UserError):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(detail or reason)
        self.reason = reason


def find_program(program: str, folder: Path | None, variables: Variables | None = None) -> Path:
    named = Path(folder or ".", program).absolute() if "/" in program else program
    found = shutil.which(named, path=(variables or os.environ).get("PATH"))
    if not found:
        raise UserError(f"the program {program!r} is not on PATH, or is not executable")
    return Path(found)


@contextmanager
def started(
    arguments: Sequence[str], folder: Path | None, variables: Variables | None, **streams: Any
) -> Iterator["subprocess.Popen[bytes]"]:
    """The running program. Neither it nor anything that it starts outlives this block, or bench."""
    find_program(arguments[0], folder, variables)
    if os.name != "posix":
        process = subprocess.Popen(arguments, cwd=folder, env=variables, **streams)
        try:
            yield process
        finally:
            process.kill()
        return
    theirs, lifeline = os.pipe()
    with open(lifeline, "wb") as held:
        guarded = [sys.executable, "-I", "-S", str(_GUARD), str(theirs), *arguments]
        try:
            process = subprocess.Popen(
                guarded, cwd=folder, env=variables, pass_fds=[theirs], start_new_session=True, **streams
            )
        except OSError as error:
            raise ProgramFailed("the program failed", f"cannot start {arguments[0]!r}: {error.strerror}") from None
        finally:
            os.close(theirs)
        try:
            yield process
        finally:
            held.close()
            process.wait()


class Capture(Thread):
    """Drains a pipe as the program writes to it, and keeps its last `limit` bytes."""

    def __init__(self, pipe: IO[bytes] | None, limit: int = TAIL) -> None:
        super().__init__(daemon=True)
        assert pipe is not None
        self.pipe, self.limit = pipe, limit
        self.kept = bytearray()
        self.overflowed = False
        self.start()

    def run(self) -> None:
        with self.pipe:
            while block := os.read(self.pipe.fileno(), 2**16):
                self.kept += block
                if len(self.kept) > self.limit:
                    self.overflowed = True
                    del self.kept[: -self.limit]

    def finished(self) -> bytes:
        self.join(5)  # outside Linux, a daemon may keep the pipe open
        return bytes(self.kept)


def run_program(
    arguments: Sequence[str],
    seconds: float,
    folder: Path | None = None,
    stdin: str = "",
    *,
    variables: Variables | None = None,
    as_log: bool = False,
    stop: Event | None = None,
) -> bytes:
    """Its standard output. `as_log` gives the end of both its outputs instead, however much it prints."""
    name = Path(arguments[0]).name
    deadline = time.monotonic() + seconds
    with TemporaryFile() as given:
        given.write(stdin.encode())
        given.seek(0)
        stderr = subprocess.STDOUT if as_log else subprocess.PIPE
        with started(arguments, folder, variables, stdin=given, stdout=subprocess.PIPE, stderr=stderr) as process:
            output = Capture(process.stdout, TAIL if as_log else OUTPUT_LIMIT)
            errors = output if as_log else Capture(process.stderr)
            while output.is_alive() and process.poll() is None and (as_log or not output.overflowed):
                if stop and stop.is_set():
                    raise CancelledError  # nobody is waiting for its answer any more
                if time.monotonic() > deadline:
                    reason = f"over the time limit of {seconds:g} s"
                    raise ProgramFailed(reason, f"{name} ran {reason}")
                output.join(_SECONDS_BETWEEN_CHECKS)
    printed = output.finished()
    if output.overflowed and not as_log:
        reason = f"over the output limit of {OUTPUT_LIMIT // 2**20} MiB"
        raise ProgramFailed(reason, f"{name} printed {reason}; have it write to {{output}}")
    if process.returncode:
        raise ProgramFailed("the program failed", exit_message(name, process.returncode, errors.finished() or printed))
    return printed


def exit_message(name: str, status: int, said: bytes) -> str:
    last_words = " ".join(said[-TAIL:].decode(errors="replace").split())[-500:]
    return f"{name} exited with status {status}: {last_words}".removesuffix(": ")
