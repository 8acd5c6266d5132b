"""The rivals of overlap against NumPy and pystoi, their tests, and the comparison on held-out words."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from reference import masks
from reference.masking import read_wav, standardise
from support import programs
from support.trials import intelligibility, load, predictors, read_flac, run_trials, span_of

STOI_TOLERANCE = 0.005


def assert_predictors_agree(ours, theirs):
    """Both are (predictor, word). A unit on the very edge of a glimpse may fall on either side."""
    for own, other, tolerance in zip(ours, theirs, (1e-3, 2e-3, STOI_TOLERANCE, STOI_TOLERANCE), strict=True):
        np.testing.assert_allclose(own, other, rtol=0, atol=tolerance)


def test_trials_match_numpy_and_pystoi(trials, trial_results):
    folder, table = trials
    theirs = [
        predictors(read_wav(folder / row.audio).T / 1.0, span_of(row.start_s, row.end_s))
        for row in table.itertuples()
    ]
    ours = load(trial_results).predictor_value
    assert ours.dims == ("predictor", "word")
    assert list(ours.predictor) == ["snr", "glimpses", "stoi", "estoi"]
    assert_predictors_agree(ours, np.transpose(theirs))


def test_words_of_real_stories_match_numpy_and_pystoi(test_data, tmp_path):
    paths = [test_data / "narratives" / f"libri26_male_{name}.flac" for name in "AB"]
    stories = [{"audio": str(path), "words": str(path.with_suffix(".TextGrid"))} for path in paths]
    responses = {"simulate": {"words": 5, "max_occurrences": 1}}
    sweep = {"stimuli": {"pair": stories}, "responses": responses, "grid": {"channels": 8}, "bootstrap": 100}
    (tmp_path / "sweep.yaml").write_text(json.dumps({"masking": sweep}))
    programs.run(tmp_path / "sweep.yaml", tmp_path / "out")
    ours = load(tmp_path / "out")
    pair = masks.equalise(*(read_flac(path, tmp_path) for path in paths))
    theirs = []
    for story, start_s, seconds in zip(
        ours.word_story.values, ours.word_position.values, ours.word_duration.values, strict=True
    ):
        span = np.array(span_of(start_s, start_s + seconds))
        first = max(span[0] // 160 - 30, 0) * 160
        theirs.append(predictors(pair[[story - 1, 2 - story], first:], span - first))
    assert_predictors_agree(ours.predictor_value, np.transpose(theirs))


def test_real_listeners_give_the_known_values(test_data, confusions, tmp_path):
    table = pd.read_csv(test_data / "listeners/confusions.csv")
    ours = load(confusions).sel(word=table.trial.astype(str).values).squeeze("listening")
    np.testing.assert_allclose(ours.predictor_value.sel(predictor="snr"), table.snr_db, atol=0.01)
    known = ours.sel(predictor=["snr", "stoi", "estoi"])
    assert list(known.predictor_words) == [450, 444, 444]
    np.testing.assert_allclose(known.predictor_correlation, [0.258, 0.206, 0.190], atol=0.001)
    too_short = known.predictor_value[1].isnull().values
    for row in table[too_short | (table.index % 5 == 0)].itertuples():
        pair, span = read_flac(test_data / "listeners" / row.audio, tmp_path), span_of(row.start_s, row.end_s)
        theirs = [intelligibility(pair, span, extended) for extended in (False, True)]
        np.testing.assert_allclose(known.predictor_value[1:, row.Index], theirs, rtol=0, atol=STOI_TOLERANCE)


def test_each_predictor_has_the_r_interval_and_p_that_scipy_gives(trials, tmp_path):
    folder, table = trials
    # Unrelated answers give p values that are worth comparing.
    table = table.assign(audio=[folder / name for name in table.audio], heard=np.roll(table.heard, 1))
    table.to_csv(tmp_path / "trials.csv", index=False)
    for strata in ([], ["talker"]):
        run_trials(tmp_path / "trials.csv", tmp_path, {"masking.grid.channels": 8, "masking.strata": strata})
        ours = load(tmp_path).squeeze("listening")
        for _, test in ours.groupby("predictor"):
            values, test = test.predictor_value.values[0], test.squeeze("predictor")
            plain = stats.pearsonr(values, table.heard)
            assert test.predictor_correlation == pytest.approx(plain.statistic)
            r = standardise(values, ours.stratum.values) @ standardise(table.heard, ours.stratum.values)
            assert test.predictor_partial_correlation == pytest.approx(r)
            if not strata:
                assert (test.predictor_low, test.predictor_high) == pytest.approx(plain.confidence_interval())
                assert test.predictor_p == pytest.approx(plain.pvalue, abs=0.025)


def test_the_predictor_that_listeners_depend_on_wins_on_held_out_words(trials, trial_results, tmp_path):
    folder, table = trials
    ours = load(trial_results).squeeze("listening")
    assert (ours.held_out_choice.sel(predictor="snr") > 0.9).all()
    assert (ours.held_out_difference < 0).all()
    assert ours.held_out_high.sel(measure="spectral") < 0

    overlap = stats.zscore(ours.overlap.sel(measure="spectral", channels=16, window_ms=40, lc_db=-6).values)
    heard = np.random.default_rng(1).binomial(table.listeners, 1 / (1 + np.exp(2 * overlap)))
    table.assign(audio=[folder / name for name in table.audio], heard=heard).to_csv(tmp_path / "trials.csv")
    run_trials(tmp_path / "trials.csv", tmp_path)
    planted = load(tmp_path).sel(measure="spectral").squeeze("listening")
    assert planted.held_out_low > 0
    assert planted.held_out_negative == pytest.approx(1)
    assert planted.p_value < 0.001


def rates(results, *scenario):
    output = programs.tool("held_out_tool", results / "results.h5", *scenario)
    print(output)
    rows = csv.DictReader(output.splitlines())
    return [{name: float(value) for name, value in row.items() if name != "measure"} for row in rows]


@pytest.mark.parametrize(
    ("words", "strata", "overlap_slope", "snr_slope"), [(24, 2, 0, 0), (24, 8, 0, 0), (24, 2, -0.7, 0.6)]
)
def test_the_comparison_keeps_its_level(confusions, words, strata, overlap_slope, snr_slope):
    """Nothing matters; or overlap and the SNR matter equally, which is the hardest case."""
    for measure in rates(confusions, 1000, words, strata, overlap_slope, snr_slope):
        assert measure["difference"] < 0.04
        assert max(measure["above_zero"], measure["above_mean"], measure["below_mean"]) <= 0.035


def test_the_comparison_finds_a_planted_difference(trial_results):
    assert rates(trial_results, 100, 200, 1, -1, 0)[0]["above_zero"] >= 0.8
    assert rates(trial_results, 100, 200, 1, 0, 1)[0]["below_zero"] >= 0.8
