"""Single trials for the masking study, and their predictors in NumPy and pystoi."""

import json
import subprocess
import warnings

import numpy as np
import pandas as pd
import pystoi
import xarray as xr
from scipy.io import wavfile

from reference import masks
from reference.masking import read_wav
from reference.masks import RATE_HZ
from support import programs
from support.masking import speak_stories

LISTENERS = 12


def write_trials(folder, count):
    """Cuts words from one spoken story, each with a stretch of the other, and returns their table.

    Listeners depend on the SNR during the word, and on nothing else.
    """
    rng = np.random.default_rng(1)
    times, _ = speak_stories(folder)
    story, rival = (read_wav(folder / f"{name}.wav") for name in ("one", "two"))
    words = [row for row in times if len(row[0]) > 3 and row[1] > 0.3]
    rows = []
    for trial in range(1, count + 1):
        word, start, end = words[trial % len(words)]
        target = story[round((start - 0.3) * RATE_HZ) : round((end + 0.3) * RATE_HZ)]
        target = target[: len(target) // 160 * 160]  # The reference leaves out a last, partial block.
        masker = rival[rng.integers(len(rival) - len(target)) :][: len(target)]
        masker = masker * target.std() / masker.std() * 10 ** (rng.uniform(-9, 9) / 20)
        stereo = np.round(np.column_stack([target, masker]) * 2**12).astype(np.int16)
        wavfile.write(folder / f"{trial}.wav", RATE_HZ, stereo)
        own, other = np.linalg.norm(stereo[slice(*span_of(0.3, 0.3 + end - start))], axis=0)
        heard = rng.binomial(LISTENERS, own**2 / (own**2 + other**2))
        rows.append((trial, f"{trial}.wav", word, "abc"[trial % 3], 0.3, round(0.3 + end - start, 3), heard))
    table = pd.DataFrame(rows, columns=["trial", "audio", "word", "talker", "start_s", "end_s", "heard"])
    return table.assign(listeners=LISTENERS)


def run_trials(table, out, settings=None, **how):
    """Runs the shipped sweep on a table's file."""
    settings = {"masking.trials": json.dumps(str(table))} | (settings or {})
    return programs.run(programs.ROOT / "sweeps/trials.yaml", out, settings=settings, **how)


def load(out):
    return xr.load_dataset(out / "results.h5", group="masking", engine="h5netcdf")


def read_flac(path, scratch):
    """(channel, sample), or one channel alone."""
    subprocess.run(["sndfile-convert", "-float32", path, scratch / "decoded.wav"], check=True)
    return read_wav(scratch / "decoded.wav").T.astype(float)


def intelligibility(pair, span, extended):
    """Of a word and 200 ms on either side. pystoi's mark for too little speech becomes NaN."""
    target, masker = pair[:, max(span[0] - RATE_HZ // 5, 0) : span[1] + RATE_HZ // 5]
    with warnings.catch_warnings(action="ignore"):
        value = pystoi.stoi(target, target + masker, RATE_HZ, extended)
    return np.nan if value == 1e-5 else value


def glimpses(pair, span):
    first, last = masks.frames_of(span, 160, pair.shape[1])
    halves = masks.block_energies(pair[:, : (last + 2) * 160], masks.gammatones(32), 160)[:, first:]
    target, masker = halves[:, :-1] + halves[:, 1:]
    return np.mean(target > 10**0.3 * masker)


def predictors(pair, span):
    """snr, glimpses, stoi and estoi of samples `span` of (target, masker)."""
    target, masker = np.sum(pair[:, slice(*span)] ** 2, axis=1)
    both = [intelligibility(pair, span, extended) for extended in (False, True)]
    return [10 * np.log10(target / masker) if masker else np.nan, glimpses(pair, span), *both]


def span_of(start_s, end_s):
    return round(start_s * RATE_HZ), round(end_s * RATE_HZ)
