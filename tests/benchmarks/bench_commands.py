"""Whole commands of the attention study, as users type them, on made-up speech of 25 minutes a talker."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from support.attention import SWEEP, open_results
from support.programs import BUILD, command, run
from support.voices import RATE_HZ, buzz, long_buzz


def timed(what, arguments):
    start = time.perf_counter()
    subprocess.run([str(part) for part in arguments], capture_output=True, check=True)
    seconds = time.perf_counter() - start
    print(f"| {what} | {seconds:.2f} s |", flush=True)
    return seconds


def write_talker(path, pitch_hz):
    wavfile.write(path, RATE_HZ, long_buzz(pitch_hz, 25))
    return path


def write_speech(path, pitches_hz, seconds):
    wavfile.write(path, RATE_HZ, np.resize(sum(buzz(pitch, 60) for pitch in pitches_hz), seconds * RATE_HZ))
    return path


def compare_ranks(what, folder, settings):
    """Runs a sweep into folder/1 and folder/2. Returns one rank's seconds, and the command for two."""
    sweep = {
        ranks: command(SWEEP, folder / str(ranks), ranks=ranks, settings=settings, options=["--threads", 1])
        for ranks in (1, 2)
    }
    one = timed(f"`run`, {what}, one rank and one thread", sweep[1])
    two = timed("the same on two ranks", sweep[2])
    print(f"| gain from the second rank | {one / two:.2f}× |")
    return one, sweep[2]


def print_checkpoint_cost(folder, settings):
    """From the time that a phase takes with a checkpoint after every step, and with none."""
    steps = 20
    settings = settings | {
        "attention.variants": "{n: 6, k: 3, m: 3}",
        "attention.training": f"{{batch: 1, feature_steps: 0, clean_steps: 0, mixture_steps: {steps}}}",
    }
    seconds = []
    for interval in (0, 3600):
        out = folder / f"every{interval}"
        run(SWEEP, out, settings=settings | {"checkpoint_seconds": interval})
        seconds.append(open_results(out)["run"].seconds.sel(task="attention/n6k3m3/mixture").item())
    print(f"| a checkpoint of n6k3m3 | {(seconds[0] - seconds[1]) / steps:.2f} s |")


print("| command | measured |\n|---|---|")
with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    settings = {
        "attention.talkers.sp1": write_talker(folder / "low.wav", 110),
        "attention.talkers.sp2": write_talker(folder / "high.wav", 230),
        "attention.test_clips": 3,
        "attention.training": "{batch: 4, feature_steps: 5, clean_steps: 5, mixture_steps: 75}",
    }
    compare_ranks("a twentieth of `workstation.yaml`", folder / "all", settings)
    settings |= {
        "attention.variants": "{n: [4, 6, 9], k: 1, m: [0, k]}",
        "attention.test_clips": 4,
        "attention.training": "{batch: 4, feature_steps: 10, clean_steps: 10, mixture_steps: 80}",
    }
    one, again = compare_ranks("six small variants", folder, settings)
    tasks = open_results(folder / "1")["run"].seconds
    preparing = tasks[tasks.task.str.contains("corpus")].sum()
    print(f"| of the six on one rank, preparing the audio | {preparing:.2f} s |")
    print(f"| of the six on one rank, outside all tasks | {one - tasks.sum():.2f} s |")
    timed("`run` again, which only checks and gathers", again)
    timed("`status`", [BUILD / "cocktail", "status", folder / "2"])
    print_checkpoint_cost(folder, settings)
    report = [sys.executable, "-m", "cocktail_analysis", folder / "2/results.h5", "--out", folder / "report"]
    timed("`cocktail-report`", report)
    for what, seconds in (("5 s", 5), ("an hour", 3600)):
        mixture = write_speech(folder / "mixture.wav", [110, 230], seconds)
        choice = ["--variant", "n6k1m0", "--attend", "sp1", "-o", folder / "voice.wav"]
        timed(f"`separate`, n6k1m0, {what}", [BUILD / "cocktail", "separate", folder / "2", mixture, *choice])
