"""Single trials on one thread: 450 spoken words with 300 ms on either side, and STOI against pystoi.

The times are processor seconds. Our STOI and ESTOI come from one pass, whose whole time counts for either.
"""

import resource
import tempfile
import time
from pathlib import Path

import numpy as np

from reference.masking import read_wav
from support import programs
from support.trials import intelligibility, run_trials, write_trials


def time_run(table):
    with tempfile.TemporaryDirectory() as out:
        started = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        run_trials(table, out, options=["--threads", 1])
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - started


def time_ours(files):
    *rows, seconds = programs.tool("stoi_tool", *files).splitlines()
    return float(seconds), np.loadtxt(rows).T.tolist()


def time_pystoi(pairs, extended):
    started = time.thread_time()
    values = [intelligibility(pair, (0, pair.shape[1]), extended) for pair in pairs]
    return time.thread_time() - started, values


def median(measure, *arguments):
    return sorted(measure(*arguments) for _ in range(3))[1]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = write_trials(folder, 450)
        table.to_csv(folder / "trials.csv", index=False)
        print(f"The whole run takes {median(time_run, folder / 'trials.csv'):.2f} s.\n")
        files = [folder / name for name in table.audio]
        ours, values = median(time_ours, files)
        pairs = [read_wav(file).T / 1.0 for file in files]
    print("| predictor | ours, s | pystoi, s | ratio | largest difference |\n|---|---|---|---|---|")
    for name, own in zip(("STOI", "ESTOI"), values, strict=True):
        theirs, expected = median(time_pystoi, pairs, name == "ESTOI")
        error = np.nanmax(np.abs(np.subtract(own, expected)))
        print(f"| {name} | {ours:.3f} | {theirs:.2f} | {theirs / ours:.1f}× | {error:.0e} |", flush=True)


if __name__ == "__main__":
    main()
