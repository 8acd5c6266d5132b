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
from cocktail_analysis.masking.measures import search_line, start_partial_correlation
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
    assert section.claims[2].here.startswith(f"relative {np.mean(weak - strong):.3f} [{low:.3f}, {high:.3f}]")
    assert [claim.verdict for claim in section.claims[:2]] == [Verdict.CALIBRATED] * 2
    gaps = section.tables[0].rows.set_index(["gamma", "mixing_mode"])
    assert gaps.loc[(0.33, "all"), "gap_low"] == pytest.approx(low)
    assert gaps.loc[(0.33, "candidates"), "verdict"] == Verdict.CONTRADICTED


@pytest.mark.parametrize(
    ("weak_rise", "verdict"),
    [(0.04, Verdict.RELATIVE_ONLY), (0.06, Verdict.HOLDS), (0.01, Verdict.CONTRADICTED)],
)
def test_the_gdmm_claim_holds_only_if_the_error_itself_rises_more(results, weak_rise, verdict):
    data = results["/gdmm"]
    for strength, baseline, rise in (
        ("strong", 0.08, 0.04),
        ("weak", 0.23, weak_rise + np.tile([-1e-3, 1e-3], 5)),
    ):
        rises = xr.DataArray(rise * np.ones(10), {"repeat": data["repeat"]})
        for name, values in (
            ("baseline_error", baseline),
            ("error", baseline + rises),
            ("relative_error", rises / (0.5 - baseline)),
        ):
            data[name].loc[{"attention": strength}] = values
    section = gdmm.section(data)
    assert section.claims[2].verdict is verdict
    assert f"; absolute {weak_rise - 0.04:.3f} [".replace("-", "−") in section.claims[2].here
    assert set(section.tables[0].rows["verdict"]) == {verdict}


@pytest.fixture
def people(results):
    """The masking study, as if its answers had come from people."""
    return results["/masking"].assign_attrs(simulated_listeners=0)


def test_simulated_listeners_decide_no_claim(results):
    found = masking.section(results["/masking"]).claims
    assert [claim.verdict for claim in found] == [Verdict.SIMULATED] * 10
    assert found[0].marks == ("simulated listeners", "synthetic voices")


def test_a_masking_claim_shows_the_r_that_its_p_tests(people):
    test = people.sel(listening="undirected", measure="temporal")
    lowest = test["partial_correlation"].min().item()
    p = (1 + (test["null_minimum"] <= lowest).sum().item()) / 501
    claim = masking.section(people).claims[0]
    assert claim.here == f"lowest r {lowest:.2f}; corrected p = {p:.3f}".replace("-", "−")
    assert claim.verdict is Verdict.HOLDS


def test_the_interval_at_the_start_is_that_of_a_partial_correlation(people):
    test = people.sel(listening="undirected", measure="temporal")
    words = test[["overlap", "heard", "word_story", "word_occurrences"]].sel(
        channels=32, window_ms=20, lc_db=-4
    )
    strata = words.to_dataframe().groupby(["word_story", "word_occurrences"])[["overlap", "heard"]]
    r = strata.transform(lambda values: values - values.mean()).corr().iloc[0, 1]
    expected = np.tanh(stats.norm.interval(0.95, np.arctanh(r), (24 - 3 - (strata.ngroups - 1)) ** -0.5))
    found = start_partial_correlation(test)
    assert (found.value, found.low, found.high) == pytest.approx((r, *expected))


@pytest.mark.parametrize(
    ("p", "highest", "undirected", "directed"),
    [
        (0.01, 0.1, Verdict.HOLDS, Verdict.CONTRADICTED),
        (0.2, 0.1, Verdict.INCONCLUSIVE, Verdict.INCONCLUSIVE),
        (0.2, 0.9, Verdict.CONTRADICTED, Verdict.INCONCLUSIVE),
        (np.nan, 0.1, Verdict.NO_DATA, Verdict.NO_DATA),
    ],
)
def test_masking_verdicts_follow_the_corrected_test_alone(people, p, highest, undirected, directed):
    planted = {"p_value": p, "p_two_sided": 0.01, "p_uncorrected": 0.001, "correlation": 0.9}
    for name, value in (planted | {"minimum_correlation": -0.5, "partial_correlation": highest}).items():
        people[name][:] = value
    found = masking.section(people).claims
    assert (found[0].verdict, found[2].verdict) == (undirected, directed)


def test_a_search_that_ends_at_the_edge_of_the_grid_says_so(people):
    data = people.sel(window_ms=[20], channels=[32])
    data["search_lc_db"][:], data["minimum_lc_db"][:] = -10, -4
    data["search_lc_db"][0, 1] = 2
    first, second, *_ = masking.section(data).claims
    assert first.context.endswith("The search ends at the grid's edge in local criterion.")
    assert "edge" not in second.context


def listener_rows(data):
    (table,) = (table for table in masking.section(data).tables if table.name == "masking_listeners")
    assert {"hits", "false_alarms", "d_prime", "note"} <= set(table.shown)
    return table.rows


def test_each_listener_has_a_d_prime_and_those_at_chance_are_marked(people):
    # Each listener has 72 words and 72 foils.
    for listener, (hits, false_alarms) in enumerate([(48, 6), (24, 20), (72, 72), (24, 0)]):
        people["ticks"][0, listener] = hits / 24
        people["hit_rate"][0, listener], people["false_alarm_rate"][0, listener] = (
            hits / 72,
            false_alarms / 72,
        )
    rows = listener_rows(people)[:4]
    z = stats.norm.ppf
    assert list(rows["false_alarms"]) == [6, 20, 72, 0]
    assert list(rows["d_prime"]) == pytest.approx(
        [z(48 / 72) - z(6 / 72), z(24 / 72) - z(20 / 72), 0, z(24 / 72) - z(0.5 / 72)]
    )
    assert list(rows["note"]) == ["", "at chance", "at chance", ""]
    assert rows["p_guessing"][1] == pytest.approx(stats.fisher_exact([[24, 48], [20, 52]], "greater").pvalue)


def test_a_listener_who_prefers_the_foils_is_below_chance(people):
    for listener, false_alarms in enumerate([60, 28]):
        people["ticks"][0, listener], people["hit_rate"][0, listener] = 1, 24 / 72
        people["false_alarm_rate"][0, listener] = false_alarms / 72
    assert list(listener_rows(people)["note"][:2]) == ["below chance", "at chance"]


def test_without_foils_nobody_is_said_to_be_at_chance(people):
    people["foil_presentations"][:], people["false_alarm_rate"][:] = 0, np.nan
    rows = listener_rows(people)
    assert rows["d_prime"].isna().all()
    assert set(rows["note"]) == {""}


def test_results_without_strata_or_counts_of_foils_are_reported_and_marked(people):
    older = people.drop_vars(["stratum", "attended_stratum", "foil_presentations"])
    assert listener_rows(older).equals(listener_rows(people))
    for data in (older, people.assign(stratum=people["stratum"] * 0 + 1)):
        assert "stories may be pooled" in masking.section(data).claims[0].marks


@pytest.mark.parametrize("axis", ["lc_db", "window_ms", "channels"])
def test_each_search_figure_shows_the_line_that_the_search_minimised(results, axis):
    test = results["/masking"].sel(listening="undirected", measure="spectral")
    assert search_line(test, axis).min() == test["search_correlation"].sel(step=axis)
