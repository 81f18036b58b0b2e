"""From logits to pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from bench.models.base import Floats
from bench.probe.settings import MIN_SPAN, THRESHOLDS
from bench.scoring.counts import count_pairs
from bench.scoring.metrics import per_rna
from bench.structure import Pairs, Rna, as_pairs
from bench.structure.pairs import is_canonical


@dataclass(frozen=True)
class Decoded:
    """The greedy choice at the lowest threshold. At any higher one, the choice is a prefix of it."""

    pairs: Pairs
    probabilities: Floats

    def above(self, threshold: float) -> Pairs:
        return as_pairs(self.pairs[self.probabilities > threshold])


def decode(sequence: str, logits: Floats) -> Decoded:
    probability = expit(logits.astype(np.float64))
    candidates = np.argwhere(np.triu(probability > THRESHOLDS[0], MIN_SPAN))
    candidates = candidates[is_canonical(sequence, candidates)]
    candidates = candidates[np.argsort(-logits[candidates[:, 0], candidates[:, 1]], kind="stable")]
    paired: set[int] = set()
    taken = []
    for index, pair in enumerate(candidates.tolist()):
        if paired.isdisjoint(pair):
            paired.update(pair)
            taken.append(index)
    chosen = candidates[taken]
    return Decoded(chosen, probability[chosen[:, 0], chosen[:, 1]])


def f1_by_threshold(validation: Sequence[Rna], decoded: Sequence[Decoded]) -> list[float]:
    counts = (count_pairs(validation, [one.above(threshold) for one in decoded]) for threshold in THRESHOLDS)
    return [float(per_rna(one)["bp_f1"].mean()) for one in counts]
