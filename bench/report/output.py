"""Putting a built site in place. It is written aside first, and only files that bench wrote are replaced."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from bench.errors import UserError, failing
from bench.results.store import Store

MARKER = ".bench-site"  # lists the files of the folder that are ours
LOCK = ".bench-lock"
_NO_RESULTS = ".bench-no-results"  # marks a site that shows none of the user's own results
_STAGING = ".bench-staging"
_HARMLESS = {".gitignore", ".gitkeep", ".git", ".DS_Store", "CNAME", _STAGING, LOCK}


@contextmanager
def replacing(out: Path, store: Store) -> Iterator[Path]:
    """A folder in which to build the site of `store`. If all goes well, its files replace the old site's."""
    with failing(f"cannot build the site in {out}", OSError):
        out.mkdir(parents=True, exist_ok=True)
        _listed(out)  # a stranger's folder does not even get the lock file
        with FileLock(out / LOCK):
            ours, new, empty = _listed(out) & _files_in(out), out / _STAGING, not store.result_paths()
            if empty and _NO_RESULTS not in ours and any(name.startswith("tasks/") for name in ours):
                raise UserError(
                    f"{store.root}: no results there, so the site in {out} stays as it is; "
                    "check --results, or delete that site to start afresh"
                )
            shutil.rmtree(new, ignore_errors=True)  # left by a build that was killed
            new.mkdir()
            try:
                if empty:
                    (new / _NO_RESULTS).touch()
                yield new
                _swap(out, ours, new)
            finally:
                shutil.rmtree(new, ignore_errors=True)


def _listed(out: Path) -> set[str]:
    present = {entry.name for entry in out.iterdir()}
    if MARKER in present:
        with failing(f"{out / MARKER} is damaged", ValueError, TypeError, advice="remove the old site and build again"):
            return set(json.loads((out / MARKER).read_bytes()))
    if strangers := sorted(present - _HARMLESS):
        raise UserError(f"{out}: bench did not make this folder and it holds {strangers[0]!r}; choose another --out")
    return set()


def _files_in(folder: Path) -> set[str]:
    """Links to folders are not followed, so nothing outside is ever taken for ours."""
    inside = ((Path(inner).relative_to(folder).as_posix(), names) for inner, _, names in os.walk(folder))
    return {f"{inner}/{name}".removeprefix("./") for inner, names in inside for name in names}


def _swap(out: Path, ours: set[str], new: Path) -> None:
    def mark(names: set[str]) -> None:
        (new / MARKER).write_text(json.dumps(sorted(names), indent=0))
        (new / MARKER).replace(out / MARKER)

    built = _files_in(new)
    folders = _folders_of(out, built)
    in_the_way = [out / name for name in built - ours if os.path.lexists(f"{out}/{name}")]
    in_the_way += [folder for folder in folders if folder.is_symlink() or folder.is_file()]
    if in_the_way:
        raise UserError(f"{min(in_the_way)}: bench did not make it, and the site needs its name; move it away")
    mark(built | ours)  # whatever an interruption leaves is still known as ours
    for name in ours - built:
        (out / name).unlink()
    for folder in reversed(_folders_of(out, ours - built)):
        with suppress(OSError):  # it still holds something
            folder.rmdir()
    for folder in folders:
        folder.mkdir(exist_ok=True)
    for name in built:
        os.replace(f"{new}/{name}", f"{out}/{name}")  # a site has thousands of files, and pathlib is slower
    mark(built)


def _folders_of(out: Path, names: set[str]) -> list[Path]:
    """The folders below `out` that hold these files, each before those inside it."""
    innermost = map(Path, {os.path.dirname(name) for name in names})
    return sorted({out / folder for inner in innermost for folder in (inner, *inner.parents)} - {out})
