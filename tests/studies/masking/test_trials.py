"""Tables of single trials, through the command line."""

import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy import signal
from scipy.io import wavfile

from reference import masking as reference
from reference import masks
from support.results import differences
from support.trials import LISTENERS, load, run_trials, span_of

GRID = {"channels": [8], "window_ms": [10, 20], "lc_db": [-10, -4]}
SMALL = {"masking.grid": GRID, "masking.permutations": 200, "masking.bootstrap": 200}
TESTED = ["overlap", "score", "predictor_value", "p_value", "predictor_p", "held_out_difference"]


@pytest.fixture
def folder(trials, tmp_path):
    for path in trials[0].glob("*.wav"):
        shutil.copy(path, tmp_path)
    return tmp_path


@pytest.fixture
def table(trials):
    return trials[1][:20].copy()


def run(folder, table, settings=None, status=0, **saving):
    table.to_csv(folder / "trials.csv", index=False, **saving)
    done = run_trials(folder / "trials.csv", folder / "out", SMALL | (settings or {}), status=status)
    return done.stderr if status else load(folder / "out")


def by_listener(table):
    rows = table.merge(pd.DataFrame({"listener": range(LISTENERS)}), how="cross")
    return rows.assign(heard=(rows.listener < rows.heard).astype(int)).drop(columns="listeners")


def in_two_files(folder, table):
    """Each masker goes on after its target has ended."""
    for name in table.audio:
        target, masker = reference.read_wav(folder / name).T
        wavfile.write(folder / f"t{name}", 16000, target)
        wavfile.write(folder / f"m{name}", 16000, np.tile(masker, 2))
    return table.assign(target="t" + table.audio, masker="m" + table.audio).drop(columns="audio")


def test_overlaps_match_numpy_at_the_levels_that_were_heard(trials, folder):
    ours = run(folder, trials[1], {"masking.noise": "expected"})
    assert list(ours.word) == list(trials[1].trial.astype(str))
    theirs = [
        masks.overlaps(
            reference.read_wav(folder / row.audio).T / 1.0, [span_of(row.start_s, row.end_s)], GRID
        )
        for row in trials[1].itertuples()
    ]
    assert np.mean(np.abs(ours.overlap - np.concatenate(theirs, axis=-1)) > 1e-12) < 0.005
    np.testing.assert_allclose(ours.heard[0], trials[1].heard)


def test_every_form_of_the_table_gives_the_same_results(folder, table):
    expected = run(folder, table)[TESTED]
    ticked = by_listener(table).assign(heard=lambda rows: rows.heard.map({1: "x", 0: ""}))
    in_ms = table.assign(start_s=1000 * table.start_s, end_s=1000 * table.end_s)
    forms = [
        in_two_files(folder, table),
        by_listener(table)[::-1],
        by_listener(table).drop(columns="listener"),
        ticked.rename(columns={"listener": "Participant", "heard": "Correct"}),
        in_ms.rename(columns={"start_s": "Start (ms)", "end_s": "End (ms)"}),
        table.assign(audio=".\\" + table.audio, target=table.word, masker="babble"),
    ]
    for form in forms:
        xr.testing.assert_identical(run(folder, form)[TESTED].drop_attrs(), expected.drop_attrs())
    xr.testing.assert_equal(run(folder, table, sep=";", decimal=",", encoding="utf-16")[TESTED], expected)


def test_another_rate_or_an_offset_changes_little(folder, table):
    expected = run(folder, table).predictor_value
    for name in table.audio:
        sound = signal.resample_poly(reference.read_wav(folder / name) / 2**15, 441, 160)
        wavfile.write(folder / name, 44100, np.add(sound, [0.1, 0]).astype(np.float32))
    found = run(folder, table).predictor_value
    np.testing.assert_allclose(found[0], expected[0], atol=0.3)
    np.testing.assert_allclose(found[1:], expected[1:], atol=0.02)


def test_without_times_the_whole_trial_is_scored(folder, table):
    ours = run(folder, table.drop(columns=["start_s", "end_s"]))
    sounds = [reference.read_wav(folder / name) / 1.0 for name in table.audio]
    np.testing.assert_allclose(ours.word_duration, [len(sound) / 16000 for sound in sounds])
    snr = [-10 * np.diff(np.log10(np.sum(sound**2, axis=0)))[0] for sound in sounds]
    np.testing.assert_allclose(ours.predictor_value.sel(predictor="snr"), snr, atol=1e-4)


def test_trials_with_more_listeners_do_not_seem_better_heard(folder, table):
    expected = run(folder, table)
    factor = 1 + table.trial % 3
    found = run(folder, table.assign(heard=table.heard * factor, listeners=LISTENERS * factor))
    for name in ("correlation", "predictor_correlation", "held_out_difference"):
        np.testing.assert_allclose(found[name], expected[name], atol=1e-9)


def test_any_column_is_a_stratum(folder, table):
    table["Masker level"] = np.resize(["-3", "3", "-3.0", "3"], len(table))
    ours = run(folder, table, {"masking.strata": "[talker, Masker level]"}).squeeze("listening")
    strata = table.groupby(["talker", table["Masker level"].astype(float)]).ngroup().values
    assert (np.equal.outer(strata, strata) == np.equal.outer(ours.stratum.values, ours.stratum.values)).all()
    x, y = (reference.standardise(values, strata) for values in (ours.overlap, table.heard))
    np.testing.assert_allclose(ours.partial_correlation, x @ y, atol=1e-12)


