"""The report of a sweep on a corpus, against planted answers."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import wavfile

from cocktail_analysis import estimates
from cocktail_analysis.report import build_sections
from cocktail_analysis.results import read_results
from cocktail_analysis.section import Verdict
from support import programs
from support.planted_corpus import NETWORK, planted_corpus
from support.voices import write_talker


def by_name(findings):
    return {finding.name: finding for finding in findings}


def test_the_page_leads_with_the_unseen_talkers_and_names_no_pair(corpus_report):
    page = (corpus_report / "index.html").read_text()
    assert re.findall(r'<section id="(\w+)"', page)[:4] == ["claims", "voices", "scenes", "attention"]
    claims = pd.read_csv(corpus_report / "tables/claims.csv", index_col="study")
    ami, wrong, _, likeness = claims.loc["voices"].itertuples()
    assert ami.context.startswith("Perfect recovery scores 1.771. Same sex: 0.750 ")
    assert (wrong.here[:4], wrong.verdict) == ("5.4%", Verdict.HOLDS)
    assert (likeness.here[:5], likeness.verdict) == ("0.900", Verdict.CONTRADICTED)
    assert not claims["statement"].str.contains("SP1").any()
    assert claims.loc["attention", "caveats"].str.contains("not the paper's pair").all()


def test_scores_by_sex_and_by_talker(corpus_report):
    columns = ["trials", "ami", "perfect_ami", "wrong_talker", "si_sdr_improvement_db"]
    groups = pd.read_csv(corpus_report / "tables/attention_voices.csv", index_col="talkers")[columns]
    assert list(groups.loc["all"]) == pytest.approx([28, 25 / 28, 49.6 / 28, 3 / 56, 4 - 8 * 3 / 56])
    assert list(groups.loc["same sex"]) == pytest.approx([12, 9 / 12, 1.6, 3 / 24, 3])
    assert list(groups.loc["different sex"]) == pytest.approx([16, 1, 1.9, 0, 4])
    talkers = pd.read_csv(corpus_report / "tables/attention_talkers.csv", index_col="talker")[columns]
    assert list(talkers.loc["f0"]) == pytest.approx([7, 4 / 7, 12.4 / 7, 3 / 7, 4 / 7])
    assert list(talkers.loc["f1"]) == pytest.approx([7, 6 / 7, 12.4 / 7, 0, 4])


def test_the_page_plays_the_mixture_the_voices_and_their_cues(corpus_report):
    page = (corpus_report / "index.html").read_text()
    pitches_hz = {
        label: 10 * np.abs(np.fft.rfft(wavfile.read(io.BytesIO(base64.b64decode(sound)))[1])).argmax()
        for label, sound in re.findall('aria-label="(.*?)" src="data:audio/wav;base64,(.*?)"', page)
    }
    assert pitches_hz == {
        "Mixture": 100,
        "Attending to talker f0": 200,
        "Attending to talker f1": 300,
        "The cue for talker f0": 400,
        "The cue for talker f1": 500,
    }


def test_meeting_the_same_talkers_again_does_not_narrow_the_interval():
    results = planted_corpus()
    again = {
        path: g.isel(trial=list(range(28)) * 9) if "trial" in g.dims else g for path, g in results.items()
    }
    once, often = (build_sections(x)[0].tables[0].rows.iloc[0] for x in (results, again))
    assert often["ami_low"] == pytest.approx(once["ami_low"], abs=0.03)


def test_an_unfinished_sweep_without_sex_labels_is_drawn():
    results = planted_corpus()
    results["/attention"] = results["/attention"][["trial_talker", "trial_offset"]]
    results[NETWORK] = results[NETWORK].drop_vars(["si_sdr_improvement", "mixture_likeness"])
    voices = build_sections(results)[0]
    assert [claim.verdict for claim in voices.claims] == [Verdict.HOLDS] * 2 + [Verdict.NO_DATA] * 2
    assert list(voices.tables[0].rows["talkers"]) == ["all"]
    assert [len(plot.draw().axes) for plot in voices.plots] == [3, 3]


@pytest.mark.parametrize("overlap", ["excluded", "unchecked"])
def test_a_saved_network_is_not_said_to_be_new_to_the_talkers(overlap):
    results = planted_corpus()
    results["/attention"].attrs = {}
    results[NETWORK].attrs["training_overlap"] = overlap
    sections = build_sections(results)
    assert sections[0].title == "Test talkers"
    assert ("could not be checked" in sections[0].summary) == (overlap == "unchecked")
    marked = {"test clips may have been trained on" in claim.marks for s in sections for claim in s.claims}
    assert marked == {overlap == "unchecked"}


def test_saved_networks_with_unequal_numbers_of_seeds_are_compared_on_those_that_they_share():
    results = {path: group for path, group in planted_corpus().items() if not path.endswith("scenes")}
    results["/attention"].attrs["axes"] = "precision=attention.training.precision"
    network = results[NETWORK].assign_coords(precision=["fp32"])
    for path, amis in {NETWORK: [1, 2, 9], f"{NETWORK}-noskips": [0.5, 1.5]}.items():
        seeds = network.isel(repeat=[0] * len(amis)).assign_coords(repeat=range(len(amis)))
        results[path] = seeds.assign(ami=0 * seeds["ami"] + np.reshape(amis, (-1, 1, 1)))
    rows = by_name(build_sections(results)[-1].tables)["attention_controls"].rows
    assert list(rows["seeds"]) == [3, 2]
    assert rows["ami_change"].iloc[1] == pytest.approx(-0.5)


def test_a_saved_network_on_a_pair_is_not_judged_by_the_sweeps_recipe(results):
    results[NETWORK] = results.pop("/attention/n4k1m0").assign_attrs(training_overlap="unchecked")
    del results["/attention/n4k0m0"], results["/attention"]["training_clips"]
    summary = build_sections(results)[0].summary
    assert "could not be checked" in summary
    assert "recipe" not in summary


def test_the_untrained_network_is_the_control_of_selectivity():
    controls = build_sections(planted_corpus())[-1]
    assert (controls.claims[-1].here[:5], controls.claims[-1].verdict) == ("0.400", Verdict.HOLDS)
    row = controls.tables[0].rows.iloc[0]
    assert list(row[["r_target", "untrained_r_target", "untrained_r_masker"]]) == pytest.approx(
        [0.7, 0.5, 0.4]
    )
    lines = controls.plots[0].draw().axes[0].containers
    drawn = {line.get_label(): line[0].get_ydata()[0] for line in lines}
    assert drawn["Masker, untrained"] == pytest.approx(0.4)


def test_every_interval_of_a_real_sweep_allows_for_its_talkers(tmp_path, monkeypatch):
    (tmp_path / "talkers").mkdir()
    for pitch_hz in range(100, 260, 20):
        write_talker(tmp_path / f"talkers/{pitch_hz}", pitch_hz, seconds=5)
    sweep, settings = (
        Path(__file__).with_name("corpus.yaml"),
        {"attention.corpus.train": tmp_path / "talkers"},
    )
    programs.run(sweep, tmp_path / "out", settings=settings, options=["--threads", 1])
    results = read_results(tmp_path / "out/results.h5")

    # The sweep has one seed, so each standard error is over trials.
    allowed, squared_error = set(), estimates._squared_error

    def watch(sample, talkers):
        allowed.add(talkers is not None)
        return squared_error(sample, talkers)

    monkeypatch.setattr(estimates, "_squared_error", watch)
    sections = build_sections(results)
    drawn = {plot.name for section in sections for plot in section.plots if plot.draw().axes}
    assert allowed == {True}
    assert {f"attention_{name}" for name in ("voices", "settings", "shapley", "ratios", "scenes")} <= drawn
    assert [section.name for section in sections[:2]] == ["voices", "attention_settings"]

    tables = by_name(table for section in sections for table in section.tables)
    change = tables["attention_controls"].rows.set_index("variant")["ami_change"]
    ami = tables["attention_voices"].rows.set_index("variant")["ami"]
    assert change["n2k0m0-activity-S1"] == pytest.approx(ami["n2k0m0-activity-S1"] - ami["n2k0m0-activity"])
