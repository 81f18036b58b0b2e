"""The sequences, structures and reactivities of a board that the site may show. No page reads them elsewhere."""

import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pydantic_core import to_json

from bench.analysis.board import Board
from bench.results.records import Structure
from bench.results.schema import Result
from bench.results.store import Store

BASES_IN_A_BATCH = {"pairs": 60_000, "reactivity": 15_000}  # the explorer loads one batch of RNAs to draw one of them


def deflated(value: object) -> bytes:
    """As JSON, with null for NaN."""
    return zlib.compress(to_json(value, inf_nan_mode="null"), 4)  # a higher level takes twice as long


class Structures:
    """A model's predictions are read when a page first draws one, and are kept only deflated."""

    def __init__(self, board: Board, store: Store) -> None:
        self._board, self._store = board, store
        self.withheld = not all(result.task.publish_structures for result in board.results)
        found = None if self.withheld else store.references(board.task)
        # By id. These are empty if the task's config withholds them, or if the results folder lacks them.
        self.sequence: dict[str, str] = dict(zip(found.id, found.sequence, strict=True)) if found else {}
        self.reference: dict[str, Structure] = dict(zip(found.id, found.structure, strict=True)) if found else {}
        self._reactivity = dict(zip(found.id, found.reactivity, strict=False)) if found else {}
        self._predictions: dict[str, list[bytes]] = {}

    @cached_property
    def batch_size(self) -> int:
        return max(1, int(BASES_IN_A_BATCH[self._board.task.truth] / self._board.counts["length"].mean()))

    def sequences(self) -> list[list[str]]:
        """In batches."""
        return self._batches([self.sequence[name] for name in self._board.ids] if self.sequence else [])

    def truths(self) -> list[bytes]:
        """In deflated batches: each RNA's reference structure, or its reactivities."""
        truth = {name: _rounded(values) for name, values in self._reactivity.items()} or self.reference
        return list(map(deflated, self._batches([truth[name] for name in self._board.ids] if truth else [])))

    def predictions(self, result: Result) -> list[bytes]:
        """In deflated batches: each RNA's structure, with the model's score for each base if it gave any.

        Empty if they may not be shown, or are not in the results folder.
        """
        if result.model.name not in self._predictions:
            self._predictions[result.model.name] = list(map(deflated, self._batches(self._read(result))))
        return self._predictions[result.model.name]

    def predicted(self, result: Result, position: int) -> Structure | None:
        """For the RNA at that position of the board."""
        batch, place = divmod(position, self.batch_size)
        batches = self.predictions(result)
        return json.loads(zlib.decompress(batches[batch]))[place][0] if batches else None

    def _read(self, result: Result) -> list[Any]:
        found = self._store.predicted(result) if self.sequence and result.model.publish_structures else None
        if found is None:
            return []
        unpaired = map(_rounded, found.unpaired) if found.unpaired else [None] * len(found.structure)
        by_id = dict(zip(result.rnas.id, zip(found.structure, unpaired, strict=True), strict=True))
        return [by_id.get(name, (None, None)) for name in self._board.ids]

    def _batches(self, items: list[Any]) -> list[list[Any]]:
        return [items[start : start + self.batch_size] for start in range(0, len(items), self.batch_size)]


def _rounded(values: Sequence[float | None] | None) -> list[float] | None:
    return np.array(values, dtype=np.float64).round(3).tolist() if values else None
