"""Writing a file so that it is either whole or absent."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from bench.errors import UserError


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """Replace `path` in one step. A `durable` write also survives a power cut."""
    staged = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not _stage_unnamed(staged, data, durable):
            _write(os.open(staged, os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o666), data, durable)
        staged.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error
    finally:
        with suppress(OSError):
            staged.unlink()


def _stage_unnamed(staged: Path, data: bytes, durable: bool) -> bool:
    """On Linux a file can get its name after its last byte, so even kill -9 leaves no fragment."""
    try:
        descriptor = os.open(staged.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        return False
    try:
        _write(os.dup(descriptor), data, durable)
        with suppress(OSError):  # no /proc, or no hard links
            # Any src_dir_fd makes Python call linkat, the form that follows /proc's link.
            os.link(f"/proc/self/fd/{descriptor}", staged, src_dir_fd=descriptor)
            return True
        return False
    finally:
        os.close(descriptor)


def _write(descriptor: int, data: bytes, durable: bool) -> None:
    with open(descriptor, "wb") as stream:
        stream.write(data)
        stream.flush()
        if durable:
            os.fsync(descriptor)
