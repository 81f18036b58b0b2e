"""The structures of a board that the site may show, and the RNAs that stand for a model."""

from typing import Any, NamedTuple

import numpy as np

from bench.analysis.board import Board
from bench.report.figures.arcs import Diagram
from bench.results.records import PredictedStructures
from bench.results.schema import Result
from bench.results.store import Store
from bench.structure.dotbracket import from_compact

_EASY_TO_READ = range(60, 131)  # nt


class Example(NamedTuple):
    id: str
    length: int
    f1: float
    diagram: Diagram | None  # None if it is not drawn, or if the site has no structures of it


class Structures:
    """Predictions are slow to read and large to keep, so each model's are read once, to draw its median RNA."""

    def __init__(self, board: Board, store: Store) -> None:
        self._board, self._store = board, store
        self.withheld = not all(result.task.publish_structures for result in board.results)
        # By the board's RNAs. These are empty if the task's config withholds them, or if the results folder lacks them.
        self.sequences: list[str] = []
        self.truths: list[Any] = []  # structures, or reactivities
        if not self.withheld and (found := store.references(board.task)):
            sequence = dict(zip(found.id, found.sequence, strict=True))
            truth = dict(zip(found.id, found.reactivity or found.structure, strict=True))
            self.sequences, self.truths = [sequence[name] for name in board.ids], [truth[name] for name in board.ids]
        self.drawn: dict[str, bool] = {}  # by model: whether its predictions are here, and may be shown
        self.examples: dict[str, list[Example]] = {}  # by model
        for result in board.results:
            predicted = self._predicted(result)
            self.drawn[result.model.name] = predicted is not None
            self.examples[result.model.name] = self._best_median_and_worst(result, predicted)

    def typical(self, result: Result) -> Example | None:
        """The RNA nearest the median score, of a length that is easy to read if there is one."""
        order, lengths = self._worst_first(result), self._board.counts["length"]
        nearest_first = [order[at] for at in sorted(range(len(order)), key=lambda at: abs(at - len(order) // 2))]
        easy = [index for index in nearest_first[: len(order) // 2] if lengths[index] in _EASY_TO_READ]
        return self._example(result, (easy or nearest_first)[0], self._predicted(result)) if order else None

    def _best_median_and_worst(self, result: Result, predicted: PredictedStructures | None) -> list[Example]:
        """A tie for best or worst goes to more pairs."""
        if not (order := self._worst_first(result)):
            return []
        scores = self._board.by_rna(result, self._board.headline.metric.name)[order]
        best, median, worst = order[-1], order[len(order) // 2], order[np.count_nonzero(scores == scores[0]) - 1]
        return [self._example(result, best), self._example(result, median, predicted), self._example(result, worst)]

    def _predicted(self, result: Result) -> PredictedStructures | None:
        return self._store.predicted(result) if self.sequences and result.model.publish_structures else None

    def _worst_first(self, result: Result) -> list[int]:
        """The predicted RNAs, by score and then by their number of pairs. One with no pair to find shows nothing."""
        board, pairs = self._board, self._board.counts["reference"]
        order = np.lexsort((pairs, board.by_rna(result, board.headline.metric.name)))
        return [*order[(board.answered(result) & (pairs > 0))[order]].tolist()]

    def _example(self, result: Result, index: int, predicted: PredictedStructures | None = None) -> Example:
        board, name, diagram = self._board, self._board.ids[index], None
        if predicted and (guess := predicted.structure[result.rnas.id.index(name)]) is not None:
            diagram = Diagram(self.sequences[index], from_compact(self.truths[index]), from_compact(guess))
        score = board.by_rna(result, board.headline.metric.name)[index]
        return Example(name, int(board.counts["length"][index]), float(score), diagram)
