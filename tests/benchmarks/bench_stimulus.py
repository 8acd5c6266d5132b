"""The whole `cocktail stimulus` command, best of three, on one core."""

import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from support import programs
from support.listening import build, read_wav, read_words
from support.masking import write_rows

EXAMPLE = programs.ROOT / "sweeps/listening"


def best_seconds(experiment, prefix):
    times = []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as lab:
            start = time.perf_counter()
            build(experiment, lab, prefix=prefix)
            times.append(time.perf_counter() - start)
    return min(times)


def write_recordings(folder, repeats):
    """The example's first pair as recordings, each told several times over."""
    stories = []
    for name in ("story1", "story2"):
        spoken = folder / "lab/stimuli/salt_and_clock" / name
        rate_hz, samples = read_wav(spoken.with_suffix(".wav"))
        wavfile.write(folder / f"{name}.wav", rate_hz, np.tile(samples, repeats))
        offsets = np.arange(repeats) * samples.size / rate_hz
        words = read_words(spoken.with_suffix(".TextGrid"))
        rows = [(word, start + offset, end + offset) for offset in offsets for word, start, end in words]
        write_rows(folder / f"{name}.csv", "word,start_s,end_s", rows)
        stories.append({"audio": f"{name}.wav", "words": f"{name}.csv"})
    pair = {"stories": stories, "foils": str(EXAMPLE / "salt_and_clock_foils.txt")}
    experiment = {"stimuli": {"pair": pair}, "checklist": {"max_occurrences": repeats}}
    (folder / "long.yaml").write_text(json.dumps(experiment))
    return folder / "long.yaml"


def main():
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    print("| experiment | 1 core |\n|---|---|")
    with tempfile.TemporaryDirectory() as name:
        build(EXAMPLE / "experiment.yaml", Path(name) / "lab")
        for label, experiment in (
            ("the example: four spoken stories of a minute", EXAMPLE / "experiment.yaml"),
            ("two recordings of nine minutes", write_recordings(Path(name), 9)),
        ):
            print(f"| {label} | {best_seconds(experiment, one_core):.2f} s |")


if __name__ == "__main__":
    main()
