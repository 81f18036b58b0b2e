"""Tables as CSV, JSON and LaTeX, and data as scripts. In each, a user's text stays text."""

import csv
import json
import re
from collections.abc import Mapping, Sequence

from jinja2.utils import htmlsafe_json_dumps

Rows = Sequence[Mapping[str, object]]

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TEXT_TO_A_SPREADSHEET = re.compile(r"\s*[=+@-]|[\t\r]|[\d\s.,/:eE%+-]*\d%?$")
_LATEX = str.maketrans(
    {symbol: rf"\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "–": "--", "’": "'"}
)
_MOST_ROWS_ON_A_PAGE = 45


def as_csv(rows: Rows) -> bytes:
    import pandas

    def guarded(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and _NOT_TEXT_TO_A_SPREADSHEET.match(cell) else cell

    frame = pandas.DataFrame([{key: guarded(cell) for key, cell in row.items()} for row in rows], dtype=object)
    return frame.to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").encode()


def as_json(rows: Rows) -> bytes:
    return ("[\n" + ",\n".join(json.dumps(row, allow_nan=False) for row in rows) + "\n]\n").encode()


def as_latex(rows: Rows, caption: str) -> bytes:
    def cell(key: str, value: object) -> str:
        if isinstance(value, float):
            return "$<0.001$" if key in ("p", "holm_p") and value < 0.001 else f"${value:z.3f}$"
        return "" if value is None else str(value).translate(_LATEX)

    header = list(rows[0]) if rows else []
    align = "".join("l" if any(isinstance(row[key], str) for row in rows) else "r" for key in header)
    long = len(rows) > _MOST_ROWS_ON_A_PAGE
    environment = "longtable" if long else "tabular"
    lines = [
        f"% {' '.join(caption.split())}",
        rf"% Needs \usepackage{{booktabs{',longtable' * long}}}",
        rf"\begin{{{environment}}}{{{align}}}",
        r"\toprule",
        " & ".join(cell("", key.replace("_", " ")) for key in header) + r" \\",
        r"\midrule",
        *(" & ".join(cell(*item) for item in row.items()) + r" \\" for row in rows),
        r"\bottomrule",
        rf"\end{{{environment}}}",
    ]
    return ("\n".join(lines) + "\n").encode()


def as_script(path: str, value: object) -> bytes:
    """A page opened from file:// may load scripts but not fetch JSON. data.js receives this call."""
    return f"bench.deliver({htmlsafe_json_dumps([path, value], separators=(',', ':'), allow_nan=False)});\n".encode()
