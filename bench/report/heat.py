"""Heat tables: a model's mean over each group of RNAs, with its size and interval."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from bench.results.board import Board
from bench.results.schema import Result
from bench.scoring.intervals import bootstrap_interval
from bench.scoring.metrics import Values

TINY = 10  # RNAs
SHADES = 10

Groups = Mapping[str, NDArray[np.intp]]  # label -> positions of its RNAs


@dataclass(frozen=True)
class Cell:
    value: float
    low: float | None
    high: float | None
    n: int

    @property
    def shade(self) -> int:
        return min(SHADES - 1, int(self.value * SHADES))

    @property
    def tiny(self) -> bool:
        return self.n < TINY


@dataclass
class HeatRow:
    label: str
    cells: dict[str, Cell] = field(default_factory=dict)  # by model
    filter: dict[str, str] = field(default_factory=dict)  # shows these RNAs in the explorer

    @property
    def n(self) -> int | None:
        """None if it differs between models."""
        sizes = {cell.n for cell in self.cells.values()}
        return sizes.pop() if len(sizes) == 1 else None


def groups_of(labels: Sequence[str | None], order: Sequence[str] | None = None) -> Groups:
    """In the given order, or largest first."""
    members: dict[str, list[int]] = {}
    for index, label in enumerate(labels):
        if label is not None:
            members.setdefault(label, []).append(index)
    names = order or sorted(members, key=lambda name: (-len(members[name]), name))
    return {name: np.array(members[name]) for name in names if name in members}


def heat_rows(values: Mapping[str, Values], groups: Groups) -> list[HeatRow]:
    """A model gets a cell only where it has a value for the whole group."""
    matrix, rows = np.array(list(values.values())), []
    for label, members in groups.items():
        scores = matrix[:, members]
        bounds = bootstrap_interval(scores).round(6).tolist() if len(members) > 1 else [(None, None)] * len(scores)
        cells = {
            model: Cell(mean, low, high, len(members))
            for model, mean, (low, high) in zip(values, scores.mean(axis=1).round(6).tolist(), bounds, strict=True)
            if not np.isnan(mean)
        }
        rows.append(HeatRow(label, cells))
    return [row for row in rows if row.cells]


def exact_f1(board: Board, results: Sequence[Result] | None = None) -> dict[str, Values]:
    return {result.model.name: board.scores[result.model.name]["exact"] for result in results or board.results}


def download_rows(rows: Sequence[HeatRow], what: str) -> list[dict[str, object]]:
    return [
        {what: row.label, "model": model, "n": cell.n, "f1": cell.value, "ci_low": cell.low, "ci_high": cell.high}
        for row in rows
        for model, cell in row.cells.items()
    ]
