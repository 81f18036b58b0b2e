"""The registry of formats, for structures, probabilities and reactivities alike, and what each file holds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.errors import UserError
from bench.reading.file import COORDINATES, Document, File, Unsuitable, within_memory
from bench.reading.formats import arrays, dot_bracket, numbered_rows, st, stockholm, text_matrices
from bench.reading.formats.cells import cell_record, has_a_stem, holds_structure
from bench.reading.formats.lines import structures_within
from bench.reading.options import FORMAT_NAMES, PROBABILITIES, REACTIVITIES, SAY_PER_BASE, STRUCTURES, ReadOptions
from bench.reading.reactivities import lines, rdat, tables
from bench.reading.record import Record, candidate, place
from bench.reading.tables import delimited, jsonl, parquet, structures
from bench.reading.tables.table import Table
from bench.reading.walking import PICKLES, is_pipe, walk


@dataclass(frozen=True, eq=False)
class Format:
    name: str  # the value of the option `format`
    holds: str  # structures, probabilities or reactivities
    parse: Callable[[Document], Iterable[Record]]
    marks: Callable[[Document], object] = lambda document: False  # true only if a file is unmistakably of it
    resembles: Callable[[Document], object] = lambda document: False  # a looser test, for a file with no one's marks
    takes: Iterable[str] = ()  # the reading options that it can use, besides those for all data of its kind
    what: str = ""  # such as "an RDAT file", for messages


_TABLE_OPTIONS = ("columns", "select", "index_base")
_table = partial(Format, holds=STRUCTURES, takes=_TABLE_OPTIONS)
_profiles = partial(Format, REACTIVITIES, REACTIVITIES)

# A file is of the first format whose marks it has, or else of the first that it resembles, or else of its extension's.
FORMATS = [
    Format(PROBABILITIES, PROBABILITIES, arrays.parse, arrays.recognise),
    _profiles(arrays.parse_profiles, arrays.recognise, takes=("columns",)),
    _table("parquet", parse=partial(structures.parse, parquet.rows), marks=parquet.recognise),
    _profiles(rdat.parse, rdat.recognise, takes=("select",), what="an RDAT file"),
    _profiles(
        partial(tables.parse, tables.transcripts), tables.is_rna_framework, takes=("columns",), what="an XML file"
    ),
    _profiles(partial(tables.parse, lines.rows, has_header=False), lines.is_named_so, lines.recognise, _TABLE_OPTIONS),
    _profiles(partial(tables.parse, tables.any_rows), resembles=tables.may_be_one, takes=_TABLE_OPTIONS),
    Format("pairs", STRUCTURES, numbered_rows.parse_pairs, resembles=numbered_rows.are_pairs, takes=("index_base",)),
    Format(PROBABILITIES, PROBABILITIES, text_matrices.parse, text_matrices.is_plot, text_matrices.recognise),
    Format("st", STRUCTURES, st.parse, st.recognise),
    _table("json", parse=partial(structures.parse, jsonl.rows), marks=jsonl.recognise),
    _table(
        "csv",
        parse=partial(structures.parse, lambda document: delimited.rows(document, "structure")),
        marks=delimited.has_header,
        resembles=lambda document: delimited.layout_by_cells(document.lines_to_judge),
    ),
    Format("stockholm", STRUCTURES, stockholm.parse, stockholm.recognise),
    Format("ct", STRUCTURES, numbered_rows.parse_ct, numbered_rows.is_ct),
    Format("bpseq", STRUCTURES, numbered_rows.parse_bpseq, numbered_rows.is_bpseq),
    Format("dbn", STRUCTURES, dot_bracket.parse, resembles=dot_bracket.recognise),
]
TABLES = ("csv", "json", "parquet")

_NAMED = {one.name: one for one in FORMATS}
_OF_PROFILES = [one for one in FORMATS if one.holds == REACTIVITIES]
_AMID_OTHER_LINES = [_NAMED[name] for name in ("stockholm", "ct", "bpseq")]  # one file may hold several of these
_NEVER_STRUCTURES = {".md", ".rst", ".py", ".sh", ".pdf", ".png", ".svg", ".html", ".log", ".toml"}
_BRACKET_LINE = re.compile(r"^[ \t]*(?:[A-Za-z][\w ]*:[ \t]*)?[.\[\]]*\([.()\[\]{}<>]{4,}(?!\S)", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*(?!#=G[CR])[#;%](.*[(\[].*)")
_PICKLE_MARKS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


class Parsed(NamedTuple):
    file: File
    format: Format
    records: Iterable[Record]  # every candidate; matrices are only listed as this is gone through


def parse(files: Iterable[File], options: ReadOptions, *, per_base: bool = False) -> tuple[list[Parsed], str]:
    """The files with structures or matrices, or else with a number for each base; and why others were passed over."""
    parsed, complaints = [], []
    for file in (file for file in files if not is_passed_over(file)):
        document = Document(file, options)
        try:
            found = _format_of_profiles(document) if per_base else _format_of_pairs(document)
            if found and (records := _records(found, document)):
                parsed.append(Parsed(file, found, records))
        except Unsuitable as error:
            if not file.contained:
                raise
            complaints.append(f"{error}\n")
    return parsed, "".join(complaints[:3])


def _records(found: Format, document: Document) -> Iterable[Record]:
    options = document.options
    if found.holds == PROBABILITIES:
        return found.parse(Document(document.file, options))  # a new one, which keeps no text
    records = list(found.parse(document))
    is_settled = options.format or options.structure or options.columns or options.select
    if found.holds == STRUCTURES and found.name != "parquet" and not is_settled:
        _refuse_unread_structure(document, records, found.name)
    return records


def is_passed_over(file: File) -> bool:
    return file.contained and file.extension in _NEVER_STRUCTURES


def _format_of_profiles(document: Document) -> Format | None:
    if not document.opening.strip():
        raise Unsuitable(f"{document.label}: the file is empty")
    marked = next((one for one in _OF_PROFILES if one.marks(document)), None)
    return marked or next((one for one in _OF_PROFILES if one.resembles(document)), None)


def _format_of_pairs(document: Document) -> Format | None:
    """The format of a file of structures or matrices. None for one that is passed over without a word."""
    file, options = document.file, document.options
    if file.extension in PICKLES or document.head.startswith(_PICKLE_MARKS):
        raise Unsuitable(f"{file.label}: {arrays.NO_PICKLES}")
    if options.format and not file.contained:
        named = [one for one in FORMATS if one.name == options.format]
        found: Format | None = next((one for one in named if one.marks(document)), named[-1])
    else:
        found = _told_from_content(document)
    if found is None and (cause := _why_unreadable(document)):
        raise Unsuitable(f"{file.label}: {cause}")
    if found is None or options.format not in (None, found.name):  # in a folder, a stated format chooses the files
        return None
    if found.holds == REACTIVITIES:
        advice = SAY_PER_BASE if options.reads_predictions else 'to score against them, set format = "reactivities"'
        raise Unsuitable(
            f"{file.label}: it is {found.what or 'a file'} of reactivities, and not of structures; {advice}"
        )
    return found


def _told_from_content(document: Document) -> Format | None:
    """Reactivities without marks resemble too much else, so they are only found when they are asked for."""
    if marked := next((one for one in FORMATS if one.marks(document)), None):
        return _only_format(marked, document) if marked in _AMID_OTHER_LINES else marked
    likely = (one for one in FORMATS if one.holds != REACTIVITIES and one.resembles(document))
    may_be_damaged = document.file.extension != ".json" and (document.is_text or "\0" in document.opening)
    return next(likely, _NAMED.get(document.file.named_format or "") if may_be_damaged else None)


def _only_format(marked: Format, document: Document) -> Format:
    names = [one.name for one in _AMID_OTHER_LINES if one is marked or one.marks(document)]
    names += ["dbn"] if _BRACKET_LINE.search(document.lines_to_judge) else []
    if len(names) > 1 and document.options.format not in names:
        raise UserError(
            f"{document.label}: it holds structures both as {' and as '.join(names)}; "
            'say which to read with format = "..." or --format (for a reference, --reference-format)'
        )
    return _NAMED[document.options.format] if document.options.format in names else marked


def _why_unreadable(document: Document) -> str:
    if found := COORDINATES.search(document.opening):
        return (
            f"it is {'an mmCIF' if found['cif'] else 'a PDB'} file of 3D coordinates, which lists no pairs; "
            "convert it to BPSEQ, CT or dot-bracket with an annotator such as RNApdbee, RNAView or DSSR"
        )
    if document.file.extension in (".xlsx", ".xls", ".ods"):
        return "a spreadsheet is not a format that holds structures; save it as CSV"
    if document.file.contained or not document.opening.strip():
        return ""
    return (
        "not a format that holds structures, or none that can be told from its content; "
        f'if it is one of {", ".join(FORMAT_NAMES)}, say which with format = "..." or --format'
    )


def _refuse_unread_structure(document: Document, records: list[Record], kind: str) -> None:
    """Refuse a structure in a comment or title unless it was also read: it could be the one that the user means."""
    text = "\n" + document.text
    remarks = re.findall(r"\n(.*[(\[].*)", text) if kind in ("ct", "bpseq") else _COMMENT.findall(text)
    if kind == "csv" and (layout := delimited.layout_by_names(document.opening, document.options)):
        remarks += document.opening.split("\n")[: layout.skipped]
    remarks = list(filter(has_a_stem, remarks))
    known = {record.pairs.tobytes() for record in records} if remarks else set()
    for remark in remarks:
        for cell in [line.text for line in structures_within(remark, 0, 0)] or re.findall(r"[(\[{].*[)\]}]", remark):
            other = candidate(cell_record, "", "", cell, "", ReadOptions(index_base=0))
            if not other.fault and known.isdisjoint([other.pairs.tobytes(), (other.pairs - 1).tobytes()]):
                where = place(document.label, text.count("\n", 0, text.index(remark)))
                raise UserError(
                    f"{where}: a comment holds a further structure, {cell[:60]}; remove it, or pass it over with "
                    f'format = "{kind}" or --format {kind} (for a reference, --reference-format)'
                )


def holds_reactivities(path: Path, options: ReadOptions) -> bool:
    """Whether a task's data are reactivities and not structures. Where they hold both, the options must say."""
    if options.format == REACTIVITIES or "reactivity" in options.columns or options.reagent:
        return True
    if "structure" in options.columns or options.structure or options.format not in (None, *TABLES) or is_pipe(path):
        return False

    def first(test: Callable[[Document], bool]) -> Document | None:
        with within_memory(str(path)):
            return next(filter(test, (Document(one, options) for one in walk(path) if not is_passed_over(one))), None)

    if not first(lambda one: _says_it_is_measured(one) or lines.can_only_be_profiles(one)):
        return False
    said = first(_says_it_is_measured)
    folded = first(lambda one: bool(said or not lines.can_only_be_profiles(one)) and _holds_structures(one))
    if said and folded:
        also = " and" if folded.label == said.label else f", and {folded.label} holds"
        raise UserError(
            f"{said.label} holds reactivities{also} structures; say which are the truth: "
            'format = "reactivities" (--reference-format), or for the structures their format or '
            'columns = { structure = "..." }'
        )
    return not folded


def _says_it_is_measured(document: Document) -> bool:
    return _has_marks_of_profiles(document) or tables.names_reactivities(document)


def _has_marks_of_profiles(document: Document) -> bool:
    return rdat.recognise(document) or tables.is_rna_framework(document) or lines.is_named_so(document)


def is_of_numbers(file: File) -> bool:
    """Whether its lines are surely reactivities, and not to be searched for sequences."""
    document = Document(file, ReadOptions())
    return _has_marks_of_profiles(document) or lines.recognise(document)


def _holds_structures(document: Document) -> bool:
    found = _told_from_content(document)
    if found is None or found.holds != STRUCTURES:
        return False
    if found.name in TABLES or _says_it_is_measured(document):  # a row for each base can look like CT
        table = Table(tables.any_rows(document) if tables.may_be_one(document) else [], document.options)
        return bool(table.holding(holds_structure, table.header))
    return True
