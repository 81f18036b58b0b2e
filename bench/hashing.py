"""Content hashes, which key every stored job and cache entry."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from glob import glob
from itertools import takewhile
from pathlib import Path
from tempfile import gettempdir
from typing import Any

_LARGE = 2**20  # bytes; a smaller file is hashed about as fast as its hash could be looked up
_SETTLED = 2  # seconds; a file system's clock may be this coarse, so a newer file could change again unseen


def digest(value: object) -> str:
    """Sixteen hex digits that stand for any JSON value."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def slug(name: str) -> str:
    """A name as one safe part of a path. A name that had to change gets a hash, so that two never meet."""
    safe = re.sub(r"[^A-Za-z0-9_.-]+", "-", name).strip(".-")[:80]
    return name if safe == name and name else f"{safe}-{digest(name)[:6]}".lstrip("-")


def digest_path(path: Path, leaving_out: Sequence[str] = ()) -> str:
    """The hash of a file's bytes, or of a folder's visible files and their relative names.

    A large file is read again only when its size or time has changed.
    """
    if path.is_dir():
        names = sorted(file.relative_to(path).as_posix() for file in _visible_files(path, leaving_out))
        return digest([(name, digest_path(path / name)) for name in names])
    stat, compute = path.stat(), partial(digest_stream, partial(path.open, "rb"))
    if stat.st_size < _LARGE or time.time() - stat.st_mtime < _SETTLED:
        return compute()
    from bench.cache import remembered_text

    state = [str(path.resolve()), stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns]
    return remembered_text("hashes", digest(state), compute)


def digest_stream(opened: Callable[[], Any]) -> str:
    with opened() as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()[:16]


def digest_named(names: Iterable[str], folder: Path, leaving_out: Sequence[str] = ()) -> list[str]:
    """The hash of each file or folder that one of `names` is the path of, seen from `folder`."""
    # These hold the results or every program's scratch files, so they would never hash the same twice.
    ever_changing = {folder.resolve(), *folder.resolve().parents, Path(gettempdir()).resolve()}
    hashes = []
    for name in names:
        path = folder / os.path.expanduser(name)
        # Unlike Path's methods, these say no to text that is too long to be a path.
        if os.path.isfile(path) or (os.path.isdir(path) and path.resolve() not in ever_changing):
            hashes.append(digest_path(path, leaving_out))
    return hashes


def digest_matches(pattern: str, folder: Path) -> str | None:
    """The hash of the file or folder at a path, or of all that a glob matches, with their names. None if nothing."""
    path = folder / os.path.expanduser(pattern)
    if path.exists():
        return digest_path(path)
    matches = sorted(glob(os.path.expanduser(pattern), root_dir=folder, recursive=True))
    fixed = len(list(takewhile(lambda part: not re.search(r"[*?[]", part), path.parts)))
    return digest([((folder / one).parts[fixed:], digest_path(folder / one)) for one in matches]) if matches else None


def texts_in(value: object) -> Iterator[str]:
    """Every string or path in a setting, however deep in lists and tables."""
    if isinstance(value, str | Path):
        yield str(value)
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def _visible_files(root: Path, leaving_out: Sequence[str]) -> Iterator[Path]:
    patterns = (".*", "__pycache__", *leaving_out)
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = [name for name in subfolders if not any(fnmatch(name, pattern) for pattern in patterns)]
        paths = (Path(folder, name) for name in names if not name.startswith("."))
        yield from (path for path in paths if path.is_file())
