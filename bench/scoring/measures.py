"""The measures: from an RNA's truth and a prediction to a few numbers, from which every metric follows.

Running, verifying and `bench score` all go through MEASURES. An entry there is all that it takes to store a new one.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np

from bench.scoring import anatomy, reactivity
from bench.scoring.counts import COUNT_NAMES, Columns, Count, count_pairs
from bench.scoring.curves import Curve, pooled
from bench.scoring.probabilities import average_precision, roc_auc
from bench.structure import Prediction, Rna
from bench.structure.pairs import shadow
from bench.structure.prediction import UnpairedFrom
from bench.structure.rna import Truth

Predictions: TypeAlias = Sequence[Prediction | None]
Rows: TypeAlias = Iterable[Sequence[float]]

SCORE_DIGITS = 6


@dataclass(frozen=True)
class Measure:
    columns: tuple[str, ...]
    rows: Callable[[Sequence[Rna], Predictions], Rows]  # for each RNA, a number for each column
    truth: Truth = "pairs"
    # The field of a prediction that it needs, if that is never stored. It is then taken while the model runs.
    needs: Literal["paired", "probabilities"] | None = None


def each(function: Callable[[Rna, Prediction | None], Sequence[float]]) -> Callable[[Sequence[Rna], Predictions], Rows]:
    return lambda rnas, predictions: map(function, rnas, predictions)


def _together(count: Count) -> Callable[[Sequence[Rna], Predictions], Rows]:
    """For counts of all RNAs at once, which is many times faster than one by one."""

    def rows(rnas: Sequence[Rna], predictions: Predictions) -> Rows:
        return np.column_stack(list(count(rnas, [one.pairs if one else None for one in predictions]).values()))

    return rows


def _shadow_auc(rna: Rna, prediction: Prediction | None) -> list[float]:
    paired = prediction.paired if prediction else None
    return [np.nan if paired is None else round(roc_auc(shadow(rna.pairs, len(rna.sequence)), paired), SCORE_DIGITS)]


def _average_precision(rna: Rna, prediction: Prediction | None) -> list[float]:
    return [round(average_precision(prediction.probabilities if prediction else None, rna.pairs), SCORE_DIGITS)]


MEASURES = [
    Measure(COUNT_NAMES, _together(count_pairs)),
    Measure(anatomy.NAMES, _together(anatomy.count_parts)),
    Measure(("shadow_auc",), each(_shadow_auc), needs="paired"),
    Measure(("bp_average_precision",), each(_average_precision), needs="probabilities"),
    Measure(("length", "answered"), each(lambda rna, one: (len(rna.sequence), int(one is not None))), "reactivity"),
    Measure(reactivity.SUMS, each(reactivity.sums), "reactivity"),
    Measure(reactivity.UNPREDICTED, each(reactivity.unpredicted), "reactivity"),
]


def measure(rnas: Sequence[Rna], predictions: Predictions) -> Columns:
    """Every measure that needs only what is stored of a prediction. None stands for no prediction."""
    columns: Columns = {}
    for one in MEASURES:
        if one.truth == rnas[0].truth and not one.needs:
            rows = one.rows(rnas, predictions)
            taken = rows.T if isinstance(rows, np.ndarray) else zip(*rows, strict=True)
            columns |= zip(one.columns, map(np.array, taken), strict=True)
    return columns


class Tally:
    """Takes predictions one at a time, in any order, and measures what is never stored so that it can go at once."""

    def __init__(self, rnas: Sequence[Rna]) -> None:
        self.rnas = {rna.id: rna for rna in rnas}
        self.predictions: dict[str, Prediction] = {}  # by id, with a matrix cut down to each base's sum
        self.unpaired_from: set[UnpairedFrom] = set()
        self.curve: Curve | None = None  # if there were matrices, and pairs to set them against
        self._measures = [one for one in MEASURES if one.needs and one.truth == rnas[0].truth]
        self._rows: dict[Measure, dict[str, Sequence[float]]] = {}

    def add(self, name: str, prediction: Prediction) -> None:
        rna, has_matrix = self.rnas[name], prediction.probabilities is not None
        whole = replace(prediction, paired=prediction.paired_probability()) if has_matrix else prediction
        for one in self._measures:
            if one.needs and getattr(whole, one.needs) is not None:
                (self._rows.setdefault(one, {})[name],) = one.rows([rna], [whole])
        if prediction.probabilities is not None and rna.truth == "pairs" and not prediction.scores:
            self.curve = pooled([*filter(None, [self.curve]), Curve.of(prediction.probabilities, rna.pairs)])
        if rna.truth == "reactivity":
            self.unpaired_from.add(prediction.unpaired(len(rna.sequence))[1])
        self.predictions[name] = replace(whole, probabilities=None) if has_matrix else whole

    def in_order(self) -> Predictions:
        return [self.predictions.get(name) for name in self.rnas]

    def columns(self) -> Columns:
        """Of the measures for which some prediction had what they need."""
        columns: Columns = {}
        for one, taken in self._rows.items():
            rows = [taken.get(name) or next(iter(one.rows([rna], [None]))) for name, rna in self.rnas.items()]
            columns |= zip(one.columns, np.array(rows, dtype=np.float64).T, strict=True)
        return columns
