"""Recordings and settings as users give them, good and bad."""

import shutil
import struct

import h5py
import numpy as np
import pytest
from scipy.io import wavfile

from support.programs import ROOT, run
from support.results import differences
from support.voices import RATE_HZ, buzz

SWEEP = ROOT / "sweeps/workstation.yaml"
SP1 = "attention.talkers.sp1"


def refusal(sweep, out, settings):
    """The one error that two ranks give, having started no training."""
    errors = [
        line
        for line in run(sweep, out, ranks=2, settings=settings, status=2, timeout=60).stderr.splitlines()
        if line.startswith("error")
    ]
    assert len(errors) == 1
    assert all(path.name.startswith("corpus") for path in out.glob("tasks/*"))
    return errors[0]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("attention:\n  trainig: {}", ["bad.yaml:2", "attention.trainig", "did you mean 'training'"]),
        ("seed: 1\nseed: 2", ["bad.yaml:2", "'seed' is given twice"]),
        ("attention:\n  training:\n    batch: 2.5", ["bad.yaml:3", "batch is '2.5'", "whole number"]),
        ("attention:\n  variants: {n: 5}", ["bad.yaml:2", "4, 6, 9", "attention.stages.5"]),
        ("attention:\n  training: {muon_learning_rate: 0.1}", ["bad.yaml:2", "`optimiser: muon`"]),
        ("attention: {}", ["attention.talkers.sp1 is missing", "--set"]),
    ],
)
def test_a_bad_sweep_is_refused(text, parts, tmp_path):
    (tmp_path / "bad.yaml").write_text(text)
    message = refusal(tmp_path / "bad.yaml", tmp_path, {})
    assert all(part in message for part in parts), message


def test_bad_recordings_are_refused(tiny, tmp_path):
    wavfile.write(tmp_path / "short.wav", RATE_HZ, buzz(100, 20))
    wavfile.write(tmp_path / "silent.wav", RATE_HZ, np.zeros(60 * RATE_HZ, np.float32))
    (tmp_path / "text.wav").write_text("a transcript")
    for path, parts in {
        tmp_path / "absent": ["absent", "No such file"],
        tmp_path / "text.wav": ["text.wav", "not audio", "ffmpeg"],
        tmp_path / "short.wav": ["short.wav", "too little speech", "at least 40 s"],
        tmp_path / "silent.wav": ["silent.wav", "0 usable clips"],
        tiny["attention.talkers.sp2"]: ["part2.wav", "same audio"],
    }.items():
        message = refusal(SWEEP, tmp_path / "out", tiny | {SP1: path})
        assert all(part in message for part in parts), message


def clip_counts(out):
    with h5py.File(out / "results.h5") as file:
        return file["attention/training_clips"][0], file["attention/dropped_clips"][0]


def test_repeated_and_empty_recordings_are_left_out(tiny, tmp_path):
    folder = shutil.copytree(tiny[SP1], tmp_path / "talker")
    run(SWEEP, tmp_path / "clean", settings=tiny | {SP1: folder})
    shutil.copy(folder / "part2.wav", folder / "zz copy.WAV")
    (folder / "empty.flac").touch()
    log = run(SWEEP, tmp_path / "untidy", settings=tiny | {SP1: folder}).stderr
    assert "zz copy.WAV: repeats" in log
    assert "empty.flac: is empty" in log
    assert "25.0 s of sound occurs twice" in log
    changed = differences(tmp_path / "clean/results.h5", tmp_path / "untidy/results.h5")
    assert changed == ["attention/repeated_sound"]


def test_quiet_clips_are_dropped_and_ends_are_trimmed(tiny, tmp_path):
    samples = buzz(120, 60)
    samples[8 * RATE_HZ : 16 * RATE_HZ] *= 0.01
    wavfile.write(tmp_path / "a.wav", RATE_HZ, samples)
    settings = tiny | {SP1: tmp_path / "a.wav", "attention.test_clips": 1}
    run(SWEEP, tmp_path, settings=settings)
    assert clip_counts(tmp_path) == (15 - 2 - 2, 2)
    run(SWEEP, tmp_path, settings=settings | {"attention.trim_s": "[4, 1]"})
    assert clip_counts(tmp_path) == (13 - 2 - 2, 2)


def test_an_enrolment_recording_is_not_trained_on(tiny, tmp_path):
    folder = shutil.copytree(tiny[SP1], tmp_path / "talker")
    wavfile.write(folder / "hello.wav", RATE_HZ, buzz(110, 9))
    run(SWEEP, tmp_path, settings=tiny | {SP1: folder, "attention.enrolment.sp1": folder / "hello.wav"})
    assert clip_counts(tmp_path) == (12 - 3, 0)


def test_too_much_speech_is_refused_from_its_headers(tiny, tmp_path):
    size = 23 * 3600 * 1000
    for part in range(5):
        with open(tmp_path / f"{part}.au", "wb") as file:  # A byte a sample at 1 kHz, in a sparse file.
            file.write(struct.pack(">4s5I", b".snd", 24, size, 2, 1000, 1))
            file.truncate(24 + size)
    assert "over 100 hours" in refusal(SWEEP, tmp_path / "out", tiny | {SP1: tmp_path})
