"""The metrics: each RNA's scores from its counts, and the one list that declares them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bench.errors import check_known
from bench.scoring import reactivity
from bench.scoring.counts import Columns, Integers, Values
from bench.structure.pairs import Mask
from bench.structure.rna import Truth

Unit = Literal["rna", "family"]

# For each kind of truth, the ways to score a prediction and the metric of each. The first is the headline.
SCORINGS_OF: dict[Truth, dict[str, str]] = {
    "pairs": {"exact": "bp_f1", "slip": "bp_f1_slip", "canonical": "bp_f1_canonical"},
    "reactivity": {"reactivity": "reactivity_r"},
}


def ratio(top: NDArray[Any], bottom: NDArray[Any]) -> Values:
    """top / bottom, and 0 where bottom is 0."""
    quotient: Values = np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom != 0)
    return quotient


def per_rna(counts: Columns) -> dict[str, Values]:
    """No prediction scores 0; neither true nor predicted pairs scores 1; any other zero denominator gives 0."""
    reference, predicted, correct = (counts[name].astype(float) for name in ("reference", "predicted", "correct"))

    def settled(values: Values, true_pairs: Values = reference) -> Values:
        return np.where((true_pairs == 0) & (predicted == 0), 1.0, values) * counts["answered"]

    slip_precision = ratio(correct + counts["slipped_predicted"], predicted)
    slip_recall = ratio(correct + counts["slipped_reference"], reference)
    canonical = reference - counts["noncanonical"]
    canonical_correct = correct - counts["noncanonical_correct"]
    population = counts["length"] * (counts["length"] - 1) / 2
    spread = np.sqrt(reference * predicted * (population - reference) * (population - predicted))
    return {
        "bp_f1": settled(ratio(2 * correct, reference + predicted)),
        "bp_precision": settled(ratio(correct, predicted)),
        "bp_recall": settled(ratio(correct, reference)),
        "bp_mcc": settled(ratio(correct * population - reference * predicted, spread)),
        "bp_f1_slip": settled(ratio(2 * slip_precision * slip_recall, slip_precision + slip_recall)),
        "bp_precision_slip": settled(slip_precision),
        "bp_recall_slip": settled(slip_recall),
        "bp_f1_canonical": settled(ratio(2 * canonical_correct, canonical + predicted), canonical),
    }


class Evidence(Columns):
    """All that is known of one run's predictions: the measures' columns."""

    @cached_property
    def pair_scores(self) -> dict[str, Values]:
        return per_rna(self)


@dataclass(frozen=True)
class Metric:
    """An entry in METRICS is all it takes to store, verify, download and define a metric."""

    name: str
    title: str
    definition: str
    needs: str  # a column of the measure that it follows from; a result without it lacks the metric
    score: Callable[[Evidence], Values]  # for each RNA; NaN where it is undefined
    short: str = "score"  # its unit in a sentence or on an axis
    truth: Truth = "pairs"
    range: tuple[float, float] = (0, 1)
    lower_is_better: bool = False
    family_mean: bool = False  # a result also stores its mean over families
    required: bool = False  # a result that has its measure and lacks it was edited
    # For a metric whose bases are pooled: each family's score, from the RNAs that a mask picks and their dense codes.
    pooled: Callable[[Evidence, Mask, Integers], Values] | None = None

    def key(self, unit: Unit, *, has_families: bool) -> str:
        """Its name among a result's `metrics`. A pooled metric's plain name is the mean over its pools."""
        if self.pooled:
            return f"{self.name}_per_rna" if unit == "rna" and has_families else self.name
        return f"{self.name}_family_mean" if unit == "family" and has_families else self.name

    def counted(self, values: Values, unit: Unit) -> Mask:
        """The RNAs in a mean, from their scores. One with no score of its own still gives its bases to a pool."""
        return ~np.isnan(values) | (unit == "family" and self.pooled is not None)


def _from_counts(name: str, title: str, definition: str, **more: Any) -> Metric:
    more |= {"family_mean": True, "short": "F1"} if name in SCORINGS_OF["pairs"].values() else {}
    return Metric(name, title, definition, "correct", lambda known: known.pair_scores[name], required=True, **more)


def _share(name: str, title: str, definition: str, part: str, whole: str, **more: Any) -> Metric:
    return Metric(name, title, definition, part, lambda known: _where_defined(known[part], known[whole]), **more)


def _as_measured(name: str, title: str, definition: str) -> Metric:
    return Metric(name, title, definition, name, lambda known: known[name], required=True)


def _where_defined(part: Integers, whole: Integers) -> Values:
    return np.where(whole > 0, ratio(part, whole), np.nan)


def _helix_f1(known: Evidence) -> Values:
    true, guessed = known["helices"], known["predicted_helices"]
    recall, precision = ratio(known["helices_found"], true), ratio(known["predicted_helices_found"], guessed)
    f1: Values = np.where(true + guessed == 0, 1, ratio(2 * precision * recall, precision + recall))
    return f1 * known["answered"]


def _lenient_f1(known: Evidence) -> Values:
    pairs = known["reference"] + known["predicted"] - known["compatible"]
    f1: Values = np.where(pairs == 0, 1, ratio(2 * known["correct"], pairs))
    return f1 * known["answered"]


def _conflicting(known: Evidence) -> Values:
    wrong = known["predicted"] - known["correct"]
    return _where_defined(wrong - known["compatible"] - known["slipped_predicted"], known["predicted"])


def _correlation(known: Evidence) -> Values:
    own = reactivity.correlation(np.array([known[name] for name in reactivity.SUMS], dtype=np.float64))
    return np.where(known["answered"], own, 0)


METRICS = [
    _from_counts("bp_f1", "Exact F1", "The harmonic mean of precision and recall over base pairs."),
    _from_counts("bp_precision", "Precision", "The share of predicted pairs that are in the reference."),
    _from_counts("bp_recall", "Recall", "The share of reference pairs that were predicted."),
    _from_counts("bp_mcc", "MCC", "Matthews' correlation, with every i < j as the population.", range=(-1, 1)),
    _from_counts("bp_f1_slip", "Slip F1", "F1 where (i, j) also matches (i ± 1, j) and (i, j ± 1)."),
    _from_counts("bp_precision_slip", "Slip precision", "The share of predicted pairs with a match within one slip."),
    _from_counts("bp_recall_slip", "Slip recall", "The share of reference pairs with a match within one slip."),
    _from_counts("bp_f1_canonical", "Canonical F1", "F1 against the reference's AU, GC and GU pairs alone."),
    Metric(
        "bp_f1_lenient",
        "Lenient F1",
        "F1 without the compatible wrong pairs, which join two unpaired bases and cross no reference pair.",
        "compatible",
        _lenient_f1,
        short="F1",
        family_mean=True,
    ),
    Metric(
        "helix_f1",
        "Helix F1",
        "F1 over runs of two or more stacked pairs. One is found when the other structure has at least half its pairs.",
        "helices",
        _helix_f1,
        short="F1",
        family_mean=True,
    ),
    _share(
        "wrong_compatible",
        "Wrong, compatible",
        "The share of predicted pairs that join two unpaired bases and cross no reference pair.",
        "compatible",
        "predicted",
        lower_is_better=True,
    ),
    _share(
        "wrong_slipped",
        "Wrong, slipped",
        "The share of predicted pairs that miss a reference pair by one base.",
        "slipped_predicted",
        "predicted",
        lower_is_better=True,
    ),
    Metric(
        "wrong_conflicting",
        "Wrong, conflicting",
        "The share of predicted pairs that are wrong, and neither compatible nor slipped.",
        "compatible",
        _conflicting,
        lower_is_better=True,
    ),
    _share(
        "hairpin_recall",
        "Hairpin recall",
        "The share of hairpins whose closing pair is predicted, with the loop left unpaired.",
        "hairpins_found",
        "hairpins",
    ),
    _share(
        "internal_loop_recall",
        "Internal loop recall",
        "The share of internal loops and bulges whose two closing pairs are predicted, with the loop left unpaired.",
        "internal_loops_found",
        "internal_loops",
    ),
    _share(
        "multiloop_recall",
        "Multiloop recall",
        "The share of multiloops whose closing pairs are all predicted, with the loop left unpaired.",
        "multiloops_found",
        "multiloops",
    ),
    _share(
        "bp_recall_pseudoknot",
        "Recall within pseudoknots",
        "Recall of the reference pairs that cross another. A nested structure can find one side of each pseudoknot.",
        "knotted_correct",
        "knotted",
        required=True,
    ),
    _share(
        "bp_recall_crossing",
        "Pseudoknot recall",
        "The share of crossing reference pairs that were found together with a pair that they cross. "
        "A nested structure scores 0.",
        "crossing_correct",
        "knotted",
    ),
    Metric(
        "bp_precision_crossing",
        "Pseudoknot precision",
        "The share of crossing predicted pairs that are correct, and cross another correct pair.",
        "knotted_predicted",
        lambda known: _where_defined(known["crossing_correct"], known["knotted_predicted"]),
    ),
    Metric(
        "bp_f1_crossing",
        "F1 of crossing pairs",
        "F1 over the pairs that cross another. One is correct only together with a correct pair that it crosses.",
        "knotted_predicted",
        lambda known: _where_defined(2 * known["crossing_correct"], known["knotted"] + known["knotted_predicted"]),
        short="F1",
    ),
    _as_measured("shadow_auc", "Shadow AUC", "ROC AUC of the probability that a base is paired."),
    _as_measured(
        "bp_average_precision", "Average precision", "Of the pair probabilities, over all cells with j − i > 3."
    ),
    Metric(
        "reactivity_r",
        "Reactivity correlation",
        "Pearson's correlation of measured reactivities with the probability that a base is unpaired. "
        "The bases of a family, such as one round of an experiment, are pooled. "
        "Those with no prediction get the mean of the others’.",
        "sum_xy",
        _correlation,
        short="r",
        truth="reactivity",
        range=(-1, 1),
        family_mean=True,
        pooled=reactivity.pooled_correlation,
    ),
]
_BY_NAME = {metric.name: metric for metric in METRICS}


def metric_named(name: str) -> Metric:
    check_known("metric", [name], _BY_NAME)
    return _BY_NAME[name]
