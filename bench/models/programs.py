"""Running an external program: from an argument list, never through a shell, and with a time limit."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bench.errors import UserError


class ProgramFailed(UserError):
    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(detail or reason)
        self.reason = reason


def fill(arguments: Sequence[str], values: Mapping[str, object]) -> list[str]:
    """Replace each known {name}. Other braces belong to the program."""
    return [re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), part) for part in arguments]


def run_program(arguments: Sequence[str], seconds: float, folder: Path | None = None, stdin: str = "") -> bytes:
    """Its standard output. Whatever it started is stopped with it."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(arguments, stdin=pipe, stdout=pipe, stderr=pipe, cwd=folder, start_new_session=True)
    except OSError as error:
        raise UserError(f"cannot start {arguments[0]!r}: {error.strerror}") from None
    with process:
        try:
            output, errors = process.communicate(stdin.encode(), seconds)
        except subprocess.TimeoutExpired:
            reason = f"over the time limit of {seconds:g} s"
            raise ProgramFailed(reason, f"{arguments[0]} ran {reason}") from None
        finally:
            with suppress(OSError, AttributeError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
    if process.returncode:
        said = " ".join((errors or output).decode(errors="replace").split())[-300:]
        raise ProgramFailed("the program failed", f"{arguments[0]} exited with status {process.returncode}: {said}")
    return output
