"""A task's scores by type, length, pair distance, pseudoknots and family, under each scoring and the task's mean."""

from bench.analysis.board import Board
from bench.analysis.breakdowns import KNOTTED, Breakdown, breakdown
from bench.analysis.groups import means_by_group
from bench.analysis.views import View
from bench.report.figures.heat import Filters, breakdown_download, is_large, long_form
from bench.report.links import task_path
from bench.report.writer import Download, Writer
from bench.tables.metrics import PSEUDOKNOT_RECALL, metrics_table

MOST_FAMILIES_IN_ONE_TABLE = 30  # beyond this they get a search box, and a summary by type
_PSEUDOKNOT_PRECISION = "bp_precision_crossing"


def _filters(found: Breakdown) -> Filters:
    """For each group, what shows its RNAs in the explorer."""
    match found.by:
        case "length":
            return {label: dict(zip(("min", "max"), label.split("–"), strict=True)) for label in found.means}
        case "pseudoknots":
            return {label: {"knot": "yes" if knotted else "no"} for knotted, label in KNOTTED.items()}
        case "family" | "type":
            return {label: {found.by: label} for label in found.means}
    return {}


def _by_scoring(site: Writer, board: Board, by: str) -> dict[View, Download]:
    """Empty if the task has nothing to group by. A large table has only one scoring."""
    tables = {}
    for scoring in board.task.scorings:
        found = breakdown(board, board.view(scoring), by)
        if found.means:
            tables[found.view] = breakdown_download(site, found, _filters(found))
        if is_large(found):
            break
    return tables


def _pseudoknots_found(site: Writer, board: Board, shown: Download) -> Download | None:
    """The recall and precision of the pseudoknots themselves. The long form has that recall beside F1."""
    groups = {"Recall of pseudoknotted pairs": board.counts["knotted"].nonzero()[0]}
    recall = means_by_group(board, View(PSEUDOKNOT_RECALL, "rna"), groups)
    f1 = {f"F1, {label}": means for label, means in breakdown(board, board.headline, "pseudoknots").means.items()}
    rows = [row | {"recall": None} for row in long_form(f1, "pseudoknots", "f1")]
    rows += [row | {"f1": None} for row in long_form(recall, "pseudoknots", "recall")]
    site.long_form(task_path(board, "tables/by-pseudoknots"), rows, shown)
    table = metrics_table(board, [PSEUDOKNOT_RECALL, _PSEUDOKNOT_PRECISION], f"{board.label}: finding pseudoknots")
    return site.downloads(task_path(board, "tables/pseudoknot-recall"), table) if table else None


def write_breakdowns(site: Writer, board: Board) -> None:
    searchable = len(board.widest.families.name) > MOST_FAMILIES_IN_ONE_TABLE
    kinds = [*(["type"] if searchable else []), "length", "distance", "pseudoknots", "family"]
    tables = {by: _by_scoring(site, board, by) for by in kinds}
    knots = tables["pseudoknots"].get(board.headline)
    site.page(
        task_path(board, "breakdowns.html"),
        "breakdowns.html",
        board=board,
        tables=tables,
        searchable=searchable,
        pseudoknots_found=_pseudoknots_found(site, board, knots) if knots else None,
    )
