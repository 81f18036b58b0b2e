"""The measures: from an RNA's truth and a prediction to a few numbers, from which every metric follows.

Running, verifying and `bench score` all go through MEASURES. An entry there is all that it takes to store a new one.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bench.scoring import anatomy, reactivity
from bench.scoring.counts import COUNT_NAMES, Columns, count_pairs
from bench.scoring.curves import Curve, pooled
from bench.scoring.probabilities import average_precision, roc_auc
from bench.structure import Pairs, Prediction, Rna
from bench.structure.pairs import shadow
from bench.structure.prediction import UnpairedFrom
from bench.structure.rna import Truth

Predictions: TypeAlias = Sequence[Prediction | None]
Take: TypeAlias = Callable[[Sequence[Rna], Predictions], Iterable[ArrayLike]]  # gives a measure's columns

SCORE_DIGITS = 6
_RNAS_AT_ONCE = 1024  # keeps the arrays in the processor's cache


@dataclass(frozen=True)
class Measure:
    columns: tuple[str, ...]
    take: Take
    truth: Truth = "pairs"
    # The field of a prediction that it needs, if that is never stored. It is then taken while the model runs.
    needs: Literal["paired", "probabilities"] | None = None


def each(numbers: Callable[[Rna, Prediction | None], Sequence[float]]) -> Take:
    """For a function that gives one RNA's number for each column."""
    return lambda rnas, predictions: zip(*map(numbers, rnas, predictions), strict=True)


def _together(count: Callable[[Sequence[Rna], Sequence[Pairs | None]], Columns]) -> Take:
    """For counts of many RNAs at once, which is many times faster than one by one."""
    return lambda rnas, predictions: count(rnas, [one.pairs if one else None for one in predictions]).values()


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
    assert len(rnas) == len(predictions)
    chunks = [slice(start, start + _RNAS_AT_ONCE) for start in range(0, len(rnas), _RNAS_AT_ONCE)]
    columns: Columns = {}
    for one in MEASURES:
        if one.truth == rnas[0].truth and not one.needs:
            columns |= _joined(one, (one.take(rnas[chunk], predictions[chunk]) for chunk in chunks))
    return columns


def _joined(measure: Measure, parts: Iterable[Iterable[ArrayLike]]) -> Columns:
    """Its columns, from those that it gave for a few RNAs at a time."""
    return dict(zip(measure.columns, map(np.concatenate, zip(*parts, strict=True)), strict=True))


class Tally:
    """Takes predictions one at a time, in any order, and measures what is never stored so that it can go at once."""

    def __init__(self, rnas: Sequence[Rna]) -> None:
        self.rnas = {rna.id: rna for rna in rnas}
        self.predictions: dict[str, Prediction] = {}  # by id, with a matrix cut down to each base's sum
        self.unpaired_from: set[UnpairedFrom] = set()
        self.curve: Curve | None = None  # if there were matrices, and pairs to set them against
        self._measures = [one for one in MEASURES if one.needs and one.truth == rnas[0].truth]
        self._taken: dict[Measure, dict[str, list[ArrayLike]]] = {}

    def add(self, name: str, prediction: Prediction) -> None:
        rna, has_matrix = self.rnas[name], prediction.probabilities is not None
        whole = replace(prediction, paired=prediction.paired_probability()) if has_matrix else prediction
        for one in self._measures:
            if one.needs and getattr(whole, one.needs) is not None:
                self._taken.setdefault(one, {})[name] = list(one.take([rna], [whole]))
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
        for one, taken in self._taken.items():
            columns |= _joined(one, (taken.get(name) or one.take([rna], [None]) for name, rna in self.rnas.items()))
        return {name: column.astype(np.float64) for name, column in columns.items()}
