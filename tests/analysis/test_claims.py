"""Each study's numbers and verdicts, against planted answers and the raw arrays."""

import h5py
import numpy as np
import pytest
import xarray as xr
from scipy import stats

from cocktail_analysis import attention, gdmm, masking
from cocktail_analysis.attention.claims import claims, judge_all
from cocktail_analysis.attention.variant_figures import draw_stage_curves
from cocktail_analysis.attention.variants import Variant, read_variants
from cocktail_analysis.estimates import Estimate
from cocktail_analysis.masking.measures import search_line
from cocktail_analysis.section import Verdict
from support.programs import ROOT


def by_statement(found):
    return {claim.statement: claim for claim in found}


@pytest.mark.parametrize(
    ("single", "first_gated", "expected"),
    [
        ([0.6, 0.4, 0.1, 0.0], 1, 0.45),
        ([0.6, 0.4, 9.0, 0.1, 0.0], 1, 0.45),
        ([9.0, 0.4, 0.2, 0.1, 0.1, 0.1], 2, 0.2),
    ],
    ids=["even", "the middle stage is in neither half", "a stage without a gate is in neither half"],
)
def test_the_early_advantage(planted, single, first_gated, expected):
    found = planted(single, first_gated=first_gated).early_advantage
    # The trials are 0.9, 1 and 1.1 times the mean, and t(0.975, 2) is 4.302653.
    assert (found.value, found.high) == pytest.approx((expected, expected * (1 + 4.302653 * 0.1 / 3**0.5)))


def test_verdicts_follow_the_data_and_say_that_there_is_one_seed(planted):
    early, late = planted([0.6, 0.4, 0, 0]), planted([0, 0, 0.2, 0.2], k=2)
    found = by_statement(claims(early, [early, late], xr.Dataset(), ()))
    assert found["Attention selects the attended talker"].here == "1.000 [0.752, 1.248]"
    assert found["Attending to SP2 recovers SP2"].here == "0.700 [0.576, 0.824]"
    assert found["Early stages dominate"].verdict is Verdict.HOLDS
    assert found["Early stages dominate in every variant"].verdict is Verdict.CONTRADICTED
    assert "holds in 1 of 2" in found["Early stages dominate in every variant"].context
    assert "above the paper's 0.663 in 1," in found["Attention selects in every variant"].context
    assert {claim.marks for claim in found.values()} == {("one training seed",)}


def test_gates_that_work_together_do_not_contradict_the_paper(planted):
    variants = [planted([0, 0, 0, 0.3], joint=joint, k=k) for k, joint in enumerate((1, 0))]
    together, alone = (
        by_statement(claims(v, [v], xr.Dataset(), ()))["Early stages dominate"] for v in variants
    )
    assert (together.verdict, alone.verdict) == (Verdict.INCONCLUSIVE, Verdict.CONTRADICTED)
    assert together.here == alone.here
    assert "left out, it is 0.350" in together.context
    assert "disagree" in together.context


def test_results_without_stages_left_out_get_no_verdict_on_them(planted):
    whole = planted([0.6, 0.4, 0, 0])
    variant = Variant(whole.name, whole.whole.isel(condition=slice(6)))
    claim = by_statement(claims(variant, [variant], xr.Dataset(), ()))["Early stages dominate"]
    assert (claim.verdict, claim.here[:5]) == (Verdict.INCONCLUSIVE, "0.500")


def test_no_claim_holds_on_what_the_network_does_without_attention(planted):
    variant = planted([0, 0, 0, 0])
    variant.whole["correlation"] += np.eye(2) * np.array([0.1, 0.11, 0.12])[:, None, None]
    variant.whole["ami"] += np.array([0.2, 0.22, 0.24])
    variant = Variant(variant.name, variant.whole.isel(trial=[0, 1, 2] * 10))
    assert {claim.verdict for claim in claims(variant, [variant], xr.Dataset(), ())} == {Verdict.INCONCLUSIVE}


def test_verdicts_say_when_the_recipe_was_not_the_papers(results):
    def paper_section():
        return attention.sections(results)[0]

    assert all("not the paper's training recipe" in claim.marks for claim in paper_section().claims)
    assert "schedule one_cycle (the paper has constant)" in paper_section().summary
    results["/"].attrs["sweep"] = (ROOT / "sweeps/full.yaml").read_text()
    assert not any("recipe" in mark for claim in paper_section().claims for mark in claim.marks)


