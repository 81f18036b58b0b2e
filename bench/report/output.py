"""Putting a built site in place. It is written aside first, and only what we made before is replaced."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.errors import UserError

MARKER = ".bench-site"  # lists the entries of the folder that are ours
_STAGING = ".bench-staging"
_HARMLESS = {".gitignore", ".gitkeep", ".git", ".DS_Store", "CNAME", _STAGING}


def _ours(out: Path) -> set[str]:
    present = {entry.name for entry in out.iterdir()}
    if MARKER in present:
        try:
            return present & set(json.loads((out / MARKER).read_bytes()))
        except (ValueError, TypeError):
            raise UserError(f"{out / MARKER} is damaged; remove the old site yourself and build again") from None
    if strangers := sorted(present - _HARMLESS):
        raise UserError(f"{out}: bench did not make this folder and it holds {strangers[0]!r}; choose another --out")
    return set()


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A folder to build in. If all goes well, its entries take the place of the old site's."""
    new, old = out / _STAGING / "new", out / _STAGING / "old"
    try:
        out.mkdir(parents=True, exist_ok=True)
        ours = _ours(out)
        shutil.rmtree(out / _STAGING, ignore_errors=True)
        new.mkdir(parents=True)
        old.mkdir()
        yield new
        built = {entry.name for entry in new.iterdir()}
        for name in sorted(built - ours):
            if (out / name).exists():
                raise UserError(f"{out / name}: bench did not make it, and the site needs its name; move it away")
        (new / MARKER).write_text(json.dumps(sorted(built | ours)))
        (new / MARKER).replace(out / MARKER)
        for name in sorted(built | ours):
            if name in ours:
                (out / name).rename(old / name)
            if name in built:
                (new / name).rename(out / name)
        (new / MARKER).write_text(json.dumps(sorted(built)))
        (new / MARKER).replace(out / MARKER)
    except OSError as error:
        raise UserError(f"cannot build the site in {out}: {error.strerror}") from None
    finally:
        shutil.rmtree(out / _STAGING, ignore_errors=True)
