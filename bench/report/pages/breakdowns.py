"""A task's scores by type, length, pair distance, pseudoknots and family, under each scoring and the task's mean."""

from dataclasses import replace
from typing import Any

from bench.analysis.board import Board
from bench.analysis.breakdowns import KNOTTED, Breakdown, Means, breakdown, family_labels, means_by_group
from bench.analysis.views import View
from bench.report import links
from bench.report.writer import Download, Writer
from bench.tables import Table
from bench.tables.breakdown import breakdown_table
from bench.tables.task import PSEUDOKNOT_RECALL, metrics_table

MOST_FAMILIES_IN_ONE_TABLE = 30  # beyond this they get a search box, and a summary by type
MOST_CELLS = 1500  # a larger table is too heavy to write more than once


def write(site: Writer, board: Board) -> None:
    searchable = len(board.widest.families.name) > MOST_FAMILIES_IN_ONE_TABLE
    kinds = [*(["type"] if searchable else []), "length", "distance", "pseudoknots", "family"]
    tables = {by: _by_scoring(site, board, by) for by in kinds}
    knots = tables["pseudoknots"].get(board.headline)
    site.page(
        links.task_path(board, "breakdowns.html"),
        "breakdowns.html",
        board=board,
        tables=tables,
        searchable=searchable,
        pseudoknots_found=knots and _pseudoknots_found(site, board, knots),
    )


def breakdown_download(site: Writer, found: Breakdown) -> Download:
    """Write its files. Under the first scoring it also has a long form, which is all that a large one has."""
    board, view, table, name = found.board, found.view, _table(found), f"by-{found.by}"
    if view.scoring != board.headline.scoring:
        return site.downloads(f"{view.field}-{name}-{view.scoring}", table, board)
    download = site.downloads(name if _is_large(found) else f"{view.field}-{name}", table, board)
    site.long_form(name, _long_form(found.means, found.by, view.field), download)
    return download


def _is_large(found: Breakdown) -> bool:
    return len(found.means) * len(found.results) > MOST_CELLS


def _by_scoring(site: Writer, board: Board, by: str) -> dict[View, Download]:
    """Empty if the task has nothing to group by. A large table has only one scoring."""
    tables = {}
    for scoring in board.task.scorings:
        found = breakdown(board, board.view(scoring), by)
        if found.means:
            tables[found.view] = breakdown_download(site, found)
        if _is_large(found):
            break
    return tables


def _filters(by: str, label: str) -> dict[str, str]:
    """What shows a group's RNAs in the explorer. Empty if it cannot."""
    if by == "length":
        return dict(zip(("min", "max"), label.split("–"), strict=True))
    if by == "pseudoknots":
        return {"knot": "yes" if label == KNOTTED[True] else "no"}
    return {by: label} if by in ("family", "type") else {}


def _table(found: Breakdown) -> Table:
    """Its rows lead to their RNAs, and js/breakdowns.js does the same for its cells."""
    board, table = found.board, breakdown_table([found])
    name, *others = table.columns
    explorer, rows = links.task_path(board, "rnas.html"), [dict(row) for row in table.rows]
    for row in rows:
        filters = _filters(found.by, row[found.by])
        row["link"] = links.with_state(explorer, **filters) if filters else None
    if found.by == "family" and board.widest.families.types:  # beneath the name, which leaves a phone room for a score
        labels, name = family_labels(board), replace(name, note="type")
        types = dict(zip(labels.family, labels.type, strict=True))
        rows = [row | {"type": types[row["family"]]} for row in rows]
    others = [replace(one, heading_link=links.model_path(one.heading_key)) for one in others]
    return replace(table, rows=rows, columns=[replace(name, link="link"), *others])


def _long_form(rows: Means, name: str, field: str) -> list[dict[str, Any]]:
    """One row for each group and model."""
    return [
        {name: label, "model": model, "n": cell.n, field: cell.value, "ci_low": cell.low, "ci_high": cell.high}
        | {"not_predicted": cell.unpredicted}
        for label, means in rows.items()
        for model, cell in means.items()
    ]


def _pseudoknots_found(site: Writer, board: Board, shown: Download) -> Download | None:
    """The recall and precision of the pseudoknots themselves. The long form has that recall beside F1."""
    groups = {"Recall of pseudoknotted pairs": board.counts["knotted"].nonzero()[0]}
    recall = means_by_group(board, View(PSEUDOKNOT_RECALL, "rna"), groups)
    f1 = {f"F1, {label}": means for label, means in breakdown(board, board.headline, "pseudoknots").means.items()}
    rows = [row | {"recall": None} for row in _long_form(f1, "pseudoknots", "f1")]
    rows += [row | {"f1": None} for row in _long_form(recall, "pseudoknots", "recall")]
    site.long_form("by-pseudoknots", rows, shown)
    table = metrics_table(board, [PSEUDOKNOT_RECALL, "bp_precision_crossing"], f"{board.label}: finding pseudoknots")
    return site.downloads("pseudoknot-recall", table, board) if table else None
