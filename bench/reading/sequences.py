"""Bare sequences, streamed: a training set may be far larger than any set of structures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from bench.errors import UserError
from bench.reading import parsing
from bench.reading.choosing import entries
from bench.reading.file import Document, File, Unsuitable, within_memory
from bench.reading.formats import numbered_rows, st, stockholm
from bench.reading.formats.lines import Line, Title, classify, is_letter_brackets
from bench.reading.options import ReadOptions
from bench.reading.record import Record, place, without_faulty
from bench.reading.tables import delimited, jsonl, parquet
from bench.reading.tables.table import SAMPLE, Row, Table, sound
from bench.reading.text import first_word, stream_lines
from bench.reading.walking import walk
from bench.structure.residues import NUCLEOTIDES, is_clean, is_mostly_bases, lenient_sequence
from bench.structure.rna import Query

_RNASTRUCTURE_SEQ = re.compile(r"(?:\s*;.*\n)++(?P<title>.*)\n(?P<sequence>[A-Za-z\s]+)1\s*")
_FASTQ = re.compile(r"\s*@.*\s+[A-Za-z]+\s+\+")
_POSITION = re.compile(r"(?<!\S)\d+(?!\S)")  # beside a line of bases, as GenBank and EMBL write it
_LONGER_THAN_A_WORD = 10  # bases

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
    for name, written in as_written(files, options):
        if sequence := lenient_sequence(written):
            yield Query(name, sequence)


def as_written(files: Iterable[File], options: ReadOptions | None = None) -> Iterator[Named]:
    """Unchecked, for a caller to whom every base matters. A title with nothing under it gives an empty sequence."""
    for file in files:
        for number, (name, written) in enumerate(_in_file(Document(file, options or ReadOptions())), 1):
            yield name or f"{file.path.stem}_{number}", written


def find_sequences(records: Sequence[Record], files: Iterable[File]) -> None:
    """Give each record that lacks a sequence the one under its id in another file, or alone in a file of that name."""
    bare = [record for record in records if not record.sequence]
    known: defaultdict[str, set[str]] = defaultdict(set)
    for file in files if bare else ():
        named = [(name, lenient_sequence(text)) for name, text in _in_file(Document(file, ReadOptions())) if text]
        for name, sequence in named:
            for key in {name, name.rpartition(".")[0], file.path.stem if len(named) == 1 else ""} - {""}:
                known[key].add(sequence)
    for record in bare:
        if len(sequences := known[record.id]) > 1:
            raise UserError(f"{record.where}: the files beside it give {record.id!r} several sequences")
        for sequence in sequences:
            record.sequence, length, reach = sequence, len(sequence), record.length or record.reach
            if record.length not in (None, length) or record.reach > length:
                raise UserError(
                    f"{record.where}: it covers {reach} bases but the sequence of {record.id!r} has {length}"
                )


def _in_file(document: Document) -> Iterable[Named]:
    file, opening = document.file, document.opening
    if parsing.is_passed_over(file):
        return []
    if document.head.startswith(b"PAR1"):
        return _in_table(parquet.rows(document, of_any_size=True), document)
    if "\0" in opening or not opening.strip():
        return []
    start = Document(replace(file, content=opening.encode()), document.options)  # the whole may be far too large
    if stockholm.recognise(start):
        alignments = stockholm.alignments(_numbered_lines(document), document.label)
        return (row for alignment in alignments for row in alignment.rows.items())
    if numbered_rows.is_ct(start) or numbered_rows.is_bpseq(start) or st.recognise(start):
        records = [entry[0] for one in parsing.parse([file], document.options)[0] for entry in entries(one.records)]
        # In numbered rows, a fault may have cut the sequence short.
        without_faulty([one for one in records if not (one.sequence and st.recognise(start))], None, "")
        by_file = file.contained and len(records) == 1
        return ((file.path.stem if by_file else record.id, record.sequence or "") for record in records)
    if seq := _RNASTRUCTURE_SEQ.fullmatch(opening):
        return [(seq["title"].strip(), "".join(seq["sequence"].split()))]
    if _FASTQ.match(opening):  # its qualities are letters too
        lines = (text for _, text in _numbered_lines(document))
        return ((first_word(title[1:]), bases) for title, bases, _, _ in zip(*[lines] * 4, strict=False))
    if jsonl.recognise(document):
        try:
            return _in_table(list(jsonl.rows(document)), document)
        except Unsuitable:
            return []
    if not opening.lstrip().startswith(">") and (
        layout := delimited.find_layout(opening, document.options, "sequence")
    ):
        return _in_table(sound(delimited.rows_in(_lines(document), layout, document)), document)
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
    is_list = not document.file.contained  # in a folder, a file without any bare sequence may be a log
    for number, text in _numbered_lines(document):
        line = classify(number, text)
        in_structure = line.kind == "structure" or (in_structure and is_letter_brackets(text))
        if line.kind == "title":
            if name is not None:
                yield name, "".join(parts)
            name, parts = first_word(Title.of(line.text).text), []
        elif name is None:
            if _is_bare_sequence(line):
                is_list = True
                yield "", _with_noted_bases(line)
            elif is_list and text[0] not in "#;" and len(_bases_in(text)) >= _LONGER_THAN_A_WORD:
                raise UserError(
                    f"{place(document.label, number)}: {text[:30]!r} holds more than a sequence; "
                    "give FASTA, a table, or one sequence to a line"
                )
        elif line.kind == "sequence" and not in_structure:
            parts.append(_with_noted_bases(line))
        elif line.kind == "commentary" and text[0] not in "#;" and not in_structure:
            if text.isalpha() and not parts and len(set(text.upper()) - set(NUCLEOTIDES)) > 3:
                raise UserError(f"{place(document.label, number, name)}: {text[:20]!r} is not an RNA sequence")
            parts.append(text if text.isalpha() else _bases_in(text))  # the first is a line of many unknown bases
    if name is not None:
        yield name, "".join(parts)


def _is_bare_sequence(line: Line) -> bool:
    """Even one with a fault in it. A name such as `a` or `rna` before it is not its first block of bases."""
    text, first = line.text, line.fields[0]
    is_named = first != text and not (is_mostly_bases(first) and (text.isupper() or text.islower()))
    is_no_word = (len(text) >= 3 and is_clean(text)) or (len(text) >= 5 and is_mostly_bases(text))
    return line.kind == "sequence" and is_no_word and not is_named


def _with_noted_bases(line: Line) -> str:
    """What was read as the line's note may be the rest of its sequence."""
    return line.text + _bases_in(line.note) if line.note else line.text


def _bases_in(text: str) -> str:
    """Less its positions and spaces, if it is a part of a sequence with those or with a fault. Otherwise nothing."""
    joined = "".join(_POSITION.sub("", text).split())
    return joined if is_mostly_bases(joined) and not re.search("[:=]", text) else ""  # those end a label


def _in_table(rows: Iterable[Row], document: Document) -> Iterator[Named]:
    """Rows that come as a stream are judged by the first few."""
    rest = iter(rows)
    table = Table(islice(rest, None if isinstance(rows, list) else SAMPLE), document.options)
    table.named["id"] = table.repeating_ids(table.header)
    for row in chain(table.rows, rest) if table.named["sequence"] else ():
        yield table.identify(row)[:2]
