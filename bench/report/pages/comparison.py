"""The page that compares any two models of a task."""

from itertools import combinations

from bench.analysis.board import Board
from bench.report.links import display_name, task_path
from bench.report.sections.leak_filters import leak_filters
from bench.report.sections.paired_tests import write_test_data
from bench.report.writer import Writer
from bench.tables import Column, Table
from bench.wording.training import MARK_NOTE, mark, marked

_DIFFERENCE = Column("difference", "A − B", "signed", interval=("ci_low", "ci_high"))
_COLUMNS = [
    Column("a", "A", "model", title="a_title"),
    Column("b", "B", "model", title="b_title"),
    _DIFFERENCE,
    Column("p", "p", "p", term="test", ascending=True),
    Column("holm_p", "Holm-corrected p", "p", term="holm", ascending=True),
]


def write_comparison(site: Writer, board: Board) -> None:
    write_test_data(site, board)
    ranked = {result.model.name: display_name(result.model) for result in board.ranked}
    unranked = {one.model.name: display_name(one.model) for one in board.complete if one.model.name not in ranked}
    site.page(
        task_path(board, "compare.html"),
        "compare.html",
        board=board,
        ranked=ranked,
        unranked=unranked,
        filters=leak_filters(board),
        pairs=site.downloads(task_path(board, "tables/paired-tests"), _every_pair(board)),
    )


def _every_pair(board: Board) -> Table:
    """The ranked models' tests, corrected over them all."""
    pairs, rows = list(combinations(board.ranked, 2)), []
    comparisons = board.compare_pairs(pairs, board.headline, f"all {len(pairs):,} pairs of ranked models")
    for (a, b), test in zip(pairs, comparisons, strict=True):
        names = {"a": a.model.name, "a_title": marked(board, a), "b": b.model.name, "b_title": marked(board, b)}
        p_values = {"p": test.difference.p, "holm_p": test.corrected_p, "corrected_over": test.scope}
        rows.append(names | _DIFFERENCE.of_test(test.difference) | p_values | {"n": test.difference.n})
    headings = {row["corrected_over"]: f"Holm-corrected over {row['corrected_over']}" for row in rows}
    size = Column("n", board.task.families_are.capitalize() if board.headline.unit == "family" else "RNAs", "count")
    caption = f"{board.label}: paired tests of {board.headline.label}"
    notes = ["Intervals are 95 %, and are not corrected. The compare page gives each pair’s cautions."]
    if any(mark(board, result) for result in board.ranked):
        notes.append(MARK_NOTE)
    return Table.of(rows, [*_COLUMNS, size], caption, notes=notes, group="corrected_over", group_titles=headings)
