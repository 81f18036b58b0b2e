"""JSON Lines, or one JSON array of rows."""

import json
import re
from collections.abc import Iterator

from bench.errors import UserError
from bench.structure.formats.rows import NoSuchTable, Row, records_from
from bench.structure.record import ReadOptions, Record, place

_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_SPACE = re.compile(r"\s*")


def recognise(text: str) -> bool:
    return bool(_START.match(text))


def parse(text: str, file: str, options: ReadOptions) -> Iterator[Record]:
    decoder = json.JSONDecoder(parse_float=str)  # an id such as 1.10 stays as written
    rows: list[Row] = []
    position, line = 0, 1
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        line += space.group().count("\n")
        try:
            value, position = decoder.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            line, cause = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise UserError(f"{place(file, line)}: not valid JSON ({cause})") from None
        for number, row in enumerate(value if isinstance(value, list) else [value], 1):
            where = f"{file}, row {number}" if isinstance(value, list) else place(file, line)
            if not isinstance(row, dict):
                raise NoSuchTable(f"{where}: expected a JSON object")
            rows.append((where, row))
        line += text.count("\n", space.end(), position)
    return records_from(list(dict.fromkeys(key for _, row in rows for key in row)), rows, file, options)
