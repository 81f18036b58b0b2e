"""Alignments that a model may be given. Only rows of residues are kept: no name, annotation or structure."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bench.errors import UserError, failing, located
from bench.reading.file import File
from bench.reading.text import decode
from bench.structure.residues import GAPS, clean_sequence, lenient_sequence
from bench.structure.rna import Query, fasta_id

Rows = tuple[str, ...]


@dataclass(frozen=True)
class _Alignment:
    file: File
    names: list[str]
    rows: list[str]


def read_alignments(files: Iterable[File], label: str, queries: Sequence[Query]) -> dict[str, Rows]:
    """By id, the alignment of each RNA that has one, with the RNA's own row first and "-" for a gap.

    An RNA takes the file that is named after it, or else the alignment that starts with its id, or else the one that
    has its id further down. Where there is only one alignment, a row with the RNA's sequence is enough.
    """
    alignments = [alignment for file in files for alignment in _parse(file)]
    if not alignments:
        raise UserError(f"{label}: found no alignment in Stockholm, aligned FASTA, A3M or Clustal format")
    named: defaultdict[tuple[str, str], list[_Alignment]] = defaultdict(list)
    for alignment in alignments:
        named["file", fasta_id(alignment.file.path.stem)].append(alignment)
        named["first row", alignment.names[0]].append(alignment)
        for name in set(alignment.names):
            named["row", name].append(alignment)
    sole = {row.replace("-", "") for row in alignments[0].rows} if len(alignments) == 1 else set()
    found = {}
    for query in queries:
        by_id = (named.get((part, fasta_id(query.id))) for part in ("file", "first row", "row"))
        candidates = next(filter(None, by_id), alignments if query.sequence in sole else [])
        if len(candidates) > 1:
            raise UserError(
                f"{candidates[0].file.label} and {candidates[1].file.label} both hold an alignment of {query.id!r}; "
                "keep one, in a file that is named after the RNA"
            )
        if candidates:
            found[query.id] = _own_row_first(candidates[0], query)
    return found


def _own_row_first(alignment: _Alignment, query: Query) -> Rows:
    rows = list(alignment.rows)
    under_its_id = [number for number, name in enumerate(alignment.names) if name == fasta_id(query.id)]
    for number in under_its_id or range(len(rows)):
        if rows[number].replace("-", "") == query.sequence:
            return (rows.pop(number), *rows)
    fault = "its row there has another sequence" if under_its_id else "no row there has its sequence"
    raise UserError(f"{alignment.file.label}: the alignment does not fit {query.id!r}: {fault}")


def _parse(file: File) -> Iterator[_Alignment]:
    with located(file.label), failing("cannot read the alignment", ValueError, AssertionError):
        for written in _named_rows(decode(file.data).lstrip(), file.extension):
            kept = [(name, row) for name, row in written if not _is_structure(row) and row.strip(GAPS)]
            rows = [_residues(name, row) for name, row in kept]
            if len(set(map(len, rows))) > 1:
                raise UserError("the rows differ in length; align them, or name the file .a3m if it is A3M")
            if rows:
                yield _Alignment(file, [name for name, _ in kept], rows)


def _named_rows(text: str, extension: str) -> list[list[tuple[str, str]]]:
    """Each alignment in a file, as it was written. A file of another kind, such as a log, has none."""
    from Bio import AlignIO
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    if text.startswith(">") or extension == ".a3m":
        entries = SimpleFastaParser(io.StringIO(text))  # type: ignore[no-untyped-call]
        if extension == ".a3m":  # its insertions, in lower case, have no column
            entries = ((title, re.sub("[a-z.]", "", row)) for title, row in entries)
        return [[(re.split(r"\s", title)[0], row) for title, row in entries]]
    if not re.match("# ?STOCKHOLM|CLUSTAL|MUSCLE|PROBCONS|MSAPROBS|Kalign", text):
        return []
    kind = "stockholm" if text.startswith("#") else "clustal"
    alignments = AlignIO.parse(io.StringIO(text), kind)  # type: ignore[no-untyped-call]
    return [[(record.id, str(record.seq)) for record in alignment] for alignment in alignments]


def _is_structure(row: str) -> bool:
    """FASTA and Clustal have no place for a consensus structure, so programs write it as one more row."""
    return bool(re.search(r"[(\[{<]", row)) and not re.search("[GUT]", row.upper())  # A to F may mark pseudoknots


def _residues(name: str, row: str) -> str:
    """In upper case and with one kind of gap, so that neither can carry a structure."""
    with located(f"row {name!r}"):
        clean_sequence(row)  # which refuses any other symbol
    return "-".join(map(lenient_sequence, re.split(f"[{re.escape(GAPS)}]", row)))
