"""Faulty recordings of a story give the clean overlaps, and one story cannot be its own rival."""

import shutil

import h5py
import numpy as np
import pytest
from scipy.io import wavfile

from support import programs
from support.masking import commonest_words, speak_stories, write_study

SMALL = {"masking.grid": "{lc_db: [-10, -4], window_ms: 20, channels: 16}", "masking.bootstrap": 100}


def overlaps(folder):
    programs.run(folder / "sweep.yaml", folder / "out", settings=SMALL)
    with h5py.File(folder / "out/results.h5") as file:
        return file["masking/overlap"][:]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    write_study(folder, commonest_words(*([row[0] for row in t] for t in speak_stories(folder)), count=10))
    return folder, overlaps(folder)


def with_clicks(sound):
    clicking = sound / 30
    clicking[1000::20_000] = 0.99
    return clicking


@pytest.mark.parametrize(
    "spoil",
    [lambda x: x / 5 + 0.05, with_clicks, lambda x: np.c_[x, -x]],
    ids=["offset", "clicks", "polarity"],
)
def test_a_fault_leaves_the_clean_overlaps(spoil, clean, tmp_path):
    folder = shutil.copytree(clean[0], tmp_path / "study")
    rate_hz, sound = wavfile.read(folder / "two.wav")
    wavfile.write(folder / "two.wav", rate_hz, spoil(sound).astype(np.float32))
    assert np.abs(overlaps(folder) - clean[1]).mean() < 0.002


@pytest.mark.parametrize(
    "copy", [lambda x: x * 0.7, lambda x: np.roll(x, 54_321)], ids=["quieter", "shifted"]
)
def test_the_same_audio_is_refused_as_both_stories(copy, clean, tmp_path):
    folder = shutil.copytree(clean[0], tmp_path / "study")
    rate_hz, sound = wavfile.read(folder / "one.wav")
    wavfile.write(folder / "two.wav", rate_hz, copy(sound))
    shutil.copy(folder / "one.csv", folder / "two.csv")
    error = programs.run(folder / "sweep.yaml", folder / "out", status=2).stderr
    assert "two.wav: is the same as the first story" in error