def test_listeners_who_hear_different_trials_under_two_conditions_are_compared(trials, folder):
    rows = by_listener(trials[1]).query("(trial + listener) % 4 == 0")
    both = pd.concat(
        [rows.assign(listening="quiet"), rows.assign(listening="reversed", heard=1 - rows.heard)]
    )
    ours = run(folder, both, {"masking.exclude_listeners": 0}).sel(channels=8, window_ms=20, lc_db=-4)
    assert list(ours.listener) == list(map(str, range(1, LISTENERS)))
    np.testing.assert_allclose(ours.difference[0], 2 * ours.partial_correlation[0])
    assert (ours.difference_high - ours.difference_low > 0.4).all()


def test_any_number_of_ranks_gives_the_same_bits(trials, trial_results, tmp_path):
    run_trials(trials[0] / "trials.csv", tmp_path, ranks=3)
    assert differences(trial_results / "results.h5", tmp_path / "results.h5") == []
    assert (
        len(set(xr.load_dataset(tmp_path / "results.h5", group="run", engine="h5netcdf")["rank"].values)) > 1
    )


def test_ranks_that_share_the_decoding_refuse_a_bad_sound_by_its_line(trials, folder):
    trials[1].replace({"audio": {"70.wav": "one.wav"}}).to_csv(folder / "trials.csv", index=False)
    message = run_trials(folder / "trials.csv", folder / "out", ranks=3, status=2).stderr
    assert "trials.csv:71: trial 70" in message
    assert "is mono" in message


def test_a_changed_recording_is_measured_again(folder, table):
    before = run(folder, table).predictor_value.sel(predictor="snr")
    wavfile.write(folder / "3.wav", 16000, reference.read_wav(folder / "3.wav") * np.int16([2, 1]))
    change = run(folder, table).predictor_value.sel(predictor="snr") - before
    np.testing.assert_allclose(change, 20 * np.log10(2) * (table.trial == 3), atol=1e-4)


def test_a_trial_in_quiet_has_no_snr(folder, table):
    wavfile.write(folder / "3.wav", 16000, reference.read_wav(folder / "3.wav") * np.int16([1, 0]))
    ours = run(folder, table)
    np.testing.assert_allclose(ours.predictor_value.sel(word="3"), [np.nan, 1, 1, 1], atol=1e-4)
    assert list(ours.predictor_words[0]) == [19, 20, 20, 20]
    assert (ours.held_out_words == 19).all()


@pytest.mark.parametrize(
    ("cells", "part"),
    [
        ({"audio": "gone.wav"}, "gone.wav"),
        ({"audio": ""}, "audio is empty"),
        ({"audio": "one.wav"}, "is mono"),
        ({"audio": "trials.csv"}, "is not audio"),
        ({"heard": 13}, "more than its 12 listeners"),
        ({"heard": 0.25}, "whole number"),
        ({"heard": -1}, "whole number"),
        ({"heard": "NA"}, "plain number"),
        ({"listeners": 0, "heard": 0}, "whole number"),
        ({"start_s": 300, "end_s": 800}, "give seconds"),
        ({"start_s": 0.6, "end_s": 0.5}, "end after"),
        ({"end_s": ""}, "end_s is empty"),
        ({"trial": 1}, "other files than on line 2"),
        ({"talker": ""}, "talker is empty"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(folder, table, cells, part):
    table = table.astype(object)
    table.loc[2, list(cells)] = list(cells.values())
    message = run(folder, table, {"masking.strata": "talker"}, status=2)
    assert "trials.csv:4: " in message
    assert part in message


@pytest.mark.parametrize(
    ("change", "part"),
    [
        (lambda sound: sound[:, [0, 0]], "the same sound"),
        (lambda sound: sound[:, [0, 1, 1]], "3 channels"),
        (lambda sound: sound * np.int16([0, 1]), "silent left channel"),
        (lambda sound: sound * (np.arange(len(sound)) < 4000)[:, None], "silent target"),
        (lambda sound: sound[5000:5400], "lasts 0.025 s"),
    ],
)
def test_a_bad_sound_is_refused_by_its_line(folder, table, change, part):
    wavfile.write(folder / "3.wav", 16000, np.ascontiguousarray(change(reference.read_wav(folder / "3.wav"))))
    message = run(folder, table, status=2)
    assert "trials.csv:4: " in message
    assert part in message


@pytest.mark.parametrize(
    ("change", "settings", "part"),
    [
        (lambda table: table.drop(columns="audio"), {}, "no column named audio"),
        (lambda table: table.drop(columns="end_s"), {}, "but no end_s"),
        (lambda table: table.drop(columns="listeners"), {}, "add the column listeners"),
        (lambda table: table.assign(target="1.wav", masker="2.wav"), {}, "also under target"),
        (lambda table: pd.concat([table, table[:1]]), {}, ":22: trial 1 is answered twice"),
        (lambda table: by_listener(table).assign(listener="p"), {}, "twice by listener p"),
        (lambda table: table.assign(heard=3), {}, "every word has"),
        (lambda table: table[:3], {}, "has 3 trials"),
        (lambda table: table[:0], {}, "has no trials"),
        (by_listener, {"masking.strata": "listener"}, ":3: trial 1 has another listener"),
        (lambda table: table, {"masking.strata": "talkr"}, "did you mean 'talker'"),
        (lambda table: table, {"masking.strata": "audio"}, "alone in its stratum"),
        (lambda table: table, {"masking.power": "{}"}, "is for stories"),
    ],
)
def test_a_bad_table_is_refused(folder, table, change, settings, part):
    assert part in run(folder, change(table), settings, status=2)
