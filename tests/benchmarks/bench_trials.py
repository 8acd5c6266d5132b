"""Single trials on one thread: 450 spoken words with 300 ms on either side, and STOI against pystoi."""

import tempfile
import time
from pathlib import Path

import numpy as np
import xarray as xr

from reference.masking import read_wav
from support.trials import intelligibility, load, run_trials, span_of, write_trials


def time_cocktail(table):
    """Seconds for the whole command and for the predictors' tasks; and STOI and ESTOI."""
    with tempfile.TemporaryDirectory() as name:
        started = time.perf_counter()
        run_trials(table, name, options=["--threads", 1])
        whole = time.perf_counter() - started
        run = xr.load_dataset(Path(name) / "results.h5", group="run", engine="h5netcdf")
        seconds = float(run.seconds[run.task.str.endswith("/predictors")].sum())
        return whole, seconds, load(Path(name)).predictor_value[2:].values


def time_pystoi(words, extended):
    started = time.perf_counter()
    values = [intelligibility(pair, span, extended) for pair, span in words]
    return time.perf_counter() - started, values


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        table = write_trials(folder, 450)
        table.to_csv(folder / "trials.csv", index=False)
        runs = [time_cocktail(folder / "trials.csv") for _ in range(3)]
        words = [
            (read_wav(folder / r.audio).T / 1.0, span_of(r.start_s, r.end_s)) for r in table.itertuples()
        ]
    whole, ours = (np.median([run[part] for run in runs]) for part in (0, 1))
    print(f"The whole run takes {whole:.2f} s, of which all four predictors take {ours:.3f} s.\n")
    print("| pystoi | seconds | ratio to all four of ours | largest difference |\n|---|---|---|---|")
    for name, extended in (("STOI", False), ("ESTOI", True)):
        seconds, values = sorted(time_pystoi(words, extended) for _ in range(3))[1]
        error = np.nanmax(np.abs(runs[0][2][int(extended)] - values))
        print(f"| {name} | {seconds:.2f} | {seconds / ours:.1f}× | {error:.0e} |", flush=True)


if __name__ == "__main__":
    main()
