"""The confounder curve of sweeps/gdmm.yaml: the whole `cocktail run` command against NumPy, on one thread."""

import os

# NumPy reads these when it is first imported.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import tempfile
import time
from pathlib import Path

import h5py
import numpy as np

from reference import gdmm
from support import programs


def time_cocktail():
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        programs.run(programs.ROOT / "sweeps/gdmm.yaml", folder, options=["--threads", 1])
        seconds = time.perf_counter() - start
        with h5py.File(Path(folder) / "results.h5") as file:
            return seconds, file["gdmm/error"][...], file["gdmm/mixing_fraction"][...]


def main():
    seconds, ours, fractions = time_cocktail()
    start = time.perf_counter()
    theirs = gdmm.curve(fractions, repeats=ours.shape[1], dtype=np.float32)
    peer_seconds = time.perf_counter() - start

    # The two draw different rows, so their means agree only to sampling error.
    standard_error = np.sqrt((ours.var(1, ddof=1) + theirs.var(1, ddof=1)) / ours.shape[1])
    assert np.all(np.abs(ours.mean(1) - theirs.mean(1)) < 4 * standard_error)
    print("| work | cocktail | NumPy | speed-up |\n|---|---|---|---|")
    print(
        f"| GDMM curve, {ours.shape[1]} repeats × {len(fractions)} fractions "
        f"| {seconds:.2f} s | {peer_seconds:.2f} s | {peer_seconds / seconds:.1f}× |"
    )


if __name__ == "__main__":
    main()
