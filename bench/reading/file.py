"""One file, on disk, in memory or inside an archive, and that file as a parser sees it."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bench.errors import UserError, failing
from bench.reading.options import FORMAT_OF, ReadOptions
from bench.reading.text import decode

MAX_WHOLE = 10**9  # bytes of one file that is held in memory whole

COORDINATES = re.compile(r"^(?:(?P<cif>_(?:atom_site|entry|entity)\.\w)|(?:ATOM  |HETATM)[ \d]{5} )", re.MULTILINE)

_UNPACKING = zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError
DAMAGE = OSError, EOFError, ValueError, RuntimeError, SyntaxError, *_UNPACKING  # what libraries raise on a bad file
_HEAD = 1 << 16


class Unsuitable(UserError):
    """The file is not of the kind that is sought. In a folder or archive it is passed over."""


def within_memory(label: str) -> AbstractContextManager[None]:
    return failing(f"{label}: not enough memory to read it", MemoryError, advice="keep only the RNAs that are needed")


@dataclass(frozen=True)
class Packed:
    """The content of an archive's member, or of a compressed file."""

    open: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int


@dataclass(frozen=True)
class File:
    label: str  # for messages
    path: PurePosixPath  # relative to the folder or archive
    content: bytes | Path | Packed
    contained: bool  # found by searching, not named by the user

    @property
    def extension(self) -> str:
        return self.path.suffix.lower()

    @property
    def named_format(self) -> str | None:
        """What its extension promises. Most .json files in a folder are settings or logs, so that promises nothing."""
        return None if self.extension == ".json" and self.contained else FORMAT_OF.get(self.extension[1:])

    @property
    def size(self) -> int:
        if isinstance(self.content, Path):
            return self.content.stat().st_size
        return len(self.content) if isinstance(self.content, bytes) else self.content.size

    @property
    def is_too_large(self) -> bool:
        return self.size > MAX_WHOLE

    @property
    def data(self) -> bytes:
        if self.is_too_large:
            raise UserError(
                f"{self.label}: {self.size / 10**9:.3g} GB is over the limit of {MAX_WHOLE / 10**9:g} GB "
                "for one file; split it into several"
            )
        with self.open() as stream:
            return stream.read()

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def opener(self) -> Any:
        """As `open`, for a caller that words the errors itself. Unless the file is packed, it is the stream."""
        if isinstance(self.content, Packed):
            return self.content.open()
        return self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.naming_damage("archive" if isinstance(self.content, Packed) else "file"), self.opener() as stream:
            yield stream

    def naming_damage(self, what: str) -> AbstractContextManager[None]:
        """Turns an error in reading or unpacking into a message that names this file."""
        return failing(f"{self.label}: cannot read the {what}", *DAMAGE)


@dataclass(frozen=True)
class Document:
    file: File
    options: ReadOptions

    @property
    def label(self) -> str:
        return self.file.label

    @cached_property
    def head(self) -> bytes:
        """Enough to judge a file by, before it is read whole."""
        return self.file.head(_HEAD)

    @cached_property
    def text(self) -> str:
        return decode(self.head if len(self.head) < _HEAD else self.file.data)

    @cached_property
    def opening(self) -> str:
        """The text, or its first lines if there are many."""
        if len(self.head) < _HEAD:
            return self.text
        start = decode(self.head)
        return start.rpartition("\n")[0] or start

    @property
    def is_postscript(self) -> bool:
        return self.file.extension in (".ps", ".eps") or self.opening.lstrip().startswith("%!")

    @cached_property
    def is_text(self) -> bool:
        """False for a file that is empty or binary, or holds a drawing or 3D coordinates."""
        opening = self.opening
        return bool(opening.strip()) and not ("\0" in opening or self.is_postscript or COORDINATES.search(opening))

    @cached_property
    def lines_to_judge(self) -> str:
        """The text by which a format is recognised: all of it, or a huge file's start. Empty unless `is_text`."""
        return "" if not self.is_text else self.opening if self.file.is_too_large else self.text
