"""One rank's peak resident memory, mapped files included, on the largest inputs that are still ordinary."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from benchmarks.bench_masking import make_study
from support.programs import ROOT, command, peak_bytes
from support.voices import RATE_HZ, long_buzz


def print_peak(what, sweep, folder, settings):
    done, peak = peak_bytes(command(sweep, folder / "out", settings=settings, options=["--threads", 2]))
    assert "Done in" in done.stderr, done.stderr
    print(f"| {what} | {peak / 1e9:.2f} GB |", flush=True)


print("| run | peak |\n|---|---|")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    settings = {
        "attention.training": "{feature_steps: 10, clean_steps: 30, mixture_steps: 3}",
        "attention.conditions": "[]",
    }
    for talker, pitch_hz in (("sp1", 110), ("sp2", 230)):
        wavfile.write(folder / f"{talker}.wav", RATE_HZ, long_buzz(pitch_hz, 25))
        settings[f"attention.talkers.{talker}"] = folder / f"{talker}.wav"
    for variant, axes in (("n6k3m3", "{n: 6, k: 3, m: 3}"), ("n4k3m3, the largest", "{n: 4, k: 3, m: 3}")):
        what = f"{variant}, batch 10, 25 minutes a talker"
        print_peak(what, ROOT / "sweeps/workstation.yaml", folder, settings | {"attention.variants": axes})
        shutil.rmtree(folder / "out")

    sweep = make_study(folder)
    for story in (folder / "one.wav", folder / "two.wav"):
        samples = (wavfile.read(story)[1] * 20_000).astype(np.int16)
        wavfile.write(story, 48_000, np.resize(np.repeat(samples, 3), 3600 * 48_000))
    print_peak("masking, two one-hour stories at 48 kHz", sweep, folder, {})
