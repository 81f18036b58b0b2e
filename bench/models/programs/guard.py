"""Runs a program, and stops everything that it started as soon as it exits or bench does.

    python guard.py LIFELINE PROGRAM [ARGUMENT ...]

LIFELINE is the descriptor of a pipe that bench holds open. The system closes it however bench ends, kill -9 included.
This starts once for each call of a program, so it imports as little as it can.
"""

import _thread
import os
import signal
import sys
from contextlib import suppress

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127  # as in a shell


def main() -> None:
    lifeline, arguments = int(sys.argv[1]), sys.argv[2:]
    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":  # so that a descendant that leaves the program's process group ends up as our child
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        ignored_here = (signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT)
        program = os.posix_spawnp(arguments[0], arguments, os.environ, setpgroup=0, setsigdef=ignored_here)
    except OSError as error:
        print(f"cannot start it: {error.strerror}", file=sys.stderr)
        sys.exit(_CANNOT_START)

    def stop(*cause: object) -> None:
        with suppress(OSError):
            os.kill(program, signal.SIGKILL)

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGHUP, stop)
    _thread.start_new_thread(lambda: stop(os.read(lifeline, 1)), ())  # the read ends when the pipe is closed
    status = os.waitstatus_to_exitcode(os.waitpid(program, 0)[1])
    with suppress(OSError):
        os.killpg(program, signal.SIGKILL)
    while children := _children():  # each one's own children become ours as it dies
        for child in children:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
    sys.exit(status if status >= 0 else 128 - status)  # as in a shell


def _children() -> list[int]:
    try:
        with open(f"/proc/self/task/{os.getpid()}/children") as listing:
            return [int(child) for child in listing.read().split()]
    except FileNotFoundError:  # not Linux
        return []


if __name__ == "__main__":
    main()
