"""The report on single trials, the table for mixed models, and Figures 4 and 5."""

import numpy as np
import pandas as pd
import pytest

from cocktail_analysis import masking
from cocktail_analysis.masking.word_figures import draw_words
from cocktail_analysis.report import build_sections, write_report
from cocktail_analysis.results import read_results
from cocktail_analysis.section import Verdict
from support import programs
from support.masking import commonest_words, speak_stories, write_study
from support.trials import load, run_trials

SMALL = {"masking.grid": "{lc_db: -4, window_ms: 20, channels: 8}", "masking.bootstrap": 100}


def answers_of(out):
    section = build_sections(read_results(out / "results.h5"))[-1]
    return next(table.rows for table in section.tables if table.name == "masking_answers")


@pytest.fixture(scope="module")
def stories(tmp_path_factory):
    """A finished study's folder, and its answers with further columns."""
    folder = tmp_path_factory.mktemp("stories")
    listed = commonest_words(*([row[0] for row in times] for times in speak_stories(folder)), count=10)
    sweep = write_study(folder, [*listed, "anchor", "pepper"])
    given = pd.read_csv(folder / "answers.csv").sample(frac=1, random_state=1)
    given["attended"] = np.where(given.listening == "directed", 1 + (given.listener < "p3"), np.nan)
    given = given.assign(protocol="each", position=range(len(given)), ratio=-4.5, code="007", story="mine")
    given.to_csv(folder / "answers.csv", index=False, sep=";", decimal=",")
    programs.run(sweep, folder / "out", settings=SMALL)
    return folder, given


def test_the_table_for_mixed_models_has_every_answer_and_every_column(stories):
    folder, given = stories
    keys = ["listener", "listening", "presentation", "word"]
    rows = answers_of(folder / "out")
    assert set(rows.query("foil == 1").word) == {"anchor", "pepper"}
    assert (rows.temporal_overlap.isna() == (rows.foil == 1)).all()
    ours = load(folder / "out").predictor_value.sel(predictor="snr").to_series()
    np.testing.assert_array_equal(rows.snr, ours.reindex(rows.word))
    rows = rows.drop(columns="story").rename(columns={"story_given": "story"})
    found, expected = (table.sort_values(keys, ignore_index=True)[given.columns] for table in (rows, given))
    pd.testing.assert_frame_equal(found.astype({"attended": float}), expected, check_dtype=False)


def test_each_point_of_a_sweep_has_its_own_answers(stories, tmp_path):
    simulated = {"masking.responses": "{simulate: {listeners: [2, 3], words: [4, 5], foils: 1}}"}
    programs.run(stories[0] / "sweep.yaml", tmp_path, settings=SMALL | simulated)
    rows = answers_of(tmp_path)
    assert len(rows) == 2 * 2 * 3 * 9
    ticks = load(tmp_path).ticks.isel(listeners=0, words=0).sum(["listening", "listener"], min_count=1)
    assert (
        rows.query("foil == 0").groupby("word").heard.sum().to_dict() == ticks.to_series().dropna().to_dict()
    )


def test_figure_4_names_the_words_and_fits_the_outcome(stories):
    data = load(stories[0] / "out")
    test = data.sel(listening="undirected", measure="temporal").squeeze(["channels", "window_ms", "lc_db"])
    panel = draw_words(data, "undirected").axes[0]
    assert "heard" in panel.get_ylabel()
    named = {text.get_text(): tuple(text.xy) for text in panel.texts if hasattr(text, "xy")}
    places = zip(100 * test.overlap.values, test.score.values, strict=True)
    assert named == dict(zip(data.word.values, places, strict=True))
    line = panel.lines[2].get_data()
    np.testing.assert_allclose(np.polyfit(*line, 1), np.polyfit(100 * test.overlap, test.score, 1))


def test_counted_trials_are_reported(trials, trial_results, tmp_path):
    page = write_report(read_results(trial_results / "results.h5"), tmp_path).read_text()
    assert "80 trials with 960 answers." in page
    assert "pooled" not in page
    assert (tmp_path / "figures/masking_predictors.png").exists()
    rows = pd.read_csv(tmp_path / "tables/masking_answers.csv").rename(columns={"presentations": "listeners"})
    pd.testing.assert_frame_equal(rows[trials[1].columns], trials[1])
    claims = masking.section(load(trial_results)).claims
    assert claims[3].statement.startswith("Spectral overlap predicts")
    assert claims[3].verdict is Verdict.CONTRADICTED
    assert "That was SNR" in claims[3].context


@pytest.mark.parametrize("dropped", [[], ["listener"]])
def test_few_trials_with_a_row_for_each_listener_are_reported(trials, tmp_path, dropped):
    folder, table = trials
    rows = table[:6].merge(pd.DataFrame({"listener": range(12)}), how="cross")
    rows = rows.assign(heard=1 * (rows.listener < rows.heard), audio=[folder / name for name in rows.audio])
    rows.drop(columns=["listeners", "word", *dropped]).to_csv(tmp_path / "trials.csv", index=False)
    run_trials(tmp_path / "trials.csv", tmp_path, SMALL | {"masking.low_hz": [80, 100]})
    page = write_report(read_results(tmp_path / "results.h5"), tmp_path / "report").read_text()
    assert "too few words" in page
    found = answers_of(tmp_path)
    assert len(found) == 72
    assert list(found.groupby("trial").heard.sum()) == list(table.heard[:6])
