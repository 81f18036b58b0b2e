"""CSV and TSV, as programs and spreadsheets write them."""

import csv
import io
from collections.abc import Iterator

from bench.errors import UserError
from bench.structure.formats.rows import USUAL_NAMES, Row, columns_for, records_from
from bench.structure.record import ReadOptions, Record, place

_DELIMITERS = ",\t;|"
_MOST_TITLE_LINES = 30

csv.field_size_limit(2**31 - 1)  # the default refuses a long RNA's pair list


def _find_header(text: str, options: ReadOptions) -> tuple[int, str] | None:
    """The line and delimiter under which most of the usual columns appear, a structure among them."""
    best, most = None, 0
    for index, line in enumerate(text.split("\n", _MOST_TITLE_LINES)[:_MOST_TITLE_LINES]):
        for delimiter in _DELIMITERS:
            cells = [cell.strip(' "') for cell in line.split(delimiter)]
            known = sum(bool(columns_for(field, cells, options)) for field in USUAL_NAMES)
            if known > most and columns_for("structure", cells, options):
                best, most = (index, delimiter), known
    return best


def recognise(text: str, options: ReadOptions) -> bool:
    header = _find_header(text, options)
    return header is not None and header[1] in text.split("\n", header[0] + 1)[header[0]]


def parse(text: str, file: str, options: ReadOptions) -> Iterator[Record]:
    first_line = text.lstrip().partition("\n")[0]
    skipped, delimiter = _find_header(text, options) or (0, max(_DELIMITERS, key=first_line.count))
    reader = csv.reader(io.StringIO(text.split("\n", skipped)[-1]), delimiter=delimiter, skipinitialspace=True)
    header: list[str] = []
    rows: list[Row] = []
    try:
        for cells in reader:
            where, cells = place(file, skipped + reader.line_num), [cell.strip() for cell in cells]
            if not any(cells) or cells == header or (header and cells[0].startswith("#") and not any(cells[1:])):
                continue
            if not header:
                header = cells
            elif any(cells[len(header) :]):
                raise UserError(f"{where}: {len(cells)} cells under {len(header)} columns; is a pair list unquoted?")
            else:
                rows.append((where, dict(zip(header, cells, strict=False))))
    except csv.Error as error:
        raise UserError(f"{place(file, skipped + reader.line_num)}: {error}") from None
    for column in (column for field in USUAL_NAMES for column in columns_for(field, header, options)):
        if header.count(column) > 1:
            raise UserError(f"{file}: two columns are called {column!r}")
    return records_from(header, rows, file, options)
