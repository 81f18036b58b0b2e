"""Pair probabilities: decoding them into pairs, and scoring how well they rank the true pairs.

A matrix here is symmetric and L x L, as `bench.models.gate` leaves it. It may also hold scores on any scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bench.scoring.counts import count_pairs
from bench.scoring.metrics import per_rna
from bench.structure import Floats, Pairs, Rna, as_pairs
from bench.structure.pairs import Mask

MIN_SPAN = 4  # a pair needs j - i > 3
THRESHOLDS = [step / 20 for step in range(1, 19)]  # those that the probe's validation RNAs choose among


@dataclass(frozen=True)
class Decoded:
    """The greedy choice at the lowest threshold. At any higher one, the choice is a prefix of it."""

    pairs: Pairs
    probabilities: Floats

    def above(self, threshold: float) -> Pairs:
        return as_pairs(self.pairs[self.probabilities > threshold])


def each_base_once(candidates: Pairs, scores: Floats) -> Pairs:
    """The candidates by falling cell of `scores`, less any with a base already taken. Ties keep their order."""
    ranked = candidates[np.argsort(-scores[candidates[:, 0], candidates[:, 1]], kind="stable")]
    free = np.ones(len(scores), dtype=np.bool_)
    taken = []
    # A block at a time, so that a dense matrix's cells are mostly ruled out by NumPy and not by this loop.
    for block in np.array_split(ranked, len(ranked) // 4096 + 1):
        for i, j in block[free[block].all(axis=1)].tolist():
            if free[i] and free[j]:
                free[i] = free[j] = False
                taken.append((i, j))
    return np.array(taken, dtype=np.int64).reshape(-1, 2)


def ranked_pairs(matrix: Floats, lowest: float = THRESHOLDS[0]) -> Decoded:
    """Cells above `lowest` by falling probability, each base once, canonical or not. Ties go to the 5' end."""
    chosen = each_base_once(np.argwhere(np.triu(matrix > lowest, MIN_SPAN)), matrix)
    return Decoded(chosen, matrix[chosen[:, 0], chosen[:, 1]])


def decode(matrix: Floats, threshold: float) -> Pairs:
    return as_pairs(ranked_pairs(matrix, threshold).pairs)


def f1_by_threshold(validation: Sequence[Rna], decoded: Sequence[Decoded]) -> list[float]:
    """The mean F1 at each of THRESHOLDS."""
    counts = (count_pairs(validation, [one.above(threshold) for one in decoded]) for threshold in THRESHOLDS)
    return [float(per_rna(one)["bp_f1"].mean()) for one in counts]


def best_threshold(f1: Sequence[float]) -> float:
    return THRESHOLDS[int(np.argmax(f1))]


def scored_cells(matrix: Floats, true_pairs: Pairs) -> tuple[Floats, NDArray[np.bool_]]:
    """The probability of each cell with j - i > 3, and whether it is a true pair."""
    is_true = np.zeros(matrix.shape, dtype=np.bool_)
    is_true[true_pairs[:, 0], true_pairs[:, 1]] = True
    scored = np.triu(np.ones(matrix.shape, dtype=np.bool_), MIN_SPAN)
    return matrix[scored], is_true[scored]


def average_precision(matrix: Floats | None, true_pairs: Pairs) -> float:
    """Over all cells with j - i > 3. NaN if no true pair is among them, and 0 for an RNA with no matrix."""
    if not (true_pairs[:, 1] - true_pairs[:, 0] >= MIN_SPAN).any():
        return np.nan
    if matrix is None:
        return 0.0
    probabilities, is_true = scored_cells(matrix, true_pairs)
    true = np.sort(probabilities[is_true])
    rivals = np.sort(probabilities[probabilities >= true[0]])
    # The precision among the cells that are at least as probable as each true pair.
    return float(np.mean((len(true) - np.searchsorted(true, true)) / (len(rivals) - np.searchsorted(rivals, true))))


def roc_auc(paired: Mask, probability: Floats) -> float:
    """The chance that a paired base outranks an unpaired one, ties counting half. NaN if one class is empty."""
    positives, negatives = probability[paired], np.sort(probability[~paired])
    if not len(positives) or not len(negatives):
        return np.nan
    wins = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(wins.sum() / (2 * len(positives) * len(negatives)))
