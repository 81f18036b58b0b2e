"""Bytes to text."""

import json
import re


def decode(data: bytes) -> str:
    """UTF-8 or UTF-16, with or without a BOM, or else Windows-1252. Lines end in a newline alone."""
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    # A BOM also turns up inside a file that was joined from several.
    return re.sub(r"\r+\n?", "\n", text).replace("\ufeff", "").replace("\xa0", " ").rstrip("\x1a")


def numbered_lines(text: str) -> list[tuple[int, str]]:
    """The lines that are not blank, stripped, with their 1-based numbers."""
    return [(number, stripped) for number, line in enumerate(text.split("\n"), 1) if (stripped := line.strip())]
