"""The part of a result that has an entry for each test RNA: the measures, as they are stored."""

from collections.abc import Sequence
from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
from pydantic import NonNegativeInt, model_validator

from bench.results.stored import ADDED, Stored
from bench.scoring.counts import Columns
from bench.scoring.measures import MEASURES
from bench.scoring.metrics import Evidence


class Run(Stored):
    """One training run's measures, as columns over the test RNAs."""

    unanswered: list[NonNegativeInt]  # positions of the RNAs with no prediction
    counts: dict[str, list[int]]  # one that is absent was never measured
    auc: list[float | None] | None = None
    values: Annotated[dict[str, list[float | None]], ADDED] = {}  # the other columns that are not counts

    @classmethod
    def of(cls, columns: Columns, **others: Any) -> Self:
        values = {name: without_nan(column) for name, column in columns.items() if column.dtype.kind == "f"}
        counts = {name: column.tolist() for name, column in columns.items() if name not in (*values, "answered")}
        unanswered = np.flatnonzero(columns["answered"] == 0).tolist()
        auc = values.pop("shadow_auc", None)
        return cls(unanswered=unanswered, counts=counts, auc=auc, values=values, **others)

    @cached_property
    def evidence(self) -> Evidence:
        columns: Columns = {name: np.fromiter(column, np.int64) for name, column in self.counts.items()}
        columns["answered"] = np.ones_like(columns["length"])
        columns["answered"][self.unanswered] = 0
        values = self.values | ({} if self.auc is None else {"shadow_auc": self.auc})
        return Evidence(columns | {name: np.array(column, dtype=np.float64) for name, column in values.items()})

    def check_columns(self, size: int, *others: Sequence[object] | None) -> None:
        columns = [*others, self.auc, self.counts.get("length", []), *self.counts.values(), *self.values.values()]
        if not size or any(column is not None and len(column) != size for column in columns):
            raise ValueError("the per-RNA columns are empty or differ in length")
        known = {name for measure in MEASURES for name in measure.columns}
        if not known.issuperset(self.counts) or any(index >= size for index in self.unanswered):
            raise ValueError("an unknown count column, or an unanswered RNA that is not listed")


def without_nan(values: Sequence[float] | np.ndarray) -> list[float | None]:
    return [None if value != value else value for value in np.asarray(values).tolist()]


class Rnas(Run):
    """The test RNAs in order of id, with the first run's measures."""

    id: list[str]
    family: list[NonNegativeInt | None]  # index into the result's `families`
    fold: list[NonNegativeInt] | None = None  # index into the task's `folds`, if it has several
    gc: Annotated[list[NonNegativeInt] | None, ADDED] = None  # G and C bases, on tasks with computed references

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        self.check_columns(len(self.id), self.family, self.fold, self.gc)
        return self
