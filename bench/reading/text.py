"""Bytes to text."""

import io
import re
from collections.abc import Iterator
from typing import IO, Any


def _decoded(data: bytes) -> Any:
    from bs4.dammit import UnicodeDammit  # slow to import, and many commands read no text

    return UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252", "latin-1"])


def decode(data: bytes) -> str:
    """The text, in whichever usual encoding it was saved, with Unix line ends."""
    return _tidy(re.sub(r"\r+\n?", "\n", _decoded(data).unicode_markup or ""))


def stream_lines(stream: IO[bytes], head: bytes) -> Iterator[str]:
    """The lines of a file too large to hold, given its first bytes."""
    return map(_tidy, io.TextIOWrapper(stream, _decoded(head).original_encoding, errors="replace"))


def _tidy(text: str) -> str:
    # A BOM also turns up inside a file that was joined from several.
    return text.replace("\ufeff", "").replace("\xa0", " ").rstrip("\x1a")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, with their 1-based numbers."""
    return [(number, stripped) for number, line in enumerate(text.split("\n"), 1) if (stripped := line.strip())]


def first_word(text: str) -> str:
    return "".join(text.split()[:1])
