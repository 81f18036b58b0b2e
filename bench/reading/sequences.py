"""Bare sequences, streamed: a training set may be far larger than any set of structures."""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bench.errors import UserError
from bench.reading import parsing
from bench.reading.choosing import entries
from bench.reading.file import Document, File, within_memory
from bench.reading.formats import bpseq, ct, st, stockholm
from bench.reading.formats.dot_bracket.lines import classify, is_letter_brackets
from bench.reading.formats.dot_bracket.titles import Title
from bench.reading.formats.tabular import delimited, jsonl, parquet
from bench.reading.formats.tabular.cells import holds_sequence, text_of
from bench.reading.formats.tabular.columns import NoSuchTable, Row, columns_for, id_column, sequence_columns
from bench.reading.options import ReadOptions
from bench.reading.record import Record, place, without_faulty
from bench.reading.text import stream_lines
from bench.reading.walking import walk
from bench.structure.residues import NUCLEOTIDES, lenient_sequence
from bench.structure.rna import Query

_RNASTRUCTURE_SEQ = re.compile(r"(?:\s*;.*\n)++(?P<title>.*)\n(?P<sequence>[A-Za-z\s]+)1\s*")

Named = tuple[str, str]  # a name, which may be empty, and a sequence as it was written


def read_sequences(source: str | Path, options: ReadOptions | None = None) -> Iterator[Query]:
    """Every sequence in a FASTA file, a list, a table or any file of structures, or in a folder or archive of them.

    Ids may repeat. A letter that is no nucleotide code reads as N.
    """
    found = False
    with within_memory(str(source)):
        for query in sequences_in(walk(Path(source)), options):
            found = True
            yield query
    if not found:
        raise UserError(f"{source}: no RNA sequences found; give FASTA, a table with a sequence column, or structures")


def sequences_in(files: Iterable[File], options: ReadOptions | None = None) -> Iterator[Query]:
    for file in files:
        for number, (name, written) in enumerate(_in_file(Document(file, options or ReadOptions())), 1):
            if sequence := lenient_sequence(written):
                yield Query(name or f"{file.path.stem}_{number}", sequence)


def find_sequences(records: Sequence[Record], files: Sequence[File]) -> None:
    """Give each record that lacks a sequence the one under its id in another file, or alone in a file of that name."""
    bare = [record for record in records if not record.sequence]
    known: defaultdict[str, set[str]] = defaultdict(set)
    for file in files if bare else ():
        named = [(name, lenient_sequence(text)) for name, text in _in_file(Document(file, ReadOptions()))]
        for name, sequence in named:
            for key in {name, name.rpartition(".")[0], file.path.stem if len(named) == 1 else ""} - {""}:
                known[key].add(sequence)
    for record in bare:
        if len(sequences := known[record.id]) > 1:
            raise UserError(f"{record.where}: the files beside it give {record.id!r} several sequences")
        for sequence in sequences:
            record.sequence, length = sequence, len(sequence)
            if record.length not in (None, length) or record.pairs.max(initial=0) >= length:
                reach = record.length or record.pairs.max() + 1
                raise UserError(
                    f"{record.where}: it covers {reach} bases but the sequence of {record.id!r} has {length}"
                )


def _in_file(document: Document) -> Iterable[Named]:
    file, opening = document.file, document.opening
    if parsing.is_passed_over(file):
        return []
    if document.head.startswith(b"PAR1"):
        return _in_parquet(document)
    if "\0" in opening or not opening.strip():
        return []
    start = Document(replace(file, content=opening.encode()), document.options)  # the whole may be far too large
    if stockholm.recognise(start):
        alignments = stockholm.alignments(_numbered_lines(document), document.label)
        return (row for alignment in alignments for row in alignment.rows.items())
    if ct.recognise(start) or bpseq.recognise(start) or st.recognise(start):
        records = [entry[0] for entry in entries(parsing.parse(file, document.options).records)]
        # In numbered rows, a fault may have cut the sequence short.
        without_faulty([one for one in records if not (one.sequence and st.recognise(start))], None, "")
        by_file = file.contained and len(records) == 1
        return ((file.path.stem if by_file else record.id, record.sequence or "") for record in records)
    if seq := _RNASTRUCTURE_SEQ.fullmatch(opening):
        return [(seq["title"].strip(), "".join(seq["sequence"].split()))]
    if jsonl.recognise(document):
        return _in_json(document)
    if not opening.lstrip().startswith(">"):
        by_names = delimited.layout_by_names(opening, document.options, "sequence")
        if layout := by_names or delimited.layout_by_cells(opening, "sequence"):
            lines = islice(_lines(document), layout.skipped, None)
            return _in_table(*delimited.table(lines, layout, document), document)
    return _in_lines(document)


def _lines(document: Document) -> Iterator[str]:
    with document.file.open() as stream:
        yield from stream_lines(stream, document.head)


def _numbered_lines(document: Document) -> Iterator[tuple[int, str]]:
    return ((number, text) for number, line in enumerate(_lines(document), 1) if (text := line.strip()))


def _in_lines(document: Document) -> Iterator[Named]:
    """Under a title a sequence may wrap. Without one, each line is a sequence."""
    name: str | None = None
    parts: list[str] = []
    in_structure = False
    for number, text in _numbered_lines(document):
        line = classify(number, text)
        in_structure = line.kind == "structure" or (in_structure and is_letter_brackets(text))
        if line.kind == "title":
            if parts:
                yield name or "", "".join(parts)
            name, parts = Title.of(line.text).first_word, []
        elif name is None:
            if line.kind == "sequence" and holds_sequence(line.text):
                yield "", line.text
        elif line.kind == "sequence" and not in_structure:
            parts.append(line.text)
        elif line.kind == "commentary" and text.isalpha() and not in_structure:  # a line of many unknown bases
            if not parts and len(set(text.upper()) - set(NUCLEOTIDES)) > 3:
                raise UserError(f"{place(document.label, number, name)}: {text[:20]!r} is not an RNA sequence")
            parts.append(text)
    if parts:
        yield name or "", "".join(parts)


def _in_table(header: Sequence[str], rows: Iterator[Row], document: Document) -> Iterator[Named]:
    first = list(islice(rows, 50))
    ids = columns_for("id", header, document.options) or id_column(header, first)
    for column in sequence_columns(header, first, document.options)[:1]:
        for _, row in chain(first, rows):
            yield text_of(row.get(ids[0])) if ids else "", "".join(text_of(row.get(column)).split())


def _in_json(document: Document) -> Iterable[Named]:
    try:
        header, rows = jsonl.table(document)
    except NoSuchTable:
        return []
    return _in_table(header, iter(rows), document)


def _in_parquet(document: Document) -> Iterator[Named]:
    file = document.file
    with parquet.streamed(file.content if isinstance(file.content, Path) else io.BytesIO(file.data), document) as table:
        yield from _in_table(*table, document)
