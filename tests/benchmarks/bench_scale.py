"""One hour of speech a talker against ten: the time to prepare it, and a node's memory on 1 and 4 ranks."""

import contextlib
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from support.clusters import SWEEP, ranks_of, started
from support.programs import plan

RATE_HZ = 16_000
SYLLABLE = RATE_HZ // 10
SETTINGS = {
    "attention.stages": "{3: [[8, 256, 128], [12, 40, 21], [16, 8, 4]]}",
    "attention.variants": "{n: 3, k: 0, m: 0}",
    "attention.repeats": 4,
    "attention.feature_net": "{hidden: 16, layers: 1}",
    "attention.test_clips": 8,
    "attention.training": "{feature_steps: 10, clean_steps: 0, mixture_steps: 60}",
}


def write_talkers(folder, hours, shortest_s, longest_s):
    """Noise in random bursts."""
    random = np.random.default_rng(1)
    for talker in ("sp1", "sp2"):
        (folder / talker).mkdir(parents=True)
        for index in range(round(hours * 7200 / (shortest_s + longest_s))):
            levels = random.integers(
                1, 100, (random.integers(10 * shortest_s, 10 * longest_s + 1), 1), np.int16
            )
            noise = random.integers(-300, 300, (len(levels), SYLLABLE), np.int16)
            wavfile.write(folder / talker / f"{index}.wav", RATE_HZ, (levels * noise).ravel())
    return SETTINGS | {f"attention.talkers.{talker}": folder / talker for talker in ("sp1", "sp2")}


def preparation_seconds(settings):
    subprocess.run("sync", check=True)
    start = time.perf_counter()
    done = plan(SWEEP, settings, "--check")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return time.perf_counter() - start


def peak_gigabytes(out, settings, ranks):
    """Of all ranks together, with each shared page counted once."""
    peak = 0
    with started(out, ranks=ranks, settings=settings, options=["--threads", 1]) as job:
        while job.poll() is None:
            with contextlib.suppress(OSError):
                maps = "".join(
                    Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in ranks_of(job).values()
                )
                peak = max(peak, sum(map(int, re.findall(r"^Pss: +(\d+)", maps, re.MULTILINE))))
            time.sleep(0.2)
        assert job.returncode == 0, job.stderr.read()
    shutil.rmtree(out)
    return peak * 1024 / 1e9


def main():
    print("| each talker | preparation, s | 1 rank, GB | 4 ranks, GB |\n|---|---|---|---|")
    for hours in (1, 10):
        with tempfile.TemporaryDirectory() as name:
            settings = write_talkers(Path(name), hours, 10, 16)
            seconds = statistics.median(preparation_seconds(settings) for _ in range(3))
            one, four = (peak_gigabytes(Path(name) / "out", settings, ranks) for ranks in (1, 4))
            print(
                f"| {hours} h in files of 10 to 16 s | {seconds:.1f} | {one:.2f} | {four:.2f} |", flush=True
            )


if __name__ == "__main__":
    main()
