import json
import math
import tracemalloc

import numpy as np
import pytest
from helpers import bench, rna, write
from pytest import approx
from scipy import stats
from sklearn import metrics as sk

from bench.scoring import intervals
from bench.scoring.counts import count_by_distance, count_pairs
from bench.scoring.measures import measure
from bench.scoring.metrics import Evidence, metric_named, per_rna
from bench.scoring.probabilities import average_precision, roc_auc
from bench.scoring.summary import Scores
from bench.structure import Prediction, Rna, as_pairs, from_brackets


def scored(reference, predicted, sequence=None):
    pairs = from_brackets(predicted) if isinstance(predicted, str) else predicted
    return {name: values[0] for name, values in per_rna(count_pairs([rna(reference, sequence)], [pairs])).items()}


def test_a_case_worked_out_by_hand():
    # True: 0-11, 1-10, 2-9 and 3-8, which is AA. Predicted: 0-11, 1-10, and 2-8, one step from both 2-9 and 3-8.
    assert scored("((((....))))", "(((.....).))", "GGGAAAAAACCC") == approx(
        {
            "bp_precision": 2 / 3,
            "bp_recall": 2 / 4,
            "bp_f1": 4 / 7,
            "bp_mcc": (2 * 61 - 1 * 2) / math.sqrt(3 * 4 * 62 * 63),
            "bp_precision_slip": 1,
            "bp_recall_slip": 1,
            "bp_f1_slip": 1,
            "bp_f1_canonical": 4 / 6,
        }
    )


def test_a_slip_moves_one_end_only():
    assert scored(".(.....).", "..(...)..")["bp_f1_slip"] == 0
    assert scored(".(.....).", "(.....)..")["bp_f1_slip"] == 0


@pytest.mark.parametrize(
    ("reference", "predicted", "expected"),
    [(".....", ".....", 1), (".....", "(...)", 0), ("(...)", ".....", 0), (".....", None, 0), ("(...)", None, 0)],
)
def test_empty_and_missing(reference, predicted, expected):
    assert set(scored(reference, predicted, "GAAAC").values()) == {expected}


def test_pseudoknot_recall_covers_both_sides_of_a_knot():
    rnas = [rna("((..[..))..].(...)"), rna("(...)")]
    predictions = [Prediction(from_brackets(one)) for one in ("((.....))....(...)", "(...)")]
    recall = metric_named("bp_recall_pseudoknot").score(Evidence(measure(rnas, predictions)))
    assert recall[0] == approx(2 / 3) and np.isnan(recall[1])


def test_against_scikit_learn_and_plain_sets():
    dice = np.random.default_rng(0)

    def some_pairs(length):
        return as_pairs([dice.choice(length, 2, replace=False) for _ in range(dice.integers(1, length))])

    rnas = [Rna(str(n), "A" * length, some_pairs(length)) for n, length in enumerate(dice.integers(5, 12, 1100))]
    predictions = [some_pairs(len(one.sequence)) for one in rnas]
    ours = per_rna(count_pairs(rnas, predictions))
    for index in range(0, len(rnas), 11):
        true, guessed = ({*map(tuple, pairs.tolist())} for pairs in (rnas[index].pairs, predictions[index]))
        cells = list(zip(*np.triu_indices(len(rnas[index].sequence), 1), strict=True))
        labels = [[cell in pairs for cell in cells] for pairs in (true, guessed)]
        theirs = sk.f1_score, sk.precision_score, sk.recall_score, sk.matthews_corrcoef
        for name, metric in zip(("bp_f1", "bp_precision", "bp_recall", "bp_mcc"), theirs, strict=True):
            assert ours[name][index] == approx(metric(*labels), abs=1e-12)
        for name, these, those in (("bp_precision_slip", guessed, true), ("bp_recall_slip", true, guessed)):
            near = [any(abs(i - k) + abs(j - m) <= 1 for k, m in those) for i, j in these]
            assert ours[name][index] == approx(np.mean(near))


