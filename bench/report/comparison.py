"""The page that compares any two models of a task."""

from itertools import combinations, permutations

from bench.report import text
from bench.report.links import task_path
from bench.report.writer import Writer
from bench.results.board import Board


def write_comparison(site: Writer, board: Board) -> None:
    for view in board.views:
        findings: dict[int, dict[int, list[str]]] = {}
        for (a, first), (b, second) in permutations(enumerate(board.ranked), 2):
            findings.setdefault(a, {})[b] = text.describe_comparison(board, first, second, view)
        site.data(task_path(board, f"data/tests-{view.key}.js"), findings)
    pairs = [
        (a.model.name, b.model.name, board.compare(a, b, board.headline)) for a, b in combinations(board.ranked, 2)
    ]
    rows = [
        {
            "a": a,
            "b": b,
            "difference": one.difference.mean,
            "ci_low": one.difference.low,
            "ci_high": one.difference.high,
        }
        | {"n": one.difference.n, "p": one.difference.p, "holm_p": one.corrected_p}
        for a, b, one in pairs
    ]
    download = site.table(task_path(board, "tables/paired-tests"), f"{board.name}: {board.headline.label}", rows)
    site.page(task_path(board, "compare.html"), "compare.html", board=board, pairs=pairs, download=download)
