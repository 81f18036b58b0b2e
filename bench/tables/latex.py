"""A table as LaTeX floats. A large one is cut up by an estimate of its size, and TeX shrinks each part to fit."""

import re
import textwrap
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, product
from math import ceil

from bench.tables.table import Cell, Column, Part, Rendering, Table

# In points, at \footnotesize. An article's text is 345 by 550, so nothing shrinks below about two thirds.
_WIDEST, _TALLEST = 540, 780
_LETTER, _SMALL_LETTER, _GAP = 4.2, 3.1, 6
_LINE, _SMALL_LINE = 9.5, 7.5
_HEADING_LETTERS = 12
_MOST_UPRIGHT_HEAT_COLUMNS = 8
_LONGEST_LINE = 34  # letters of a name or note, before it wraps

_GREEK = {
    letter: rf"$\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_ESCAPES = str.maketrans(
    {symbol: rf"\{symbol}" for symbol in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
    | {"–": "--", "’": "'", "“": "``", "”": "''", "′": "$'$"}
    | {"−": "$-$", "×": r"$\times$", "±": r"$\pm$", "≥": r"$\geq$", "≤": r"$\leq$"}
    | {"†": r"\dag{}", "‡": r"\ddag{}", "§": r"\S{}", "¶": r"\P{}", "‖": r"$\|$"}
    | _GREEK
)
_EMPHASIS = {"best": r"\textbf", "tied": r"\underline"}

_OPENING = r"""\begin{table}[htbp]
\centering\footnotesize\setlength{\tabcolsep}{3pt}
\setbox2=\vbox{%(caption)s}
\setbox4=\vbox{\scriptsize\raggedright %(notes)s\par}
\sbox0{\begin{tabular}{%(alignments)s}
\toprule
%(headings)s \\
\midrule
"""
_CLOSING = r"""\bottomrule
\end{tabular}}
% Shrink it to the width of the text, and to the height that the caption and the notes leave.
\edef\roomleft{\the\dimexpr\textheight-\ht2-\ht4-24pt\relax}
\ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
\ifdim\dimexpr\ht0+\dp0>\roomleft \sbox0{\resizebox*{!}{\roomleft}{\usebox0}}\fi
\box2\smallskip\usebox0\par\smallskip\box4
\end{table}
"""


@lru_cache(maxsize=4096)  # a table of scores repeats the same few hundred texts
def _escaped(text: str, numeric: bool = False) -> str:
    """Numbers get true minus signs."""
    return (re.sub(r"-(?=\d)", "−", text) if numeric else text).translate(_ESCAPES).replace(r" \%", r"\,\%")


@lru_cache(maxsize=4096)
def _wrapped(text: str, width: int = _LONGEST_LINE) -> list[str]:
    return [text] if len(text) <= width else textwrap.wrap(text, width) or [""]


def _alignment(column: Column) -> str:
    return "r" if column.numeric else "l"


def _stacked(lines: list[str], column: Column, anchor: str = "t") -> str:
    """Lines above one another in one cell."""
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{_alignment(column)}@{{}}}}{body}\end{{tabular}}" if lines[1:] else body


def _cell(column: Column, cell: Cell, small_print: list[str]) -> str:
    numeric = column.numeric
    if len(cell.text) <= _LONGEST_LINE and not (small_print or cell.standing or cell.mark or cell.tag):
        return _escaped(cell.text, numeric)  # as most cells are
    lines = [_escaped(line, numeric) for line in _wrapped(cell.text)]
    if cell.standing:
        lines[-1] = f"{_EMPHASIS[cell.standing]}{{{lines[-1]}}}"
    if cell.mark:
        lines[-1] += rf"\textsuperscript{{{_escaped(cell.mark)}}}"
    if cell.tag:
        lines[-1] += rf" {{\tiny ({_escaped(cell.tag)})}}"
    for line in small_print:
        lines.append(rf"\noalign{{\vskip-1pt}}\tiny {_escaped(line, numeric)}")
    return _stacked(lines, column)


def _column(column: Column, cells: Sequence[Cell], small: Sequence[list[str]], *, turned: bool) -> tuple[str, float]:
    """Its heading, which stands on its side if it is `turned`, and its width."""
    name = _wrapped(
        column.heading, _LONGEST_LINE if turned else max(_HEADING_LETTERS, *map(len, column.heading.split() or [""]))
    )
    lines = [*map(_escaped, name), *(rf"\tiny {_escaped(line)}" for line in _wrapped(column.subheading, 16) if line)]
    heading = rf"\rotatebox{{90}}{{{_stacked(lines, column, 'c')}}}" if turned else _stacked(lines, column, "b")
    upright = chain(() if turned else name, *(_wrapped(cell.text) for cell in cells))
    longest, longest_small = (max(map(len, texts), default=0) for texts in (upright, chain(*small)))
    return heading, _GAP + max(_LETTER * longest, _SMALL_LETTER * longest_small)


