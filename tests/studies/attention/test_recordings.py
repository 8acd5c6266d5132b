"""Faulty recordings give the trials that clean ones give."""

import numpy as np
import pytest
import torch
from scipy.io import wavfile

from support.attention import SWEEP, open_results
from support.programs import run
from support.voices import RATE_HZ, buzz

MAN, WOMAN = buzz(110, 48, 1), buzz(230, 48, 1)
UNTRAINED = {"attention.training": "{feature_steps: 0, clean_steps: 0, mixture_steps: 0}"}


def hiss(seconds, level=1e-3):
    return np.random.default_rng(0).normal(0, level, seconds * RATE_HZ)


def study_of(folder, settings, sp1, sp2=(WOMAN,), status=0):
    """Runs talkers with these recordings, and returns /attention and the log."""
    for talker, sounds in (("sp1", sp1), ("sp2", sp2)):
        (folder / talker).mkdir()
        for number, sound in enumerate(sounds):
            wavfile.write(folder / talker / f"{number}.wav", RATE_HZ, sound.astype(np.float32))
        settings = settings | {f"attention.talkers.{talker}": folder / talker}
    done = run(SWEEP, folder / "out", settings=settings, status=status)
    return open_results(folder / "out")["attention"] if status == 0 else None, done.stderr + done.stdout


@pytest.fixture(scope="module")
def clean(tiny, tmp_path_factory):
    return study_of(tmp_path_factory.mktemp("clean"), tiny | UNTRAINED, [MAN])[0]


def with_clicks(sound):
    clicking = sound / 20
    clicking[RATE_HZ :: 3 * RATE_HZ] = -0.95
    return clicking


@pytest.mark.parametrize(
    ("sounds", "said"),
    [
        ([np.r_[MAN, hiss(100)]], "sp1: 25 of 37 clips of 4 s hold no speech"),
        ([MAN, hiss(20, 0.2)], "sp1: 5 of 17 clips"),
        ([np.c_[MAN, -MAN] + hiss(96, 1e-4).reshape(-1, 2)], ""),
        ([MAN / 5 - 0.2], ""),
        ([with_clicks(MAN)], ""),
        ([*np.split(MAN, 3), MAN], "3.wav: repeats"),
        ([MAN, 0.5 * MAN[RATE_HZ + 77 : -RATE_HZ], MAN[9999 : 9999 + 2 * RATE_HZ]], "2.wav: repeats"),
    ],
    ids=[
        "left running",
        "a file of noise",
        "polarity",
        "offset",
        "clicks",
        "the joined book",
        "trimmed takes",
    ],
)
def test_a_fault_leaves_the_clean_trials(sounds, said, clean, tiny, tmp_path):
    study, log = study_of(tmp_path, tiny | UNTRAINED, sounds)
    assert said in log
    assert study.training_clips.values.tolist() == [8, 8]
    np.testing.assert_allclose(study.trial_level_ratio, clean.trial_level_ratio, atol=0.1)
    np.testing.assert_allclose(study.mixture_correlation, clean.mixture_correlation, atol=0.01)


def test_a_quiet_chapter_is_kept(tiny, tmp_path):
    study, _ = study_of(tmp_path, tiny | UNTRAINED, [np.r_[MAN, buzz(110, 24, 2) * 10 ** (-25 / 20)]])
    assert (study.training_clips.values[0], study.dropped_clips.values[0]) == (14, 0)


def test_an_announcement_that_both_talkers_have_is_dropped(tiny, tmp_path):
    announcement = buzz(170, 8)
    man, woman = ([np.r_[announcement, part] for part in np.split(talker, 3)] for talker in (MAN, WOMAN))
    study, log = study_of(tmp_path, tiny | UNTRAINED, man, [announcement, *woman])
    np.testing.assert_allclose(study.repeated_sound, [24, 32], atol=1)
    assert (study.trial_offset > 7.5).all()
    assert "sp2/0.wav: repeats sp1's" in log


@pytest.mark.parametrize(
    "second", [[MAN[RATE_HZ + 50 :] / 2], np.split(MAN, 24), [WOMAN, buzz(230, 40, 2), MAN[: 40 * RATE_HZ]]]
)
def test_the_same_audio_is_refused_as_both_talkers(second, tiny, tmp_path):
    _, log = study_of(tmp_path, tiny, [MAN], second, status=2)
    assert "holds the same audio as sp1's" in log


def test_one_voice_as_both_talkers_is_flagged_and_its_embeddings_stay_apart(tiny, tmp_path):
    settings = tiny | {"attention.test_clips": 12}
    _, log = study_of(tmp_path, settings, [buzz(110, 80, 1)], [buzz(110, 80, 2)])
    assert "no better than chance" in log
    first, second = torch.load(tmp_path / "out/weights/n3k0m0.pt", weights_only=True)["embeddings"]
    assert abs(first @ second / 256) < 1e-4
    np.testing.assert_allclose([first @ first, second @ second], 256, rtol=1e-4)


def test_at_0_db_both_targets_meet_one_mixture(tiny, tmp_path):
    settings = tiny | {"attention.training.mixture_steps": 0, "attention.tmr_db": "[0, 6]"}
    ami = study_of(tmp_path, settings, [MAN])[0]["n3k0m0"].ami
    assert (ami.sel(tmr_db=0) == 0).all()
    assert (ami.sel(tmr_db=6) == ami.sel(tmr_db=6, condition="none")).all()
