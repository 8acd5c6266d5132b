"""The intervals, against scipy.stats, worked examples and simulation."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

from cocktail_analysis.estimates import Estimate, correlation, mean, share, share_positive, talkers_of
from cocktail_analysis.section import Verdict, judge


def test_one_repeat_gives_students_interval_over_the_finished_trials():
    sample = np.random.default_rng(1).normal(0.3, 1, 12)
    expected = stats.ttest_1samp(sample, 0)
    found = mean([[*sample, np.nan], [np.nan] * 13])
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))
    assert (found.value, found.p) == pytest.approx((sample.mean(), expected.pvalue))


def test_repeats_and_trials_both_add_variance():
    # Repeat means 2, 3, 7 have variance 7; trial means 1, 7 have variance 18.
    found = mean([[-1, 5], [0, 6], [4, 10]])
    variance = 7 / 3 + 18 / 2
    freedom = variance**2 / ((7 / 3) ** 2 / 2 + 9**2 / 1)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, freedom, 4, np.sqrt(variance)))


def test_the_interval_is_never_narrower_than_students_over_seeds():
    expected = stats.ttest_1samp([2, 3, 7], 0)
    found = mean(np.add.outer([2, 3, 7], np.linspace(-10, 10, 30)))
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )


@pytest.mark.parametrize(
    ("seeds", "seed_sd", "trial_sd"), [(5, 1, 1), (5, 0.1, 1), (5, 1, 0.1), (3, 1, 1), (2, 1, 1)]
)
def test_the_interval_covers_the_truth_when_seeds_and_trials_vary(seeds, seed_sd, trial_sd):
    random = np.random.default_rng(2)
    tables = (
        random.normal(0, seed_sd, (1500, seeds, 1))
        + random.normal(0, trial_sd, (1500, 1, 30))
        + random.normal(0, 0.3, (1500, seeds, 30))
    )
    covered = np.mean([found.low < 0 < found.high for found in map(mean, tables)])
    assert covered == pytest.approx(0.95, abs=0.02)


def _trials_of_16_talkers(random, maskers):
    """400 trials as (trial, target and maskers). With one masker, all pairs are met about equally often."""
    if maskers > 1:
        return np.array([random.permutation(16)[: 1 + maskers] for _ in range(400)])
    pairs = list(combinations(range(16), 2))
    return np.concatenate([random.permutation(pairs) for _ in range(4)])[:400]


def _simulate(random, who, talker_sd, pair_sd):
    """One study's scores, whose true mean is 0: what the talkers add, what their pair adds, and noise."""
    talkers, pairs = random.normal(0, talker_sd, 16)[who], random.normal(0, pair_sd, (16, 16))
    return talkers[:, 0] + talkers[:, 1:].mean(axis=1) + pairs[who[:, 0], who[:, 1]] + random.normal(size=400)


def _coverage(estimates, truth=0):
    return np.mean([found.low < truth < found.high for found in estimates])


@pytest.mark.parametrize(
    ("maskers", "talker_sd", "pair_sd", "most"),
    [(1, 1, 0, 0.97), (1, 0.2, 0, 0.97), (1, 0.5, 0.5, 0.97), (1, 0, 1, 0.995), (3, 0.5, 0.5, 0.98)],
)
def test_the_interval_covers_the_truth_when_talkers_recur(maskers, talker_sd, pair_sd, most):
    random = np.random.default_rng(4)
    who = _trials_of_16_talkers(random, maskers)
    talkers = talkers_of(who.astype(str).tolist())
    studies = [_simulate(random, who, talker_sd, pair_sd) for _ in range(1500)]
    assert 0.93 < _coverage(mean(scores, talkers) for scores in studies) < most
    assert _coverage(map(mean, studies)) < 0.87


@pytest.mark.parametrize("truth", [0.02, 0.15])
def test_a_share_covers_the_truth_when_talkers_recur(truth):
    random = np.random.default_rng(5)
    who = _trials_of_16_talkers(random, 1)
    talkers, limit = talkers_of(who.astype(str).tolist()), stats.norm.isf(truth, scale=np.sqrt(1.75))
    studies = (_simulate(random, who, 0.5, 0.5) > limit for _ in range(1500))
    assert 0.93 < _coverage((share(hits, talkers) for hits in studies), truth) < 0.99


def test_a_worked_example_of_recurring_talkers():
    # Without a, b, c and d in turn, the mean of 3 moves by -3, 1, 1 and 1, so the jackknife gives 3/4 · 12.
    # Independent trials would give 10.8/6, and the jackknife counts that three times.
    talkers = talkers_of(["ab", "ac", "ad", "bc", "bd", "cd", "ef"])
    found = mean([6, 6, 6, 0, 0, 0, np.nan], talkers)
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 3, 3, np.sqrt(9 - 1.8)))


def test_a_talker_in_every_trial_is_given_and_two_talkers_get_no_interval():
    scores = [1, 2, 4, 8]
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    found = mean(scores, talkers_of(["ab", "ac", "ad", "ae"]))
    assert (found.low, found.high) == pytest.approx(tuple(expected))
    for estimate in (mean, share):
        found = estimate([[0, 1, 1, 1], [1, 0, 1, 1]], talkers_of(["ab"] * 4))
        assert (found.value, judge(found)) == (0.75, Verdict.INCONCLUSIVE)


def test_too_few_values_give_no_interval():
    assert judge(mean([np.nan, np.nan])) is Verdict.NO_DATA
    assert mean([3]).value == 3
    assert judge(mean([3])) is Verdict.INCONCLUSIVE


@pytest.mark.parametrize("hits", [0, 7, 205, 240])
def test_a_share_has_wilsons_interval(hits):
    found = share_positive([1] * hits + [-1] * (240 - hits) + [np.nan])
    expected = stats.binomtest(hits, 240).proportion_ci(method="wilson")
    assert (found.value, found.low, found.high) == pytest.approx((hits / 240, *expected))


def test_seeds_that_disagree_widen_a_share():
    found = share_positive([[1] * 100, [1] * 100, [-1] * 100])
    assert (found.value, found.low, found.high) == pytest.approx((2 / 3, 0, 1))


def test_a_correlation_has_fishers_interval():
    expected = stats.pearsonr(*np.random.default_rng(3).normal(size=(2, 24)))
    found = correlation(expected.statistic, 24)
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


@pytest.mark.parametrize(
    ("estimate", "above", "below"),
    [
        (Estimate(2, 1, 3), Verdict.HOLDS, Verdict.CONTRADICTED),
        (Estimate(-2, -3, -1), Verdict.CONTRADICTED, Verdict.HOLDS),
        (Estimate(2, -1, 5), Verdict.INCONCLUSIVE, Verdict.INCONCLUSIVE),
        (Estimate(0, 0, 0), Verdict.INCONCLUSIVE, Verdict.INCONCLUSIVE),
    ],
)
def test_a_verdict_needs_the_whole_interval_on_one_side(estimate, above, below):
    assert (judge(estimate), judge(estimate, below=True)) == (above, below)
