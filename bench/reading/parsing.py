"""The registry of formats, for structures, probabilities and reactivities alike, and what one file holds."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from bench.errors import UserError
from bench.reading.file import COORDINATES, Document, File, Format
from bench.reading.formats import bpseq, ct, pair_rows, st, stockholm
from bench.reading.formats.dot_bracket import brackets
from bench.reading.formats.dot_bracket.lines import structures_within
from bench.reading.formats.matrices import arrays, dot_plots
from bench.reading.formats.tabular import delimited, jsonl, parquet, rows
from bench.reading.formats.tabular.cells import cell_record
from bench.reading.formats.tabular.columns import NoSuchTable, UnnamedStructures, has_a_stem
from bench.reading.options import (
    FORMAT_NAMES,
    FORMAT_OF,
    PROBABILITIES,
    REACTIVITIES,
    SAY_PER_BASE,
    STRUCTURES,
    ReadOptions,
)
from bench.reading.reactivities import formats as reactivities
from bench.reading.record import Record, candidate, place
from bench.reading.walking import PICKLES

_table = partial(Format, holds=STRUCTURES, takes=("columns", "select", "index_base"))

# A file is of the first format whose marks it has, or else of the first that it resembles, or else of its extension's.
FORMATS = [
    Format(PROBABILITIES, PROBABILITIES, arrays.parse, arrays.recognise),
    _table("parquet", parse=partial(rows.parse, parquet.table), marks=parquet.recognise),
    *reactivities.FORMATS,
    Format("pairs", STRUCTURES, pair_rows.parse, resembles=pair_rows.recognise, takes=("index_base",)),
    Format(PROBABILITIES, PROBABILITIES, dot_plots.parse, dot_plots.is_plot, dot_plots.recognise),
    Format("st", STRUCTURES, st.parse, st.recognise),
    _table("json", parse=partial(rows.parse, jsonl.table), marks=jsonl.recognise),
    _table(
        "csv",
        parse=partial(rows.parse, lambda document: delimited.read_table(document, "structure", with_faults=True)),
        marks=delimited.has_header,
        resembles=lambda document: delimited.layout_by_cells(document.lines_to_judge),
    ),
    Format("stockholm", STRUCTURES, stockholm.parse, stockholm.recognise),
    Format("ct", STRUCTURES, ct.parse, ct.recognise),
    Format("bpseq", STRUCTURES, bpseq.parse, bpseq.recognise),
    Format("dbn", STRUCTURES, brackets.parse, resembles=brackets.recognise),
]
TABLES = ("csv", "json", "parquet")

_NAMED = {one.name: one for one in FORMATS}
_AMID_OTHER_LINES = [_NAMED[name] for name in ("stockholm", "ct", "bpseq")]  # one file may hold several of these
# Most .json files in a folder are settings or logs, so that extension promises nothing.
_EXTENSIONS = {f".{name}": kind for name, kind in FORMAT_OF.items() if name != "json"}
_NEVER_STRUCTURES = {".md", ".rst", ".py", ".sh", ".pdf", ".png", ".svg", ".html", ".log", ".toml"}
_BRACKET_LINE = re.compile(r"^[ \t]*(?:[A-Za-z][\w ]*:[ \t]*)?[.\[\]]*\([.()\[\]{}<>]{4,}(?!\S)", re.MULTILINE)
_COMMENT = re.compile(r"\n[ \t]*(?!#=G[CR])[#;%](.*[(\[].*)")
_PICKLE_MARKS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")


@dataclass
class Content:
    """What one file holds. It is empty for a file in a folder that has neither structures nor matrices."""

    format: Format | None = None
    records: list[Record] = field(default_factory=list)  # every candidate
    matrices: Callable[[], Iterable[Record]] | None = None  # listed only if they are wanted
    complaint: str = ""  # why it was passed over, to be told if nothing else is found


def is_passed_over(file: File) -> bool:
    return file.contained and file.extension in _NEVER_STRUCTURES


def find_format(document: Document, holds: str | None = None) -> Format | None:
    """The file's format, of those that hold `holds`, or of all. Unmarked reactivities are found only if asked for."""
    formats = [one for one in FORMATS if holds in (None, one.holds)]
    if marked := next((one for one in formats if one.marks(document)), None):
        return _only_format(marked, document) if marked in _AMID_OTHER_LINES else marked
    likely = (one for one in formats if (holds or one.holds != REACTIVITIES) and one.resembles(document))
    found = next(likely, None)
    by_extension = _NAMED.get(_EXTENSIONS.get(document.file.extension, ""))
    return found or (by_extension if not holds and (document.is_text or "\0" in document.opening) else None)


def _only_format(marked: Format, document: Document) -> Format:
    names = [one.name for one in _AMID_OTHER_LINES if one is marked or one.marks(document)]
    names += ["dbn"] if _BRACKET_LINE.search(document.lines_to_judge) else []
    if len(names) > 1 and document.options.format not in names:
        raise UserError(
            f"{document.label}: it holds structures both as {' and as '.join(names)}; "
            'say which to read with format = "..." or --format (for a reference, --reference-format)'
        )
    return _NAMED[document.options.format] if document.options.format in names else marked


def parse(file: File, options: ReadOptions) -> Content:
    if is_passed_over(file):
        return Content()
    document = Document(file, options)
    if file.extension in PICKLES or document.head.startswith(_PICKLE_MARKS):
        return _unreadable(file, arrays.NO_PICKLES)
    if options.format and not file.contained:
        named = [one for one in FORMATS if one.name == options.format]
        found: Format | None = next((one for one in named if one.marks(document)), named[-1])
    else:
        found = find_format(document)
    if found is None:
        return _of_no_format(document) if document.opening.strip() else Content()
    if options.format not in (None, found.name):  # in a folder, a stated format chooses among the files
        return Content()
    if found.holds == REACTIVITIES:
        advice = SAY_PER_BASE if options.reads_predictions else 'to score against them, set format = "reactivities"'
        return _unreadable(file, f"it is {found.what or 'a file'} of reactivities, and not of structures; {advice}")
    if found.holds == PROBABILITIES:
        return Content(found, matrices=lambda: found.parse(Document(file, options)))  # a new one keeps no text
    try:
        records = list(found.parse(document))
    except NoSuchTable as error:
        if not file.contained or (isinstance(error, UnnamedStructures) and file.extension in _EXTENSIONS):
            raise
        return Content(complaint=str(error) if file.extension in _EXTENSIONS else "")
    if found.name != "parquet" and not (options.format or options.structure or options.columns or options.select):
        _refuse_unread_structure(document, records, found.name)
    return Content(found, records)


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


def _unreadable(file: File, cause: str) -> Content:
    if not file.contained:
        raise UserError(f"{file.label}: {cause}")
    return Content(complaint=f"{file.label}: {cause}")


def _of_no_format(document: Document) -> Content:
    file = document.file
    if found := COORDINATES.search(document.opening):
        return _unreadable(
            file,
            f"it is {'an mmCIF' if found['cif'] else 'a PDB'} file of 3D coordinates, which lists no pairs; "
            "convert it to BPSEQ, CT or dot-bracket with an annotator such as RNApdbee, RNAView or DSSR",
        )
    if file.extension in (".xlsx", ".xls", ".ods"):
        return _unreadable(file, "a spreadsheet is not a format that holds structures; save it as CSV")
    if file.contained:
        return Content()
    raise UserError(
        f"{file.label}: not a format that holds structures, or none that can be told from its content; "
        f'if it is one of {", ".join(FORMAT_NAMES)}, say which with format = "..." or --format'
    )
