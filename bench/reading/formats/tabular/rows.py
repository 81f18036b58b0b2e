"""What every table shares: turning its rows into records."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from bench.errors import UserError, check_known, located, unknown
from bench.reading.file import Document
from bench.reading.formats.dot_bracket.titles import as_number
from bench.reading.formats.tabular import delimited, jsonl, parquet
from bench.reading.formats.tabular.cells import cell_record, holds_sequence, text_of
from bench.reading.formats.tabular.columns import (
    FAULT,
    Row,
    are_ids,
    likely_ids,
    named_columns,
    plain,
    structure_columns,
)
from bench.reading.options import ReadOptions
from bench.reading.record import Record, candidate, faulty

_METHOD_NAMES = ("method", "model")
_ENERGY_NAMES = ("energy", "freeenergy", "mfe", "dg")
_WORDS = re.compile(r"<?[A-Za-z][A-Za-z /_-]+>?")


def selected(header: Sequence[str], rows: Iterable[Row], file: str, options: ReadOptions) -> list[Row]:
    """The rows that `select` keeps, once it is clear that the columns which the options name are there."""
    by_plain_name = {plain(column): column for column in header}
    for name in [*(name for field, name in options.columns.items() if field != "reactivity"), *options.select]:
        if plain(name) not in by_plain_name:
            raise UserError(f"{file}: {unknown('column', name, header)}")
    chosen = list(rows)
    for name, value in options.select.items():
        column = by_plain_name[plain(name)]
        with located(file):
            check_known(column, [value], {text_of(row.get(column)) for _, row in chosen})
        chosen = [(where, row) for where, row in chosen if text_of(row.get(column)) == value or FAULT in row]
    return chosen


def any_table(document: Document) -> tuple[list[str], list[Row]]:
    """The file as a table with a row for each RNA, whatever else it holds. Empty if it can be none."""
    if document.head.startswith(b"PAR1"):
        return parquet.table(document)
    if jsonl.recognise(document):
        return jsonl.table(document)
    may_be_one = not document.file.contained or document.file.extension in (".csv", ".tsv", ".txt")
    if "\0" in document.opening or not may_be_one:
        return [], []
    return delimited.read_table(document, "sequence", "id")


def parse(read: Callable[[Document], tuple[list[str], list[Row]]], document: Document) -> Iterator[Record]:
    """Every structure in each row of the table that `read` finds."""
    (header, rows), file, options = read(document), document.label, document.options
    rows = selected(header, rows, file, options)
    named = named_columns(header, rows, options)
    structures = structure_columns(header, rows, file, options)
    taken = [*structures, *(column for columns in named.values() for column in columns)]
    alias = None if named["id"] else likely_ids([column for column in header if column not in taken], rows)
    if alias is not None and are_ids(alias, rows, has_sequences=bool(named["sequence"])):
        named["id"] = [alias]
    energy = next((column for column in header if plain(column) in _ENERGY_NAMES), "")
    for column in header:
        if plain(column) in _METHOD_NAMES:
            _refuse_several_methods(rows, column, named["id"] or named["sequence"], file)
    for where, row in rows:
        cells = {field: text_of(row.get(columns[0])) for field, columns in named.items() if columns}
        name, sequence = cells.get("id", ""), "".join(cells.get("sequence", "").split())
        where += f", id {name!r}" if name else ""
        if FAULT in row:
            yield faulty(name, where, str(row[FAULT]))
            continue
        texts = {column: text_of(row.get(column)) for column in structures}
        if not (name or sequence or any(texts.values())):
            continue
        if options.reads_predictions and all(map(_says_it_failed, texts.values())):
            continue
        # Under the usual names, brackets in one row and a list in the next leave each other's cells empty.
        spare = named["structure"] if any(texts[column] for column in named["structure"]) else []
        for column in (column for column in structures if texts[column] or column not in spare):
            record = candidate(cell_record, name, sequence, row.get(column), where, options)
            record.label = column
            record.energy = as_number(text_of(row.get(energy))) if energy and len(structures) == 1 else None
            record.family, record.clan = cells.get("family") or None, cells.get("clan") or None
            record.split, record.fold = cells.get("split") or None, cells.get("fold") or None
            if alias and not name:
                record.aliases = (text_of(row.get(alias)),)
            yield record


def _says_it_failed(cell: str) -> bool:
    """A word in place of a prediction, such as `<timeout>`, `failed` or `NA`."""
    return bool(_WORDS.fullmatch(cell)) and not holds_sequence(cell)


def _refuse_several_methods(rows: list[Row], column: str, id_columns: list[str], file: str) -> None:
    methods = sorted({text_of(row.get(column)) for _, row in rows})
    ids = [text_of(row.get(id_columns[0])) for _, row in rows] if id_columns else []
    if len(methods) > 1 and len(set(ids)) < len(ids):
        raise UserError(
            f"{file}: column {column!r} holds several methods ({', '.join(methods[:12])}); "
            f'pick one with select = {{ {column} = "{methods[0]}" }} or --select'
        )
