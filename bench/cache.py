"""The per-user cache. Everything in it can be fetched or computed again."""

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from bench.atomic import write_atomically
from bench.errors import UserError

Arrays = dict[str, NDArray[Any]]


def cache_dir() -> Path:
    return Path(os.environ.get("BENCH_CACHE_DIR") or user_cache_path("rna-bench"))


class ArrayCache:
    """Named arrays under a key, one file each, so that any number of workers can share a folder."""

    def __init__(self, *folders: str) -> None:
        self.folder = cache_dir().joinpath(*folders)

    def load(self, key: str) -> Arrays | None:
        try:
            with np.load(self.folder / f"{key}.npz") as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def __contains__(self, key: str) -> bool:
        return (self.folder / f"{key}.npz").is_file()

    def save(self, key: str, arrays: Arrays) -> None:
        """A full or read-only cache costs time, never a result."""
        buffer = io.BytesIO()
        np.savez(buffer, allow_pickle=False, **arrays)
        with suppress(UserError):
            write_atomically(self.folder / f"{key}.npz", buffer.getvalue(), durable=False)
