"""A made-up corpus with a folder for each talker, and its clips as the results name them."""

import numpy as np
import torch
from scipy.io import wavfile

from support.programs import ROOT
from support.voices import CLIP, RATE_HZ, buzz

SWEEP = ROOT / "sweeps/voices.yaml"
TRAIN = {"a": 100, "b": 130, "c": 170, "d": 210, "e": 250}
TEST = {"t1": 105, "t2": 120, "t3": 200, "t4": 240}


def write_talker(folder, pitch_hz, seconds=8, chapters=("one", "two")):
    for seed, chapter in enumerate(chapters):
        (folder / chapter).mkdir(parents=True)
        wavfile.write(folder / chapter / "part.wav", RATE_HZ, buzz(pitch_hz, seconds, seed))


def write_corpus(folder):
    for side, talkers in (("train", TRAIN), ("test", TEST)):
        for name, pitch_hz in talkers.items():
            write_talker(folder / side / name, pitch_hz)
    rows = [f"{name},{'F' if pitch_hz > 160 else 'M'}" for name, pitch_hz in TEST.items()]
    (folder / "sex.csv").write_text("\n".join(["talker,sex", *rows]))
    return folder


def settings_for(folder):
    """Cuts voices.yaml down to a second or two."""
    return {
        "attention.corpus": f"{{train: {folder}/train, test: {folder}/test, sex: {folder}/sex.csv}}",
        "attention.stages": "{3: [[8, 256, 128], [12, 40, 21], [16, 8, 4]]}",
        "attention.variants": "{n: 3, k: 0, m: 0}",
        "attention.conditions": "[]",
        "attention.test_clips": 6,
        "attention.training": "{batch: 2, cue_steps: 2, clean_steps: 2, mixture_steps: 10, precision: fp32,"
        " uncued: 0.2, noise: 0.3, further_talkers: 0.3}",
    }


def clips_at(files, offsets):
    """(..., sample): the 4 s from each offset on, at an RMS of 0.1."""
    clips = [
        wavfile.read(file)[1][round(offset * RATE_HZ) :][:CLIP].astype(float)
        for file, offset in zip(np.ravel(files), np.ravel(offsets), strict=True)
    ]
    return at_level(torch.tensor(np.reshape(clips, (*np.shape(files), CLIP))))


def at_level(sounds):
    return 0.1 * sounds / sounds.square().mean(-1, keepdim=True).sqrt()
