"""The files behind a path: a file, a folder, a glob or an archive. Nothing is read until it is asked for."""

import bz2
import glob
import gzip
import lzma
import os
import posixpath
import shutil
import stat
import tarfile
import tempfile
import weakref
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NoReturn, cast

from bench.errors import UserError
from bench.reading.file import File, Packed
from bench.reading.repeats import told_apart

MAX_UNPACKED = 10 * 10**9
MAX_NESTING = 4
_MOST_LINKS = 8  # in a chain of them
PICKLES = {".pkl", ".pickle", ".pt", ".pth", ".ckpt", ".joblib"}
_NOT_ARCHIVES = {".xlsx", ".ods", ".docx", ".npz", *PICKLES}  # zips, but not of structure files
_STRAY_NAMES = {"readme", "license", "licence", "copying", "changelog", "thumbs", "desktop"}
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
    b"\xfd7zXZ": lzma.open,
}

Keep = Callable[[PurePosixPath], bool]
Entries = list[tuple[str, Packed]]  # an archive may hold two of one name


def _refuse_link() -> NoReturn:
    raise OSError("this is a link, which cannot be followed; pack the files themselves, as tar -h does")


_BROKEN_LINK = Packed(_refuse_link, 0)  # an error only if it is among the files that are read


def is_stray(path: PurePosixPath) -> bool:
    hidden = any(part == "__MACOSX" or (part[0] in ".~" and part != "..") for part in path.parts)
    return hidden or path.stem.lower() in _STRAY_NAMES


def is_pipe(path: Path) -> bool:
    """Such as /dev/stdin. It can be read only once."""
    return path.exists() and not path.is_file() and not path.is_dir()


def walk(source: Path, keep: Keep | None = None) -> Iterator[File]:
    """Every file under `source`, in a fixed order. `keep` chooses among those inside a folder or archive."""
    keep = keep or (lambda path: True)
    if source.is_dir():
        root = source
        paths = [Path(folder, name) for folder, _, names in os.walk(source, followlinks=True) for name in names]
    elif source.exists():
        file = File(str(source), PurePosixPath(source.name), source, False)
        yield from _unwrap(replace(file, content=file.data) if is_pipe(source) else file, keep, _Budget(source))
        return
    else:
        paths = [path for path in map(Path, glob.glob(str(source), recursive=True)) if path.is_file()]
        if not paths:
            raise UserError(f"{source}: no such file or folder")
        root = next(parent for parent in source.parents if parent.is_dir())
    for path in sorted(paths):
        relative = PurePosixPath(path.relative_to(root).as_posix())
        if not is_stray(relative) and keep(relative):
            yield from _unwrap(File(str(path), relative, path, True), keep, _Budget(path))


class _Budget:
    """The bytes that one archive, with those nested in it, may still unpack to."""

    def __init__(self, archive: Path) -> None:
        self.archive = archive
        self.left = MAX_UNPACKED

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise UserError(f"{self.archive}: unpacks to more than the limit of {MAX_UNPACKED / 10**9:g} GB")


def _unwrap(file: File, keep: Keep, budget: _Budget, depth: int = 0) -> Iterator[File]:
    head = b"" if file.extension in _NOT_ARCHIVES else file.head(262)
    decompress = next((opener for magic, opener in _COMPRESSIONS.items() if head.startswith(magic)), None)
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        members = _members(file, _zip_entries, keep, budget)
    elif head[257:] == b"ustar":
        members = _members(file, _tar_entries, keep, budget)
    elif decompress:
        members = _decompressed(file, decompress, budget)
    else:
        yield file
        return
    if depth == MAX_NESTING:
        raise UserError(f"{file.label}: archives are nested deeper than the limit of {MAX_NESTING}")
    for member in members:
        yield from _unwrap(member, keep, budget, depth + 1)


def _members(archive: File, list_entries: Callable[[File], Entries], keep: Keep, budget: _Budget) -> Iterator[File]:
    with archive.naming_damage("archive"):
        entries = sorted(list_entries(archive), key=lambda entry: entry[0])
    budget.spend(max(0, sum(content.size for _, content in entries) - archive.size))
    # An archive among other files acts as a folder, so that train.zip beside test.zip is a split.
    folder = archive.path.with_name(archive.path.name.split(".")[0] or "_") if archive.contained else PurePosixPath()
    for label, (name, content) in zip(told_apart(name for name, _ in entries), entries, strict=True):
        path = folder / name.replace("\\", "/").lstrip("/")
        if not is_stray(path) and keep(path):
            yield File(f"{archive.label}/{label}", path, content, True)


def open_zip(file: File) -> zipfile.ZipFile:
    """The file as a zip archive, which stays open for as long as anything refers to it."""
    stream = _seekable(file)
    archive = zipfile.ZipFile(stream)
    weakref.finalize(archive, stream.close)
    return archive


def _zip_entries(file: File) -> Entries:
    archive = open_zip(file)

    def content(entry: zipfile.ZipInfo) -> Packed:
        is_link = stat.S_ISLNK(entry.external_attr >> 16)
        return _BROKEN_LINK if is_link else Packed(partial(archive.open, entry), entry.file_size)

    return [(entry.filename, content(entry)) for entry in archive.infolist() if not entry.is_dir()]


def _tar_entries(file: File) -> Entries:
    stream = _seekable(file)
    archive = tarfile.open(fileobj=stream)  # noqa: SIM115 (its members are read later)
    weakref.finalize(archive, stream.close)
    extract = cast(Callable[[tarfile.TarInfo], IO[bytes]], archive.extractfile)  # never None for a plain file
    by_name = {posixpath.normpath(entry.name): entry for entry in archive}

    def content(entry: tarfile.TarInfo) -> Packed:
        for _ in range(_MOST_LINKS):
            if entry.isfile():
                return Packed(partial(extract, entry), entry.size)
            folder = posixpath.dirname(entry.name) if entry.issym() else ""
            entry = by_name.get(posixpath.normpath(posixpath.join(folder, entry.linkname)), entry)
        return _BROKEN_LINK

    return [(entry.name, content(entry)) for entry in archive if entry.isfile() or entry.islnk() or entry.issym()]


def _seekable(file: File) -> IO[bytes]:
    """Going back in a compressed stream starts it again, so such an archive is copied to a nameless temporary file."""
    if not isinstance(file.content, Packed):
        return cast(IO[bytes], file.opener())
    copy = tempfile.TemporaryFile()  # noqa: SIM115 (closed with its archive)
    with file.open() as stream:
        shutil.copyfileobj(stream, copy)
    copy.seek(0)
    return copy


def _decompressed(file: File, decompress: Callable[[IO[bytes]], Any], budget: _Budget) -> Iterator[File]:
    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with file.open() as packed, file.naming_damage("archive"), decompress(packed) as stream:
            yield stream

    size = 0
    with opened() as stream:  # these formats state no size that can be trusted
        while chunk := stream.read(1 << 20):
            budget.spend(len(chunk))
            size += len(chunk)
    path = file.path.with_suffix("") if file.extension in (".gz", ".bz2", ".xz") else file.path
    yield File(file.label, path, Packed(opened, size), file.contained)
