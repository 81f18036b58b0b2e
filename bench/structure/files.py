"""The files behind a path: a file, a folder, a glob or an archive. Archives are read in memory, never unpacked."""

import glob
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from bench.errors import UserError

MAX_UNPACKED = 10 * 10**9
MAX_NESTING = 4
_STRAY_NAMES = {"readme", "license", "licence", "copying", "changelog", "thumbs", "desktop"}
_DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)

Keep = Callable[[PurePosixPath], bool]


@dataclass(frozen=True)
class File:
    label: str  # for messages
    path: PurePosixPath  # relative to the folder or archive
    data: bytes
    contained: bool  # found by searching, not named by the user


def is_stray(path: PurePosixPath) -> bool:
    hidden = any(part == "__MACOSX" or (part[0] in ".~" and part != "..") for part in path.parts)
    return hidden or path.stem.lower() in _STRAY_NAMES


def walk(source: Path, keep: Keep = lambda path: True) -> Iterator[File]:
    """Every file under `source`, in a fixed order. `keep` chooses among those inside a folder or archive."""
    if source.is_dir():
        root, paths = (
            source,
            [Path(folder, name) for folder, _, names in os.walk(source, followlinks=True) for name in names],
        )
    elif source.exists():
        yield from _unwrap(File(str(source), PurePosixPath(source.name), _read(source), False), keep, _Budget(source))
        return
    else:
        paths = [path for path in map(Path, glob.glob(str(source), recursive=True)) if path.is_file()]
        if not paths:
            raise UserError(f"{source}: no such file or folder")
        root = next(parent for parent in source.parents if parent.is_dir())
    for path in sorted(paths):
        relative = PurePosixPath(path.relative_to(root).as_posix())
        if not is_stray(relative) and keep(relative):
            yield from _unwrap(File(str(path), relative, _read(path), True), keep, _Budget(path))


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from None


class _Budget:
    """The bytes that one archive, with those nested in it, may still unpack to."""

    def __init__(self, archive: Path) -> None:
        self.archive, self.left = archive, MAX_UNPACKED

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise UserError(f"{self.archive}: unpacks to more than the limit of {MAX_UNPACKED / 10**9:g} GB")


def _unwrap(file: File, keep: Keep, budget: _Budget, depth: int = 0) -> Iterator[File]:
    if file.path.suffix.lower() in (".xlsx", ".ods", ".docx", ".npz"):  # zips, but not of structure files
        members = None
    elif file.data[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
        members = _zip_members(file, keep, budget)
    elif file.data[257:262] == b"ustar":
        members = _tar_members(file, keep, budget)
    else:
        members = _gunzipped(file, budget) if file.data[:2] == b"\x1f\x8b" else None
    if members is None:
        yield file
        return
    if depth == MAX_NESTING:
        raise UserError(f"{file.label}: archives are nested deeper than the limit of {MAX_NESTING}")
    try:
        for member in members:
            yield from _unwrap(member, keep, budget, depth + 1)
    except _DAMAGE as error:
        raise UserError(f"{file.label}: cannot read the archive ({error})") from None


def _members(archive: File, names: list[str], keep: Keep, load: Callable[[str], bytes]) -> Iterator[File]:
    # An archive among other files acts as a folder, so that train.zip beside test.zip is a split.
    folder = archive.path.with_name(archive.path.name.split(".")[0] or "_") if archive.contained else PurePosixPath()
    for name in sorted(names):
        path = folder / name.replace("\\", "/").lstrip("/")
        if not is_stray(path) and keep(path):
            yield File(f"{archive.label}/{name}", path, load(name), True)


def _zip_members(file: File, keep: Keep, budget: _Budget) -> Iterator[File]:
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        budget.spend(sum(member.file_size for member in archive.infolist()))
        yield from _members(file, [name for name in archive.namelist() if not name.endswith("/")], keep, archive.read)


def _tar_members(file: File, keep: Keep, budget: _Budget) -> Iterator[File]:
    with tarfile.open(fileobj=io.BytesIO(file.data)) as archive:
        entries = {member.name: member for member in archive if member.isfile()}
        budget.spend(max(0, sum(member.size for member in entries.values()) - len(file.data)))  # sparse members

        def load(name: str) -> bytes:
            stream = archive.extractfile(entries[name])
            return stream.read() if stream else b""

        yield from _members(file, list(entries), keep, load)


def _gunzipped(file: File, budget: _Budget) -> Iterator[File]:
    # gzip states no trustworthy size, so measure before holding anything in memory.
    with gzip.open(io.BytesIO(file.data)) as stream:
        while chunk := stream.read(1 << 24):
            budget.spend(len(chunk))
    path = file.path.with_suffix("") if file.path.suffix.lower() == ".gz" else file.path
    yield File(file.label, path, gzip.decompress(file.data), file.contained)
