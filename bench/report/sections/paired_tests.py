"""What js/verdict.js needs to test any two models and to word the verdict, as `bench compare` does.

Whatever needs no test of that pair is worded here. The browser computes the test, and fills in the same sentences.
"""

from collections.abc import Collection
from dataclasses import asdict
from itertools import permutations
from typing import Any

from bench.analysis.board import ALONE, Board
from bench.analysis.views import View
from bench.report.links import display_name, task_path
from bench.report.sections.leak_filters import leak_filters
from bench.report.structures import deflated
from bench.report.writer import Writer
from bench.results.schema import Result
from bench.scoring.paired import ALPHA, FEW_FAMILIES
from bench.scoring.reactivity import POOLED
from bench.wording import verdicts
from bench.wording.training import mark

LETTERS = "A", "B"  # what the page calls the two models, below the first sentence


def write_test_data(site: Writer, board: Board) -> None:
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
    site.packed(task_path(board, "data/comparison.js"), deflated(index))
    for number, result in enumerate(board.results):
        if not result.partial:
            site.packed(task_path(board, f"data/model-{number}.js"), deflated(_model(board, result)))
    subsets = [(board, board.views), *((leak.board, leak.views) for leak in leak_filters(board))]
    for number, (left, views) in enumerate(subsets):
        site.packed(task_path(board, f"data/subset-{number}.js"), deflated(_subset(board, left, views)))


def _subset(board: Board, left: Board | None, views: list[View]) -> dict[str, Any]:
    if left is None:
        return {"leftOut": list(range(len(board.ids)))}
    return {
        "leftOut": _positions(board, left.left_out),
        "marks": [mark(left, result) for result in board.results],
        "standings": {view.key: _standings(left, view) for view in views},
    }


def _positions(board: Board, ids: Collection[str]) -> list[int]:
    return [position for position, name in enumerate(board.ids) if name in ids] if ids else []


def _model(board: Board, result: Result) -> dict[str, Any]:
    exposure, view = board.exposure(result), board.headline
    runs = result.scores().runs if view.metric.pooled else []
    return {
        "leaks": [[key, _positions(board, getattr(exposure, key) or ())] for key in verdicts.LEAKS],
        "cautions": {letter: verdicts.model_cautions(board, result, letter) for letter in LETTERS},
        "cautionsAgainst": [verdicts.pair_cautions(board, view, (result, other), LETTERS) for other in board.results],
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
        for line in verdicts.on_the_leaderboard(board, view, (a, b), LETTERS)
    ]
