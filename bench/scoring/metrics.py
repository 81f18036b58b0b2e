"""Each RNA's scores, from its counts."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bench.scoring.counts import Counts
from bench.structure.pairs import Mask

Values: TypeAlias = NDArray[np.float64]

# The three ways to score a pair, and the F1 of each.
SCORINGS = {"exact": "bp_f1", "slip": "bp_f1_slip", "canonical": "bp_f1_canonical"}


def ratio(top: NDArray[Any], bottom: NDArray[Any]) -> Values:
    """top / bottom, and 0 where bottom is 0."""
    quotient: Values = np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
    return quotient


def per_rna(counts: Counts) -> dict[str, Values]:
    """No prediction scores 0; neither true nor predicted pairs scores 1; any other zero denominator gives 0."""
    reference, predicted, correct = (c.astype(np.float64) for c in (counts.reference, counts.predicted, counts.correct))

    def settled(values: Values, true_pairs: Values = reference) -> Values:
        return np.where((true_pairs == 0) & (predicted == 0), 1.0, values) * counts.answered

    slip_precision = ratio(correct + counts.slipped_predicted, predicted)
    slip_recall = ratio(correct + counts.slipped_reference, reference)
    canonical = reference - counts.noncanonical
    population = counts.length * (counts.length - 1) / 2
    spread = np.sqrt(reference * predicted * (population - reference) * (population - predicted))
    return {
        "bp_f1": settled(ratio(2 * correct, reference + predicted)),
        "bp_precision": settled(ratio(correct, predicted)),
        "bp_recall": settled(ratio(correct, reference)),
        "bp_mcc": settled(ratio(correct * population - reference * predicted, spread)),
        "bp_f1_slip": settled(ratio(2 * slip_precision * slip_recall, slip_precision + slip_recall)),
        "bp_precision_slip": settled(slip_precision),
        "bp_recall_slip": settled(slip_recall),
        "bp_f1_canonical": settled(
            ratio(2 * (correct - counts.noncanonical_correct), canonical + predicted), canonical
        ),
    }


def pseudoknot_recall(counts: Counts) -> Values:
    """NaN for an RNA with no pseudoknot."""
    return np.where(counts.knotted > 0, ratio(counts.knotted_correct, counts.knotted), np.nan)


def roc_auc(paired: Mask, probability: NDArray[np.floating[Any]]) -> float | None:
    """The chance that a paired base outranks an unpaired one, ties counting half. None if one class is empty."""
    positives, negatives = probability[paired], np.sort(probability[~paired])
    if not len(positives) or not len(negatives):
        return None
    wins = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    return float(wins.sum() / (2 * len(positives) * len(negatives)))
