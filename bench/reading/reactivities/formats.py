"""The formats with a number for each base, as entries of the registry in `parsing`."""

from functools import partial
from xml.etree import ElementTree

from bench.errors import failing
from bench.reading.file import Document, Format
from bench.reading.formats.tabular.columns import Row
from bench.reading.formats.tabular.rows import any_table
from bench.reading.options import FORMAT_OF, REACTIVITIES
from bench.reading.reactivities import lines, rdat, tables


def _is_named_so(document: Document) -> bool:
    return FORMAT_OF.get(document.file.extension[1:]) == REACTIVITIES


def _is_rna_framework(document: Document) -> bool:
    return document.opening.lstrip().startswith("<") and "<transcript " in document.opening


def _transcripts(document: Document) -> tables.Table:
    """RNA Framework's XML, as a table with a column for each of a transcript's elements."""
    with failing(f"{document.label}: cannot read it as XML", ElementTree.ParseError):
        transcripts = ElementTree.fromstring(document.text.strip()).iter("transcript")
    rows: list[Row] = [
        (document.label, {"id": one.get("id")} | {part.tag: part.text for part in one}) for one in transcripts
    ]
    return list(dict.fromkeys(column for _, row in rows for column in row)), rows


_format = partial(Format, REACTIVITIES, REACTIVITIES)
_TABLE_OPTIONS = ("columns", "select", "index_base")

FORMATS = [
    _format(rdat.parse, rdat.recognise, takes=("select",), what="an RDAT file"),
    _format(partial(tables.parse, _transcripts), _is_rna_framework, takes=("columns",), what="an XML file"),
    _format(partial(tables.parse, lines.table, has_header=False), _is_named_so, lines.recognise, _TABLE_OPTIONS),
    _format(partial(tables.parse, any_table), resembles=lambda document: True, takes=_TABLE_OPTIONS),
]
