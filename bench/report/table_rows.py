"""A table's rows as HTML, for parts/table.html. A site has some hundred thousand cells: too many for a template."""

import json
from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from bench.analysis.breakdowns import TINY
from bench.report import links
from bench.tables import Column, Table
from bench.tables.axis import Axis
from bench.tables.table import Cell, TableRow


def table_rows(root: str, table: Table, rows: Sequence[int], filter_by: Sequence[str] = ()) -> Markup:
    """Each row carries its number, for js/downloads.js, and its values of `filter_by`, for js/filters.js."""
    lines, naming = [], table.naming_column
    for row in rows:
        record = table.records[row]
        values = f' data-values="{escape(json.dumps({key: record[key] for key in filter_by}))}"' if filter_by else ""
        lines.append(f'<tr data-row="{row}"{values}>')
        for at, (column, cell) in enumerate(zip(table.columns, table.cells[row], strict=True)):
            content = _content(root, column, cell)
            if at == naming:
                lines.append(f'<th scope="row">{content}</th>')
            else:
                lines.append(f"<td {_attributes(column, cell, record)}>{content}</td>")
            if column.axis:
                lines.append(_interval_plot(column.axis, cell))
        lines.append("</tr>\n")
    return Markup("".join(lines))


def model_name(root: str, key: str, title: str, mark: str = "") -> Markup:
    """A display name with its `mark`, which is HTML, and its key. The link is the key's, stretched over both."""
    link = f'<a class="model" href="{escape(root + links.model_path(key))}"'
    key, title = escape(key), escape(title)
    if title == key:
        return Markup(f"{link}>{key}</a>{mark}")
    named = f'<span class="title">{title}</span>{mark} {link} aria-label="{title}, {key}">{key}</a>'
    return Markup(f'<span class="named">{named}</span>')


def _attributes(column: Column, cell: Cell, record: TableRow) -> str:
    """js/tables.js sorts by `data-value`, and puts the cells that have `data-few` after the others."""
    if not column.numeric:
        return 'class="text"'
    if cell.value is None:
        return f'class="{"absent" if column.kind == "heat" else "num"}" data-value=""'
    if column.kind != "heat":
        return f'class="num" data-value="{cell.value:.9g}"'
    few = " data-few" if (record.get(column.n) or record.get("n") or TINY) < TINY else ""
    return f'class="s{cell.shade}" data-value="{cell.value:.6g}"{few}'


def _content(root: str, column: Column, cell: Cell) -> str:
    html, standing = escape(cell.text), f' class="{cell.standing}"' if cell.standing else ""
    mark = cell.mark and f'<sup class="{escape(column.mark)}">{escape(cell.mark)}</sup>'
    if column.kind == "model":
        html, mark = str(model_name(root, cell.value, cell.text, mark)), ""
    elif cell.link:
        html = f'<a href="{escape(root + cell.link)}"{standing}>{html}</a>'
    elif standing:
        html = f"<span{standing}>{html}</span>"
    if column.title and column.kind != "model" and cell.text != cell.value:
        html += f' <code class="name-key">{escape(cell.value)}</code>'
    html += mark
    if cell.tag:
        html += f' <a class="tag" href="{root}{links.term_path(cell.tag)}">{escape(cell.tag)}</a>'
    if cell.interval:
        html += f' <span class="ci">{cell.interval}</span>'
    for detail in cell.details:
        html += f"<small>{escape(detail)}</small>"
    return html


def _interval_plot(axis: Axis, cell: Cell) -> str:
    """One row's slice of the plot, so that the plot sorts with the table."""
    rules = [*(("grid", tick) for tick in axis.ticks), *axis.marks.items()]
    shapes = [f'<line class="{kind}" x1="{axis.at(x)}" x2="{axis.at(x)}" y2="100%"/>' for kind, x in rules]
    if cell.low is not None and cell.high is not None:
        shapes.append(f'<line class="range" x1="{axis.at(cell.low)}" x2="{axis.at(cell.high)}" y1="50%" y2="50%"/>')
    if cell.value is not None:
        shapes.append(f'<circle cx="{axis.at(cell.value)}" cy="50%" r="4"/>')
    return f'<td class="forest"><svg aria-hidden="true">{"".join(shapes)}</svg></td>'
