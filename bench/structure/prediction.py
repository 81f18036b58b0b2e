"""What a model says of one RNA."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from bench.structure.pairs import Floats, Pairs, shadow

# Where a base's score of being unpaired comes from, from the most direct to the least.
UnpairedFrom = Literal["reactivity", "bases", "matrix", "structure"]


def least_direct(sources: Iterable[UnpairedFrom]) -> UnpairedFrom | None:
    return max(sources, key=get_args(UnpairedFrom).index, default=None)


@dataclass(frozen=True)
class Prediction:
    pairs: Pairs | None = None  # None from a model that gives only a number for each base
    paired: Floats | None = None  # each base's probability of being paired
    probabilities: Floats | None = None  # L x L pair probabilities, symmetric; never stored
    reactivity: Floats | None = None  # each base's predicted reactivity, on any scale
    decoded: bool = False  # bench took `pairs` from `probabilities`, at a threshold
    copied_from: str | None = None  # the id of the training RNA whose pairs were copied

    def paired_probability(self) -> Floats | None:
        """The model's own, or else the sum of each base's pair probabilities, cut to 1."""
        if self.paired is not None or self.probabilities is None:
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