@pytest.mark.parametrize(("accuracy", "flagged"), [(0.6, True), (1, False)])
def test_a_feature_net_at_chance_is_flagged(results, accuracy, flagged):
    results["/attention"]["feature_accuracy"] = accuracy
    section = attention.sections(results)[0]
    assert ("FeatureNet at chance" in section.claims[0].marks) == flagged
    assert ("no better than chance" in section.summary) == flagged


def test_one_weak_reversal_among_many_does_not_contradict():
    good, reversed_ = Estimate(1, 0.5, 1.5, 0.001), Estimate(-1, -1.9, -0.1, 0.02)
    assert judge_all([good] * 18) is Verdict.HOLDS
    assert judge_all([good] * 17 + [reversed_]) is Verdict.INCONCLUSIVE
    assert judge_all([good, reversed_]) is Verdict.CONTRADICTED


def test_a_failed_fit_is_named_and_not_drawn(planted):
    figure = draw_stage_curves([planted([0.5, 0.4, 0.1, 0, 0, 0]), planted([0, 0, 1, 0, 0, 0], k=2)])
    (panel,) = figure.axes
    assert any("n6k2m0: fit failed" in text.get_text() for text in panel.texts)
    assert sum(line.get_linestyle() == ":" for line in panel.lines) == 1


def test_families_and_correlations_are_read_the_right_way_round(results, results_file):
    variant = read_variants(results)[0]
    assert variant.families == {
        "cumulative": {1: "all", 2: "S2-S4", 3: "S3-S4", 4: "S4"},
        "single": {1: "S1", 2: "S2", 3: "S3", 4: "S4"},
    }
    with h5py.File(results_file) as file:
        group = file["attention/n4k0m0"]
        raw = group["correlation"][:, list(group["condition"]).index(b"all")]
    assert variant.r("sp1", "sp2") == pytest.approx(raw[..., 0, 1])
    assert variant.seeds == 2


def test_the_gdmm_is_judged_at_the_default_reading_by_a_paired_test(results, results_file):
    with h5py.File(results_file) as file:
        gamma, mode = list(file["gdmm/gamma"]).index(0.33), list(file["gdmm/mixing_mode"]).index(b"all")
        error = file["gdmm/error"][..., gamma, mode]
    strong, weak = (error[..., 2] - error[..., 0]) / (0.5 - error[..., 0])
    low, high = stats.ttest_rel(weak, strong).confidence_interval()
    section = gdmm.section(results["/gdmm"])
    assert section.claims[2].here == f"{np.mean(weak - strong):.3f} [{low:.3f}, {high:.3f}]"
    assert [claim.verdict for claim in section.claims] == [*[Verdict.CALIBRATED] * 2, Verdict.HOLDS]
    gaps = section.tables[0].rows.set_index(["gamma", "mixing_mode"])
    assert gaps.loc[(0.33, "all"), "gap_low"] == pytest.approx(low)
    assert gaps.loc[(0.33, "candidates"), "verdict"] == Verdict.CONTRADICTED


def test_the_masking_interval_is_that_of_the_words_at_the_start(results):
    data = results["/masking"]
    overlap = data["overlap"].sel(measure="temporal", channels=32, window_ms=20, lc_db=-4)
    expected = stats.pearsonr(overlap, data["heard"].sel(listening="undirected"))
    low, high = expected.confidence_interval()
    claim = masking.section(data).claims[0]
    assert claim.here.startswith(f"{expected.statistic:.2f} [{low:.2f}, {high:.2f}];".replace("-", "−"))
    assert claim.verdict is Verdict.HOLDS
    assert claim.marks == ("simulated listeners", "synthetic voices")


@pytest.mark.parametrize(
    ("p", "undirected", "directed"),
    [
        (0.01, Verdict.HOLDS, Verdict.CONTRADICTED),
        (0.2, Verdict.INCONCLUSIVE, Verdict.INCONCLUSIVE),
        (np.nan, Verdict.NO_DATA, Verdict.NO_DATA),
    ],
)
def test_masking_verdicts_follow_the_corrected_test_alone(results, p, undirected, directed):
    data = results["/masking"]
    data["p_value"][:], data["p_uncorrected"][:], data["minimum_correlation"][:] = p, 0.001, -0.5
    found = masking.section(data).claims
    assert (found[0].verdict, found[2].verdict) == (undirected, directed)


@pytest.mark.parametrize("axis", ["lc_db", "window_ms", "channels"])
def test_each_search_figure_shows_the_line_that_the_search_minimised(results, axis):
    test = results["/masking"].sel(listening="undirected", measure="spectral")
    assert search_line(test, axis).min() == test["search_correlation"].sel(step=axis)
