"""bpRNA's .st files: comments, the sequence, the structure, then annotations that we don't need."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bench.reading.file import Document
from bench.reading.formats.cells import bracket_record, holds_structure
from bench.reading.record import Record, candidate, faulty, place
from bench.reading.text import first_word, numbered_lines

# The loop types and the pseudoknot flags, which only this format has.
_ANNOTATIONS = re.compile(r"[.)\]}>a-z][ \t]*\n\s*[SHBIMXE]+[ \t]*\n\s*[NK]+[ \t]*$", re.MULTILINE | re.IGNORECASE)


def recognise(document: Document) -> bool:
    text = document.lines_to_judge
    return bool(text and (document.file.extension == ".st" or (text.lstrip()[0] == "#" and _ANNOTATIONS.search(text))))


def parse(document: Document) -> Iterator[Record]:
    file = document.label
    entries: list[tuple[int, str, list[tuple[int, str]]]] = []
    for number, line in numbered_lines(document.text):
        if line.lower().startswith("#name:"):
            entries.append((number, first_word(line[6:]), []))
        elif not line.startswith("#"):
            if not entries:
                entries.append((number, "", []))
            entries[-1][2].append((number, line))
    for start, name, lines in entries:
        where = place(file, start, name)
        if len(lines) < 2:
            yield faulty(name, where, "expected a sequence line and a structure line")
            continue
        (_, sequence), structure, *annotations = lines
        rivals = [(number, line) for number, line in annotations[:3] if holds_structure(line)]
        for number, line in (structure, *rivals):
            yield replace(candidate(bracket_record, name, sequence, line, where), line=number)
