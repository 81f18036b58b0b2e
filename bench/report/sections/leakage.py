"""How close each task's test RNAs are to its training RNAs, and the models' scores against that closeness."""

from typing import Any

from bench.analysis.audits import closeness
from bench.analysis.board import Board
from bench.analysis.breakdowns import Breakdown, breakdown
from bench.analysis.groups import TINY
from bench.report.figures import plots
from bench.report.figures.heat import breakdown_download
from bench.report.figures.labels import legend
from bench.report.writer import Writer
from bench.results.schema import TrainingSet
from bench.tables import Column, Table
from bench.wording.audits import CLOSE

MOST_LINES_SHOWN = 6
_TRAINING_SETS: dict[TrainingSet, str] = {
    "task": "The task’s training set",
    "probe": "A probe’s smaller one",
    "pool": "The whole split",
}


def audit_table(boards: list[Board]) -> Table:
    """A row for each task's training set, and for any other that one of its models used."""
    rows = []
    for board in boards:
        audit, used = next(iter(board.audits.values())), {result.training_set for result in board.complete}
        for name, title in _TRAINING_SETS.items():
            if name == "task" or (name in used and name in audit.against):
                rows.append({"task": board.name, "training_set": title, **closeness(audit, name)})
    columns = [
        Column("training_set", "Against"),
        Column("leaked", "Leaked", "count", term="leaked"),
        Column("test_rnas", "Test RNAs", "count"),
        Column("duplicates", "Exact duplicates", "count"),
        Column("close", CLOSE, "count", term="identity"),
        Column("family_seen", "Family in training", "count", n="with_family"),
        Column("clan_seen", "Clan in training", "count", n="with_clan"),
        Column("identity", "Median identity", "score"),
        Column("bracket_distance", "Median bracket distance", "score"),
        Column("tree_distance", "Median tree distance", "score"),
    ]
    notes = [
        "Lookups and published models use the whole split.",
        "n counts the test RNAs whose family or clan is known. Pretraining is not counted.",
    ]
    caption, titles = "Each test RNA against its nearest training RNA", {board.name: board.label for board in boards}
    return Table.of(rows, columns, caption, notes=notes, group="task", group_titles=titles)


def leakage_section(site: Writer, board: Board) -> dict[str, Any] | None:
    identity, seen = (breakdown(board, board.headline, by) for by in ("identity", "seen"))
    if not identity.means:
        return None
    tables = {one.by: breakdown_download(site, one) for one in (identity, seen)}
    return {"board": board, "figure": _figure(identity), "tables": tables}


def _figure(identity: Breakdown) -> plots.Figure:
    """The floor, the baselines and a user's own models are drawn first, and the weakest wait in the legend."""
    series: dict[str, plots.Series] = {}
    results = sorted(identity.results, key=lambda one: one.model.built_in and one.model.role in (None, "control"))
    for result, name in zip(results, legend(identity.board, results), strict=True):
        means = [of_band.get(result.model.name) for of_band in identity.means.values()]
        if any(means):
            values = [mean.value if mean and mean.n >= TINY else None for mean in means]
            series[name] = {"x": list(identity.means), "y": values}
    hidden = list(series)[MOST_LINES_SHOWN:]
    return plots.lines(series, "identity to the nearest training RNA", identity.view.label, hidden=hidden)
