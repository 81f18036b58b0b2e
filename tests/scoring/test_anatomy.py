"""Helices, loops and wrong pairs by kind."""

import numpy as np
import pytest
from helpers import rna
from pytest import approx

from bench.scoring import anatomy
from bench.scoring.measures import measure
from bench.scoring.metrics import Evidence, metric_named
from bench.structure import Prediction, Rna, as_pairs, from_brackets

KINDS = ("wrong_compatible", "wrong_slipped", "wrong_conflicting")
LOOPS = ("hairpin_recall", "internal_loop_recall", "multiloop_recall")


def scored(reference, predicted, *names):
    known = Evidence(measure([rna(reference)], [None if predicted is None else Prediction(from_brackets(predicted))]))
    return [float(metric_named(name).score(known)[0]) for name in names]


@pytest.mark.parametrize(
    ("reference", "predicted", "f1"),
    [
        ("((((....))))", "((........))", 1),  # half of its pairs
        ("(((((...)))))", "((.........))", 0),  # under half; the predicted helix is found, so only recall is 0
        ("((...))((...))", "((...)).......", 2 / 3),
        ("(.....)", "(.....)", 1),  # neither has a helix
        ("(.....)", None, 0),
        ("((...))", ".......", 0),
    ],
)
def test_helix_f1(reference, predicted, f1):
    assert scored(reference, predicted, "helix_f1") == approx([f1])


def test_wrong_pairs_by_kind():
    # Predicted: one correct, one slipped, one compatible, and one that leaves the hairpin.
    reference, predicted = "((......))..........", "((..[..).)..(...)..]"
    assert scored(reference, predicted, "bp_precision", *KINDS) == approx([1 / 4] * 4)
    assert scored(reference, predicted, "bp_f1", "bp_f1_lenient") == approx([2 / 6, 2 / 5])


def test_compatible_pairs_against_plain_loops():
    dice = np.random.default_rng(0)
    counted = []
    for _ in range(300):
        true, guessed = (as_pairs([dice.choice(30, 2, replace=False) for _ in range(size)]) for size in (4, 12))
        expected = sum(
            i not in true and j not in true and not any((i < k < j) != (i < m < j) for k, m in true) for i, j in guessed
        )
        assert anatomy.count_parts([Rna("x", "A" * 30, true)], [guessed])["compatible"] == [expected]
        counted.append(expected)
    assert max(counted) > 2


CLOVER = "((.((...)).((.((...)))).))"


@pytest.mark.parametrize(
    ("predicted", "recalls"),
    [
        (CLOVER, [1, 1, 1]),
        ("((.((...)).((.(.....))).))", [1 / 2, 1, 1]),  # a hairpin's closing pair is missing
        ("((.((...)).((..(...).)).))", [1, 0, 1]),  # the bulge's inner pair is
        ("(([((...)).((.((...))))]))", [1, 1, 0]),  # two bases of the multiloop are paired
        (None, [0, 0, 0]),
    ],
)
def test_recall_of_each_kind_of_loop(predicted, recalls):
    assert scored(CLOVER, predicted, *LOOPS) == approx(recalls)


def test_the_shorter_side_of_a_pseudoknot_is_removed_and_costs_no_loop():
    reference = "[[..((((.]]..))))"
    for predicted in (reference, "....((((.....))))"):
        hairpins, internal, _ = scored(reference, predicted, *LOOPS)
        assert hairpins == 1 and np.isnan(internal)


def test_pseudoknot_precision():
    reference = "((..[[..))..]]...."
    assert scored(reference, reference, "bp_precision_crossing") == [1]
    assert scored(reference, "((..[[..)).]..]...", "bp_precision_crossing") == [0]
    assert scored(reference, "((..[[..))..]..]..", "bp_precision_crossing") == [3 / 4]
    assert np.isnan(scored(reference, "((......))........", "bp_precision_crossing")[0])
