"""A table as LaTeX floats. TeX itself shrinks each one to fit the page."""

from functools import partial

from bench.tables.columns import Column
from bench.tables.latex_layout import heading_lines, lay_out
from bench.tables.latex_text import alignment, cell_text, escaped, stacked, wrapped
from bench.tables.table import Part, Rendering, Table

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


def _heading(column: Column, *, turned: bool) -> str:
    turned = turned and column.kind == "heat"
    lines = [escaped(line) for line in (wrapped(column.heading) if turned else heading_lines(column.heading))]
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
    layout, notes = lay_out(table), table.explanation("Bold", "Underlined")
    if not layout.intervals:
        notes.append("The intervals are in this table's CSV and JSON.")
    write = partial(cell_text, intervals=layout.intervals)
    texts = [list(map(write, table.columns, row)) for row in table.cells]
    lines = [[" & ".join(row[index] for index in block) + " \\\\\n" for row in texts] for block in layout.blocks]
    # LaTeX can hold back only so many floats, so a long table lets each one out.
    closing = _CLOSING + "\\clearpage\n" if len(layout.pages) > 1 else _CLOSING
    caption = rf"\caption{{{escaped(table.caption)}.}}"
    parts = [Part("% Needs \\usepackage{booktabs,graphicx}\n", 0, 0)]
    if len(layout.pages) * len(layout.blocks) > 1:  # whichever float a download keeps first gets the table's number
        continued = rf"\addtocounter{{table}}{{-1}}\caption[]{{{escaped(table.caption)}, continued.}}"
        parts.append(Part(rf"\gdef\benchcaption{{{caption}\gdef\benchcaption{{{continued}}}}}" + "\n", 0, 0))
        caption = r"\benchcaption"
    for page in layout.pages:
        for number, block in enumerate(layout.blocks):
            columns = [table.columns[index] for index in block]
            opening = _OPENING % {
                "caption": caption,
                "notes": escaped(" ".join(notes)),
                "alignments": "".join(map(alignment, columns)) or "l",
                "headings": " & ".join(_heading(column, turned=layout.turned) for column in columns),
            }
            body = [Part(opening, 0, 0), *_group_parts(table, page, number, len(block)), Part(closing, 0, 0)]
            float_number = parts[-1].page + 1
            parts += [part._replace(page=float_number) for part in body]
    return Rendering(lines, parts)
