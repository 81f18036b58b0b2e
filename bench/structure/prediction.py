"""What a model says of one RNA."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from bench.structure.pairs import Floats, Pairs, shadow

# Where a base's score of being unpaired comes from, from the most direct to the least.
UnpairedFrom = Literal["reactivity", "bases", "matrix", "structure"]


def least_direct(sources: Iterable[UnpairedFrom]) -> UnpairedFrom | None:
    return max(sources, key=get_args(UnpairedFrom).index, default=None)


@dataclass(frozen=True)
class Prediction:
    """What a model may return for one RNA of L bases, when it has more to say than pairs or a matrix alone.

    Parameters
    ----------
    pairs : array of shape (n, 2), optional
        The predicted pairs, counted from 0. Without them, pairs are taken from `probabilities` at the threshold.
    paired : array of shape (L,), optional
        Each base's probability of being paired, which gives the model an AUC.
    probabilities : array of shape (L, L), optional
        Pair probabilities, which give it an average precision. They are never stored.
    reactivity : array of shape (L,), optional
        Each base's predicted reactivity, on any scale, for a task of reactivities.

    Examples
    --------
    >>> Prediction(np.array([[0, 4]]), paired=np.array([0.9, 0, 0, 0, 0.9])).pairs.tolist()
    [[0, 4]]
    """

    pairs: Pairs | None = None
    paired: Floats | None = None
    probabilities: Floats | None = None
    reactivity: Floats | None = None
    # bench fills in the rest.
    decoded: bool = False  # bench took `pairs` from `probabilities`, at a threshold
    copied_from: str | None = None  # the id of the training RNA whose pairs were copied
    reagent: str | None = None  # what `reactivity` is predicted for, where its file says
    scores: bool = False  # `probabilities` holds scores of any sign or scale, which only rank the pairs
    assumed_base: int | None = None  # what the model's list of pairs was taken to count from, if that is in doubt

    def paired_probability(self) -> Floats | None:
        """The model's own, or else the sum of each base's pair probabilities, cut to 1."""
        if self.paired is not None or self.probabilities is None or self.scores:
            return self.paired
        summed: Floats = self.probabilities.sum(axis=1, dtype=np.float64) - self.probabilities.diagonal()
        return summed.clip(0, 1)

    def unpaired(self, length: int) -> tuple[Floats, UnpairedFrom]:
        """What is set against measured reactivities, and where it comes from."""
        if self.reactivity is not None:
            return self.reactivity, "reactivity"
        if (paired := self.paired_probability()) is not None:
            return 1 - paired, "matrix" if self.paired is None else "bases"
        assert self.pairs is not None, "an empty prediction"
        return 1.0 - shadow(self.pairs, length), "structure"


@dataclass(frozen=True)
class NoPrediction:
    reason: str  # a short phrase with no path in it; results count RNAs by reason
    detail: str = ""  # shown for one RNA of each reason, and never stored


Answer: TypeAlias = Prediction | NoPrediction
