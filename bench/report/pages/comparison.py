"""The page that compares any two models of a task, as `bench compare` does.

What needs no test of the chosen pair is worded here. js/verdict.js computes the test, and fills in the same sentences.
"""

from collections.abc import Collection
from dataclasses import asdict
from itertools import combinations, permutations
from typing import Any

from bench.analysis.board import ALONE, Board
from bench.analysis.views import View
from bench.report.links import display_name, task_path
from bench.report.sections.leak_filters import LeakFilter, leak_filters
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.scoring.paired import ALPHA, FEW_FAMILIES
from bench.scoring.reactivity import POOLED
from bench.tables import Column, Table
from bench.wording import verdicts
from bench.wording.training import MARK_NOTE, mark, marked
from bench.wording.verdicts import Verdict

LETTERS = "A", "B"  # what the page calls the two models, below the first sentence

_DIFFERENCE = Column("difference", "A − B", "signed", interval=("ci_low", "ci_high"))
_COLUMNS = [
    Column("a", "A", "model", title="a_title"),
    Column("b", "B", "model", title="b_title"),
    _DIFFERENCE,
    Column("p", "p", "p", term="test", ascending=True),
    Column("holm_p", "Holm-corrected p", "p", term="holm", ascending=True),
]


def write(site: Writer, board: Board) -> None:
    index = {
        "key": board.name,
        "task": board.label,
        "id": board.ids,
        "codes": board.family_codes.tolist(),
        "models": [result.model.name for result in board.results],
        "titles": [display_name(result.model) for result in board.results],
        "views": {view.key: {"name": view.score_name, "range": view.metric.range} for view in board.views},
        "sentences": verdicts.sentences(board),
        "alone": ALONE,
        "alpha": ALPHA,
        "fewFamilies": FEW_FAMILIES,
    }
    site.data(task_path(board, "data/comparison.js"), index)
    for number, result in enumerate(board.complete):  # these come first among the results
        site.data(task_path(board, f"data/model-{number}.js"), _model(board, result))
    for number, leak in enumerate([LeakFilter(board), *leak_filters(board)]):
        left = leak.board or board  # with no RNA left there are no views, and the page shows no marks
        subset = {
            "leftOut": _positions(board, leak.ids),
            "marks": [mark(left, result) for result in board.results],
            "standings": {view.key: _standings(left, view) for view in leak.views},
        }
        site.data(task_path(board, f"data/subset-{number}.js"), subset)
    ranked = {result.model.name: display_name(result.model) for result in board.ranked}
    unranked = {one.model.name: display_name(one.model) for one in board.complete if one.model.name not in ranked}
    pairs = site.downloads("paired-tests", _every_pair(board), board)
    path = task_path(board, "compare.html")
    site.page(path, "compare.html", board=board, ranked=ranked, unranked=unranked, pairs=pairs)


def _positions(board: Board, ids: Collection[str]) -> list[int]:
    return [position for position, name in enumerate(board.ids) if name in ids] if ids else []


def _model(board: Board, result: Result) -> dict[str, Any]:
    exposure, view = board.exposure(result), board.headline
    runs = result.scores().runs if view.metric.pooled else []
    return {
        "leaks": [[key, _positions(board, getattr(exposure, key) or ())] for key in verdicts.LEAKS],
        "cautions": {letter: verdicts.model_cautions(board, result, letter) for letter in LETTERS},
        "cautionsAgainst": [Verdict(board, result, other, view, LETTERS).pair_cautions() for other in board.results],
        "spreads": {one.key: asdict(spread) for one in board.views if (spread := board.spread(result, one))},
        "spreadUnknown": verdicts.spread_unknown(board, result, view),
        "sums": [[run[name].tolist() for name in POOLED if name in run] for run in runs] or None,
    }


def _standings(board: Board, view: View) -> list[list[str]]:
    """A, B, and what the leaderboard says of the two. It speaks only of a leader and another."""
    return [
        [a.model.name, b.model.name, line]
        for place in board.ranking(view).values()
        for a, b in permutations((place.leader, place.result))
        for line in Verdict(board, a, b, view, LETTERS).on_the_leaderboard()
    ]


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
