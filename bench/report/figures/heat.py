"""Heat tables: a breakdown with the links and the files that the site gives it."""

from collections.abc import Mapping
from dataclasses import replace

from bench.analysis.board import Board
from bench.analysis.breakdowns import Breakdown
from bench.analysis.groups import Means, family_labels
from bench.report import links
from bench.report.writer import Download, Writer
from bench.tables import Table
from bench.tables.breakdown import breakdown_table

MOST_CELLS = 1500

Filters = Mapping[str, Mapping[str, str]]  # by a row's label: what shows its RNAs in the explorer


def is_large(found: Breakdown) -> bool:
    """Too heavy to write more than once."""
    return len(found.means) * len(found.results) > MOST_CELLS


def long_form(rows: Means, name: str, field: str) -> list[dict[str, object]]:
    """One row for each group and model."""
    return [
        {name: label, "model": model, "n": cell.n, field: cell.value, "ci_low": cell.low, "ci_high": cell.high}
        | {"not_predicted": cell.unpredicted}
        for label, means in rows.items()
        for model, cell in means.items()
    ]


def _page_table(found: Breakdown, filters: Filters | None) -> Table:
    """With `filters`, its rows lead to their RNAs, and js/breakdowns.js does the same for its cells."""
    board, explorer = found.board, links.task_path(found.board, "rnas.html")

    def link(label: str, model: str | None) -> str | None:
        return None if model or not filters else links.with_state(explorer, **filters[label])

    table = breakdown_table([found], link)
    columns = [
        replace(one, heading_link=links.model_path(one.heading_key)) if one.heading_key else one
        for one in table.columns
    ]
    table = replace(table, columns=columns)
    return _with_types(table, board) if found.by == "family" and board.widest.families.types else table


def breakdown_download(site: Writer, found: Breakdown, filters: Filters | None = None) -> Download:
    """Write its files. Under the first scoring it also has a long form, which is all that a large one has."""
    board, view, table = found.board, found.view, _page_table(found, filters)
    stem = links.task_path(board, f"tables/{view.field}-by-{found.by}")
    if view.scoring != board.headline.scoring:
        return site.downloads(f"{stem}-{view.scoring}", table)
    long_stem = links.task_path(board, f"tables/by-{found.by}")
    download = site.downloads(long_stem if is_large(found) else stem, table)
    site.long_form(long_stem, long_form(found.means, found.by, view.field), download)
    return download


def _with_types(families: Table, board: Board) -> Table:
    """Each type stands beneath its family's name, which leaves a phone room for a score."""
    labels = family_labels(board)
    types = dict(zip(labels.family, labels.type, strict=True))
    name, *others = families.columns
    rows = [{**row, "type": types[row["family"]]} for row in families.rows]
    return replace(families, rows=rows, columns=[replace(name, note="type"), *others])
