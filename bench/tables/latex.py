"""A table as LaTeX floats. A large one is cut up by an estimate of its size, and TeX shrinks each part to fit."""

from functools import partial
from itertools import accumulate
from math import ceil

from bench.tables.columns import Column
from bench.tables.latex_text import alignment, cell_text, escaped, small_print, stacked, wrapped
from bench.tables.table import Part, Rendering, Table

# In points, at \footnotesize. An article's text is 345 by 550, so nothing shrinks below about two thirds.
_WIDEST, _TALLEST = 540, 700
_LETTER, _SMALL_LETTER, _GAP = 4.2, 3.1, 6
_LINE, _SMALL_LINE = 9.5, 7.5
_HEADING_LETTERS = 12
_MOST_UPRIGHT_HEAT_COLUMNS = 8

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


def _heading_lines(heading: str) -> list[str]:
    return wrapped(heading, max(_HEADING_LETTERS, *map(len, heading.split() or [""])))


def _width(table: Table, index: int, *, intervals: bool, turned: bool) -> float:
    column, cells = table.columns[index], [row[index] for row in table.cells]
    lines = [line for cell in cells for line in wrapped(cell.text)]
    if not (turned and column.kind == "heat"):
        lines += _heading_lines(column.heading)
    small = [line for cell in cells for line in small_print(cell, intervals=intervals)]
    return _GAP + max(_LETTER * max(map(len, lines), default=0), _SMALL_LETTER * max(map(len, small), default=0))


def _heights(table: Table, *, intervals: bool) -> list[float]:
    beneath = (max(len(small_print(cell, intervals=intervals)) for cell in row) for row in table.cells)
    return [_LINE + _SMALL_LINE * lines for lines in beneath]


def _even_runs(items: range, sizes: list[float], room: float) -> list[list[int]]:
    """The items in as few runs as fit the room, each of about the same size."""
    total = sum(sizes)
    share = total / max(1, ceil(total / room))
    runs: dict[int, list[int]] = {}
    for item, size, end in zip(items, sizes, accumulate(sizes), strict=True):
        runs.setdefault(int((end - size / 2) // share), []).append(item)
    return list(runs.values()) or [[]]


def _blocks(table: Table, *, intervals: bool, turned: bool) -> list[list[int]]:
    """The columns of each block. Those up to the one that names a row are in all."""
    widths = [_width(table, index, intervals=intervals, turned=turned) for index in range(len(table.columns))]
    fixed = min(table.naming_column + 1, len(widths))
    room = max(_WIDEST - sum(widths[:fixed]), _WIDEST / 3)
    return [[*range(fixed), *run] for run in _even_runs(range(fixed, len(widths)), widths[fixed:], room)]


def _heading(column: Column, *, turned: bool) -> str:
    turned = turned and column.kind == "heat"
    lines = [escaped(line) for line in (wrapped(column.heading) if turned else _heading_lines(column.heading))]
    lines += [rf"\tiny {escaped(line)}" for line in wrapped(column.subheading, 16) if line]
    return rf"\rotatebox{{90}}{{{stacked(lines, column, 'c')}}}" if turned else stacked(lines, column, "b")


def _group_parts(table: Table, page: list[int], block: int, width: int) -> list[Part]:
    parts = []
    for group in table.groups:
        if rows := [row for row in page if row in group.rows]:
            title = rf"\addlinespace\multicolumn{{{width}}}{{l}}{{\emph{{{escaped(group.title)}}}}} \\" + "\n"
            parts.append(Part(title if group.title else "", rows[0], rows[-1] + 1, block=block))
    return parts


def as_latex(table: Table) -> Rendering:
    notes, rows = table.explanation("Bold", "Underlined"), range(len(table.cells))
    heat_columns = sum(column.kind == "heat" for column in table.columns)
    turned = heat_columns > _MOST_UPRIGHT_HEAT_COLUMNS  # their headings then stand on their side
    # Intervals double a heat table's height and width, so one that runs over a page goes without.
    intervals = table.one_page or not heat_columns or sum(_heights(table, intervals=True)) <= _TALLEST
    if table.one_page:
        pages, blocks = [list(rows)], [list(range(len(table.columns)))]
    else:
        pages = _even_runs(rows, _heights(table, intervals=intervals), _TALLEST)
        blocks = _blocks(table, intervals=intervals, turned=turned)
    if not intervals:
        notes.append("The intervals are in this table's CSV and JSON.")
    write = partial(cell_text, intervals=intervals)
    texts = [list(map(write, table.columns, row)) for row in table.cells]
    lines = [[" & ".join(row[index] for index in block) + " \\\\\n" for row in texts] for block in blocks]
    # LaTeX can hold back only so many floats, so a long table lets each one out.
    closing = _CLOSING + "\\clearpage\n" if len(pages) > 1 else _CLOSING
    caption = rf"\caption{{{escaped(table.caption)}.}}"
    parts = [Part("% Needs \\usepackage{booktabs,graphicx}\n", 0, 0)]
    if len(pages) * len(blocks) > 1:  # whichever float a download keeps first gets the table's number
        continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escaped(table.caption)}, continued.}}"
        parts.append(Part(rf"\gdef\benchcaption{{{caption}\gdef\benchcaption{{{continued}}}}}" + "\n", 0, 0))
        caption = r"\benchcaption"
    for page in pages:
        for number, block in enumerate(blocks):
            columns = [table.columns[index] for index in block]
            opening = _OPENING % {
                "caption": caption,
                "notes": escaped(" ".join(notes)),
                "alignments": "".join(map(alignment, columns)) or "l",
                "headings": " & ".join(_heading(column, turned=turned) for column in columns),
            }
            body = [Part(opening, 0, 0), *_group_parts(table, page, number, len(block)), Part(closing, 0, 0)]
            float_number = parts[-1].page + 1
            parts += [part._replace(page=float_number) for part in body]
    return Rendering(lines, parts)