def _even_runs(items: range, sizes: list[float], room: float) -> list[list[int]]:
    """The items in as few runs as fit the room, each of about the same size."""
    total = sum(sizes)
    share = total / max(1, ceil(total / room))
    runs: dict[int, list[int]] = {}
    for item, size, end in zip(items, sizes, accumulate(sizes), strict=True):
        runs.setdefault(int((end - size / 2) // share), []).append(item)
    return list(runs.values()) or [[]]


def _small_print(table: Table, *, intervals: bool) -> tuple[list[list[list[str]]], list[float]]:
    """The lines beneath each cell's text, and the height that this gives each row."""

    def beneath(cell: Cell) -> list[str]:
        lines = [cell.interval] if cell.interval and intervals else []
        return lines + [line for detail in cell.details for line in _wrapped(detail)] if cell.details else lines

    small = [list(map(beneath, row)) for row in table.cells]
    return small, [_LINE + _SMALL_LINE * max(map(len, row)) for row in small]


def as_latex(table: Table) -> Rendering:
    columns, notes = table.columns, table.explanation("Bold", "Underlined")
    heat = [column for column in columns if column.kind == "heat"]
    tallest = max(_TALLEST - len(table.caption) / 4 - len(" ".join(notes)) / 7, _TALLEST / 3)  # these do not shrink
    small, heights = _small_print(table, intervals=True)
    if sum(heights) > tallest and any(column.interval for column in heat):  # they double its height and width
        small, heights = _small_print(table, intervals=False)
        notes.append("The intervals are in this table's CSV and JSON.")
    headings, widths = [], []
    for at, column in enumerate(columns):
        turned = column.kind == "heat" and len(heat) > _MOST_UPRIGHT_HEAT_COLUMNS
        heading, width = _column(column, [row[at] for row in table.cells], [row[at] for row in small], turned=turned)
        headings.append(heading)
        widths.append(width)
    fixed = min(table.naming_column + 1, len(columns))  # the columns up to the one that names a row are in every block
    room = max(_WIDEST - sum(widths[:fixed]), _WIDEST / 3)
    blocks = [[*range(fixed), *run] for run in _even_runs(range(fixed, len(columns)), widths[fixed:], room)]
    pages = _even_runs(range(len(heights)), heights, tallest)
    texts = [list(map(_cell, columns, *row)) for row in zip(table.cells, small, strict=True)]
    lines = [[" & ".join([row[at] for at in block]) + " \\\\\n" for row in texts] for block in blocks]

    # LaTeX can hold back only so many floats, so a long table lets each one out.
    closing = _CLOSING + "\\clearpage\n" if len(pages) > 1 else _CLOSING
    caption = rf"\caption{{{_escaped(table.caption)}.}}"
    parts = [Part("% Needs \\usepackage{booktabs,graphicx}\n", 0, 0)]
    if len(pages) * len(blocks) > 1:  # whichever float a download keeps first gets the table's number
        continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{_escaped(table.caption)} (continued).}}"
        parts.append(Part(rf"\gdef\benchcaption{{{caption}\gdef\benchcaption{{{continued}}}}}" + "\n", 0, 0))
        caption = r"\benchcaption"
    for count, (page, (number, block)) in enumerate(product(pages, enumerate(blocks)), 1):
        opening = _OPENING % {
            "caption": caption,
            "notes": _escaped(" ".join(notes)),
            "alignments": "".join(_alignment(columns[at]) for at in block) or "l",
            "headings": " & ".join(headings[at] for at in block),
        }
        parts.append(Part(opening, 0, 0, page=count))
        for group in table.groups:
            if rows := sorted(set(page).intersection(group.rows)):
                title = rf"\addlinespace\multicolumn{{{len(block)}}}{{l}}{{\emph{{{_escaped(group.title)}}}}} \\" + "\n"
                parts.append(Part(title if group.title else "", rows[0], rows[-1] + 1, block=number, page=count))
        parts.append(Part(closing, 0, 0, page=count))
    return Rendering(lines, parts)
