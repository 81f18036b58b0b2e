"""The paired test, against its formula, SciPy and simulation."""

import math

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from bench.scoring.intervals import resampled_sums
from bench.scoring.paired import Mean, Spread, difference, holm, unpaired

FIRST, SECOND = np.random.RandomState(0).random((2, 30))


def test_the_jackknife_by_hand():
    gaps, families = np.array([0.1, 0.3, 0.2, 0.6, -0.2]), np.array([0, 0, 1, 1, 5])
    # The mean is 0.2; without each family in turn it is 0.2, 0.2 / 3 and 0.3.
    error = np.sqrt(2 / 3 * ((0.2 / 3 - 0.2) ** 2 + 0.1**2))
    effective = 1 / (0.4**2 + 0.4**2 + 0.2**2)
    found = difference(gaps, np.zeros(5), families)
    assert found.p == approx(2 * stats.t.sf(0.2 / error, effective - 1))
    assert (found.low, found.high) == approx(stats.t.interval(0.95, effective - 1, 0.2, error))
    assert (found.n, found.clusters, found.effective_families) == (5, 3, approx(effective))


@pytest.mark.parametrize("families", [None, np.zeros(30, int), np.arange(30)])
def test_with_one_family_or_none_it_is_the_plain_paired_test(families):
    ours, theirs = difference(FIRST, SECOND, families), stats.ttest_rel(FIRST, SECOND)
    assert (ours.p, ours.low, ours.high) == approx((theirs.pvalue, *theirs.confidence_interval()))
    assert ours.clusters is None


def test_with_equal_families_it_is_the_t_test_over_their_means():
    theirs = stats.ttest_rel(FIRST.reshape(6, 5).mean(axis=1), SECOND.reshape(6, 5).mean(axis=1))
    assert difference(FIRST, SECOND, np.repeat(np.arange(6), 5)).p == approx(theirs.pvalue)


@pytest.mark.parametrize("sizes", [[200] + [5] * 19, [80, 15, 5], [1, 2, 3, 9] * 20])
@pytest.mark.parametrize("shared", [0, 0.9])
def test_equal_models_seldom_differ_and_the_interval_agrees_with_p(sizes, shared):
    random, families = np.random.RandomState(0), np.repeat(np.arange(len(sizes)), sizes)
    gaps = shared**0.5 * random.normal(size=(1000, len(sizes)))[:, families]
    gaps += (1 - shared) ** 0.5 * random.normal(size=gaps.shape)
    found = [difference(row, 0 * row, families) for row in gaps]
    assert np.mean([one.p < 0.05 for one in found]) < 0.065
    assert all((one.p < 0.05) == (one.low > 0 or one.high < 0) for one in found)


def test_sources_of_noise_are_joined_by_banerjees_rule():
    errors = np.array([stats.sem(FIRST - SECOND), 0.1 / 3**0.5, 0.05])

    def half_width(level):
        return np.linalg.norm(errors * stats.t.isf(level / 2, [29, 2, 4]))

    found = difference(FIRST, SECOND, spreads=[Spread(0.1, 3, runs=3), Spread(0.05, 5)])
    assert (found.low, found.high) == approx((found.mean - half_width(0.05), found.mean + half_width(0.05)))
    assert half_width(found.p) == approx(abs(found.mean))


@pytest.mark.parametrize(("gap", "p"), [(0, 1), (1e-12, 1), (1e9, 0)])
def test_p_reaches_both_ends_with_several_sources(gap, p):
    assert difference(FIRST + gap, FIRST[::-1], spreads=[Spread(0.01, 9)]).p == approx(p, abs=1e-9)


@pytest.mark.parametrize("runs", [2, 3])
def test_a_model_of_few_runs_is_seldom_told_from_an_equal_fixed_baseline(runs):
    random, hits = np.random.RandomState(0), 0
    for scores in random.normal(scale=0.03, size=(1000, runs)):
        gaps = random.normal(scores.mean(), 0.1, 100)
        hits += difference(gaps, 0 * gaps, spreads=[Spread(scores.std(ddof=1), runs, runs)]).p < 0.05
    assert hits / 1000 < 0.055


def test_on_different_rnas_each_side_is_a_source_of_noise():
    half = np.hypot(*(stats.sem(side) * stats.t.isf(0.025, len(side) - 1) for side in (FIRST, SECOND[:9])))
    found = unpaired(Mean.of(FIRST), Mean.of(SECOND[:9]))
    assert (found.mean, found.high - found.mean) == approx((FIRST.mean() - SECOND[:9].mean(), half))


@pytest.mark.parametrize("units", [2, 700])
def test_resampled_sums_are_exact_whatever_their_order(units):
    values = np.random.RandomState(1).normal(size=(3, units)) * [[1], [1e6], [0]]
    draws = np.random.RandomState(0).randint(units, size=(1000, units), dtype=np.int64)
    assert resampled_sums(values).tolist() == [[math.fsum(row[drawn]) for drawn in draws] for row in values]


def test_scores_that_leave_nothing_to_estimate():
    assert difference(FIRST, FIRST).p == 1
    assert difference(FIRST + 0.1, FIRST).p == 0
    alone = difference(FIRST[:1], SECOND[:1])
    assert (alone.p, alone.low, alone.high) == (1, None, None)


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.6]) == approx([0.09, 0.04, 0.09, 0.6])
