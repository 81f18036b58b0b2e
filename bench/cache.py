"""The per-user cache. Everything in it can be fetched or computed again."""

import atexit
import io
import os
import shutil
import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from bench.atomic import write_atomically
from bench.errors import UserError
from bench.hashing import digest

Arrays = dict[str, NDArray[Any]]


def cache_dir() -> Path:
    return Path(os.environ.get("BENCH_CACHE_DIR") or user_cache_path("rna-bench"))


def scratch_folder() -> Path:
    """It stands in for a folder of the cache until this process ends."""
    folder = mkdtemp(prefix="bench-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


@cache
def program_key() -> str:
    """Stands for this copy of bench, in the keys of what any change to its code could alter."""
    sources = sorted(path for path in Path(__file__).parent.rglob("*") if path.suffix in (".py", ".toml", ".gz"))
    return digest([(str(path), path.stat().st_mtime_ns) for path in sources])


def remembered_text(folder: str, key: str, compute: Callable[[], str]) -> str:
    return str(ArrayCache(folder).kept(key, lambda: {"text": np.array(compute())})["text"])


class ArrayCache:
    """Named arrays under a key, one file each, so that any number of workers can share a folder.

    An entry written before the time `since` counts as absent.
    """

    def __init__(self, *folders: str, since: float = 0.0) -> None:
        self.folder = cache_dir().joinpath(*folders)
        self.since = since

    def load(self, key: str) -> Arrays | None:
        """None if the entry is absent or damaged."""
        if key not in self:
            return None
        try:
            with np.load(self._path(key)) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def kept(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        """The entry, which is computed and saved first if it is absent."""
        if (arrays := self.load(key)) is None:
            self.save(key, arrays := compute())
        return arrays

    def __contains__(self, key: str) -> bool:
        try:
            return self._path(key).stat().st_mtime >= self.since
        except OSError:
            return False

    def save(self, key: str, arrays: Arrays, *, compress: bool = False) -> None:
        """A full or read-only cache costs time, never a result."""
        buffer = io.BytesIO()
        write: Callable[..., None] = np.savez_compressed if compress else np.savez
        write(buffer, **arrays)
        with suppress(UserError):
            write_atomically(self._path(key), buffer.getvalue(), durable=False)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"
