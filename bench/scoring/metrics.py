"""The metrics: each RNA's scores from its counts, and the one list that declares them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bench.errors import check_known
from bench.scoring import reactivity
from bench.scoring.counts import Columns, Integers, Values, Which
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


Formula = Callable[[Evidence], Values]  # each RNA's score; NaN where it is undefined


@dataclass(frozen=True, eq=False)
class Metric:
    """An entry in METRICS is all it takes to store, verify, download and define a metric."""

    name: str
    title: str
    definition: str
    score: Formula  # a result that lacks a column that this reads lacks the metric
    short: str = "score"  # its unit in a sentence or on an axis
    truth: Truth = "pairs"
    range: tuple[float, float] = (0, 1)
    lower_is_better: bool = False
    family_mean: bool = False  # a result also stores its mean over families
    required: bool = False  # a result that has its measure and lacks it was edited
    # For a metric whose bases are pooled: each family's score, from some RNAs and their dense codes.
    pooled: Callable[[Evidence, Which, Integers], Values] | None = None

    def key(self, unit: Unit, *, has_families: bool) -> str:
        """Its name among a result's `metrics`. A pooled metric's plain name is the mean over its pools."""
        if self.pooled:
            return f"{self.name}_per_rna" if unit == "rna" and has_families else self.name
        return f"{self.name}_family_mean" if unit == "family" and has_families else self.name

    def counted(self, values: Values, unit: Unit) -> Mask:
        """The RNAs in a mean, from their scores. One with no score of its own still gives its bases to a pool."""
        return ~np.isnan(values) | (unit == "family" and self.pooled is not None)


def _of_pairs(name: str, title: str, definition: str, **more: Any) -> Metric:
    more |= {"family_mean": True, "short": "F1"} if name in SCORINGS_OF["pairs"].values() else {}
    return Metric(name, title, definition, lambda known: known.pair_scores[name], required=True, **more)


METRICS = [
    _of_pairs("bp_f1", "Exact F1", "The harmonic mean of precision and recall over base pairs."),
    _of_pairs("bp_precision", "Precision", "The share of predicted pairs that are in the reference."),
    _of_pairs("bp_recall", "Recall", "The share of reference pairs that were predicted."),
    _of_pairs("bp_mcc", "MCC", "Matthews' correlation, with every i < j as the population.", range=(-1, 1)),
    _of_pairs("bp_f1_slip", "Slip F1", "F1 where (i, j) also matches (i ± 1, j) and (i, j ± 1)."),
    _of_pairs("bp_precision_slip", "Slip precision", "The share of predicted pairs with a match within one slip."),
    _of_pairs("bp_recall_slip", "Slip recall", "The share of reference pairs with a match within one slip."),
    _of_pairs("bp_f1_canonical", "Canonical F1", "F1 against the reference's AU, GC and GU pairs alone."),
]


def _metric(name: str, title: str, **more: Any) -> Callable[[Formula], None]:
    """Adds a formula to METRICS. Its docstring is the definition that readers see."""
    return lambda formula: METRICS.append(Metric(name, title, " ".join(str(formula.__doc__).split()), formula, **more))


def _share(part: Integers, whole: Integers) -> Values:
    return np.where(whole > 0, ratio(part, whole), np.nan)


@_metric("bp_f1_lenient", "Lenient F1", short="F1", family_mean=True)
def _lenient_f1(known: Evidence) -> Values:
    """F1 without the compatible wrong pairs, which join two unpaired bases and cross no reference pair."""
    pairs = known["reference"] + known["predicted"] - known["compatible"]
    return np.where(pairs == 0, known["answered"], ratio(2 * known["correct"], pairs))


@_metric("helix_f1", "Helix F1", short="F1", family_mean=True)
def _helix_f1(known: Evidence) -> Values:
    """F1 over runs of two or more stacked pairs. One is found when the other structure has at least half its pairs."""
    true, guessed = known["helices"], known["predicted_helices"]
    recall, precision = ratio(known["helices_found"], true), ratio(known["predicted_helices_found"], guessed)
    return np.where(true + guessed == 0, known["answered"], ratio(2 * precision * recall, precision + recall))


@_metric("wrong_compatible", "Wrong, compatible", lower_is_better=True)
def _compatible(known: Evidence) -> Values:
    """The share of predicted pairs that join two unpaired bases and cross no reference pair."""
    return _share(known["compatible"], known["predicted"])


@_metric("wrong_slipped", "Wrong, slipped", lower_is_better=True)
def _slipped(known: Evidence) -> Values:
    """The share of predicted pairs that miss a reference pair by one base."""
    return _share(known["slipped_predicted"], known["predicted"])


@_metric("wrong_conflicting", "Wrong, conflicting", lower_is_better=True)
def _conflicting(known: Evidence) -> Values:
    """The share of predicted pairs that are wrong, and neither compatible nor slipped."""
    wrong = known["predicted"] - known["correct"]
    return _share(wrong - known["compatible"] - known["slipped_predicted"], known["predicted"])


@_metric("hairpin_recall", "Hairpin recall")
def _hairpins(known: Evidence) -> Values:
    """The share of hairpins whose closing pair is predicted, with the loop left unpaired."""
    return _share(known["hairpins_found"], known["hairpins"])


@_metric("internal_loop_recall", "Internal loop recall")
def _internal_loops(known: Evidence) -> Values:
    """The share of internal loops and bulges whose two closing pairs are predicted, with the loop left unpaired."""
    return _share(known["internal_loops_found"], known["internal_loops"])


@_metric("multiloop_recall", "Multiloop recall")
def _multiloops(known: Evidence) -> Values:
    """The share of multiloops whose closing pairs are all predicted, with the loop left unpaired."""
    return _share(known["multiloops_found"], known["multiloops"])


@_metric("bp_recall_pseudoknot", "Recall within pseudoknots", required=True)
def _knotted_recall(known: Evidence) -> Values:
    """Recall of the reference pairs that cross another. A nested structure can find one side of each pseudoknot."""
    return _share(known["knotted_correct"], known["knotted"])


@_metric("bp_recall_crossing", "Pseudoknot recall")
def _crossing_recall(known: Evidence) -> Values:
    """The share of crossing reference pairs that were found together with a pair that they cross.

    A nested structure scores 0.
    """
    return _share(known["crossing_correct"], known["knotted"])


@_metric("bp_precision_crossing", "Pseudoknot precision")
def _crossing_precision(known: Evidence) -> Values:
    """The share of crossing predicted pairs that are correct, and cross another correct pair."""
    return _share(known["crossing_correct"], known["knotted_predicted"])


@_metric("bp_f1_crossing", "F1 of crossing pairs", short="F1")
def _crossing_f1(known: Evidence) -> Values:
    """F1 over the pairs that cross another. One is correct only together with a correct pair that it crosses."""
    return _share(2 * known["crossing_correct"], known["knotted"] + known["knotted_predicted"])


@_metric("shadow_auc", "Shadow AUC", required=True)
def _shadow_auc(known: Evidence) -> Values:
    """ROC AUC of the probability that a base is paired."""
    return known["shadow_auc"]


@_metric("bp_average_precision", "Average precision", required=True)
def _average_precision(known: Evidence) -> Values:
    """Of the pair probabilities, over all cells with j − i > 3."""
    return known["bp_average_precision"]


@_metric(
    "reactivity_r",
    "Reactivity correlation",
    short="r",
    truth="reactivity",
    range=(-1, 1),
    family_mean=True,
    pooled=reactivity.pooled_correlation,
)
def _correlation(known: Evidence) -> Values:
    """Pearson's correlation of measured reactivities with the probability that a base is unpaired.

    The bases of a family, such as one round of an experiment, are pooled.
    Those with no prediction get the mean of the others’.
    """
    own = reactivity.correlation(np.array([known[name] for name in reactivity.SUMS], dtype=np.float64))
    return np.where(known["answered"], own, 0)


_BY_NAME = {metric.name: metric for metric in METRICS}


def metric_named(name: str) -> Metric:
    check_known("metric", [name], _BY_NAME)
    return _BY_NAME[name]