def test_auc_against_scikit_learn_with_ties():
    dice = np.random.default_rng(1)
    truth, probability = dice.random(200) < 0.6, dice.random(200).round(1)
    assert roc_auc(truth, probability) == approx(sk.roc_auc_score(truth, probability))
    assert np.isnan(roc_auc(np.ones(3, bool), np.ones(3)))


def test_average_precision_against_scikit_learn_with_ties():
    dice, cells = np.random.default_rng(5), np.triu_indices(30, 4)
    matrix, is_true = dice.random((30, 30)).round(1), dice.random(len(cells[0])) < 0.05
    ours = average_precision(matrix, np.column_stack(cells)[is_true])
    assert ours == approx(sk.average_precision_score(is_true, matrix[cells]), abs=1e-12)


def test_distance_bands():
    one = Rna("x", "A" * 300, as_pairs([(0, 11), (20, 32), (40, 240)]))
    counted = count_by_distance([one], [as_pairs([(0, 11), (40, 239)])])
    assert [part[0].tolist() for part in counted] == [[1, 1, 0, 0, 0, 1], [1, 0, 0, 0, 1, 0], [1, 0, 0, 0, 0, 0]]


def test_the_longest_rna_takes_linear_memory():
    one = rna("(" * 49_998 + "...." + ")" * 49_998)
    tracemalloc.start()
    values = per_rna(count_pairs([one], [one.pairs]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values["bp_f1"][0] == 1 and values["bp_mcc"][0] == approx(1) and peak < 30e6


def test_the_bootstrap_is_the_plain_percentile_bootstrap():
    values = np.random.default_rng(2).random(300)
    means = values[np.random.RandomState(0).randint(300, size=(1000, 300))].mean(axis=1)
    assert intervals.of_mean(values[None], "rna")[0] == approx(np.percentile(means, [2.5, 97.5]))


def test_means_over_rnas_families_and_predicted_rnas():
    right, wrong = Prediction(from_brackets("(...)")), Prediction(from_brackets("....."))
    families = ["big"] * 4 + [None, None]
    found = Scores(
        [Evidence(measure([rna("(...)")] * 6, [right, right, right, wrong, right, None]))], families
    ).summary()
    assert (found["bp_f1"].value, found["bp_f1"].over_predicted) == approx((4 / 6, 4 / 5))
    by_family = found["bp_f1_family_mean"]
    assert (by_family.value, by_family.n, by_family.over_predicted) == approx(((0.75 + 1 + 0) / 3, 3, 1.75 / 2))


def test_a_family_mean_has_a_t_interval_below_twenty_families_and_a_bootstrap_from_there():
    means = np.random.default_rng(3).random((1, 20))
    few = means[:, :19]
    assert intervals.of_mean(few, "family")[0] == approx(stats.t.interval(0.95, 18, few.mean(), stats.sem(few[0])))
    assert intervals.of_mean(means, "family") == approx(intervals.of_mean(means, "rna"))


def test_resampling_whole_families_is_wider_when_relatives_agree():
    values, codes = np.repeat([0.1, 0.3, 0.5, 0.7, 0.9], 100)[None], np.repeat(np.arange(5), 100)
    assert np.ptp(intervals.whole_family_interval(values, codes)) > 5 * np.ptp(intervals.of_mean(values, "rna"))


def test_bench_score_needs_no_config():
    write("true.dbn", ">a\nGGAAACC\n((...))\n>b\nGAAAC\n(...)\n")
    write("guess.csv", 'id,mine\na,"[[0, 6], [0, 5]]"\n')
    arguments = "score", "true.dbn", "guess.csv", "--column", "structure=mine", "--index-base", "0"
    printed = json.loads(bench(*arguments, "--json").out)
    assert printed["metrics"]["bp_f1"]["value"] == 0.25
    assert printed["coverage"] == {
        "total": 2,
        "predicted": 1,
        "several_partners": 1,
        "reasons": {"not in the files": 1},
    }
    assert "F1 is 0.5000" in bench(*arguments).out
    assert bench("score", "true.dbn", "absent", code=2).err == "Error: absent: no such file or folder\n"
