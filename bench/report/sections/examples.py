"""The RNAs that stand for a model on its page and on the front page."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bench.analysis.board import Board
from bench.report.figures.arcs import Diagram
from bench.report.structures import Structures
from bench.results.schema import Result
from bench.scoring.counts import Values
from bench.structure.dotbracket import from_compact

_EASY_TO_READ = range(60, 131)  # nt


@dataclass(frozen=True)
class Example:
    id: str
    length: int
    f1: float
    draw: Callable[[], Diagram | None]

    @cached_property
    def diagram(self) -> Diagram | None:
        """None if the site has no structures of this RNA and model."""
        return self.draw()


def _worst_first(board: Board, result: Result) -> tuple[list[int], Values]:
    """The predicted RNAs, by score and then by their number of pairs. One with no pair to find shows nothing."""
    scores, pairs = board.by_rna(result, board.headline.metric.name), board.counts["reference"]
    order = np.lexsort((pairs, scores))
    return order[(board.answered(result) & (pairs > 0))[order]].tolist(), scores


def _example(index: int, scores: Values, board: Board, result: Result, structures: Structures) -> Example:
    name = board.ids[index]

    def draw() -> Diagram | None:
        if (predicted := structures.predicted(result, index)) is None:
            return None
        return Diagram(structures.sequence[name], from_compact(structures.reference[name]), from_compact(predicted))

    return Example(name, int(board.counts["length"][index]), float(scores[index]), draw)


def examples(board: Board, result: Result, structures: Structures) -> list[Example]:
    """The best, the median and the worst. A tie for best or worst goes to more pairs."""
    order, scores = _worst_first(board, result)
    worst = [index for index in order if scores[index] == scores[order[0]]]
    picks = (order[-1], order[len(order) // 2], worst[-1]) if order else ()
    return [_example(index, scores, board, result, structures) for index in picks]


def typical_example(board: Board, result: Result, structures: Structures) -> Example | None:
    """The RNA nearest the median score, of a length that is easy to read if there is one."""
    order, scores = _worst_first(board, result)
    nearest_first = [order[at] for at in sorted(range(len(order)), key=lambda at: abs(at - len(order) // 2))]
    easy = [index for index in nearest_first[: len(order) // 2] if board.counts["length"][index] in _EASY_TO_READ]
    return _example((easy or nearest_first)[0], scores, board, result, structures) if order else None
