"""What a model may be given besides an RNA's sequence: reading it from a user's files, and writing it for a program."""

import logging
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bench.errors import UserError
from bench.reading.alignments import read_alignments
from bench.reading.file import File
from bench.reading.matching import match
from bench.reading.options import PredictionOptions, ReadOptions
from bench.reading.reader import read_profiles
from bench.reading.walking import walk
from bench.structure import Floats
from bench.structure.rna import Input, Query, fasta_id

EXTENSIONS: dict[Input, str] = {"reactivity": ".shape", "alignment": ".fa"}


def read_input(
    name: Input, source: Path | Iterable[File], queries: Sequence[Query], options: ReadOptions | None = None
) -> dict[str, Any]:
    """By id, the value of the field `name` for each of the `queries` that `source` has one for."""
    files, label = (walk(source), str(source)) if isinstance(source, Path) else (source, name)
    if name == "alignment":
        found: dict[str, Any] = read_alignments(files, label, queries)
    else:
        found = _reactivities(files, label, queries, options or ReadOptions())
    lacking = [query.id for query in queries if query.id not in found]
    if not found:
        raise UserError(f"{label}: it has no {name} with the id or sequence of any RNA, such as {lacking[0]!r}")
    if lacking:
        logging.getLogger(__name__).warning(
            f"{label} has no {name} for {len(lacking):,} of {len(queries):,} RNAs, such as {lacking[0]!r}."
        )
    return found


def _reactivities(
    files: Iterable[File], label: str, queries: Sequence[Query], options: ReadOptions
) -> dict[str, Floats]:
    profiles = match(queries, read_profiles(files, label, options), label, PredictionOptions())
    return {query.id: one.on(query.sequence) for query, one in zip(queries, profiles, strict=True) if one}


def input_text(name: Input, query: Query) -> str:
    """Reactivities as a .shape file, with -999 for a missing one, or an alignment as FASTA with the RNA first."""
    if name == "reactivity":
        assert query.reactivity is not None
        values = np.nan_to_num(query.reactivity, nan=-999).tolist()
        return "".join(f"{position} {value}\n" for position, value in enumerate(values, 1))
    assert query.alignment is not None
    names = [fasta_id(query.id), *(f"relative_{number}" for number in range(1, len(query.alignment)))]
    return "".join(f">{title}\n{row}\n" for title, row in zip(names, query.alignment, strict=True))
