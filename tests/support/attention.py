"""Reads the attention study's results back in terms of the made-up talkers' waveforms."""

import signal
import subprocess
import time

import numpy as np
import torch
import xarray as xr

from support.programs import ROOT, command
from support.voices import read_talker

SWEEP = ROOT / "sweeps/workstation.yaml"


def open_results(folder):
    return xr.open_datatree(folder / "results.h5", engine="h5netcdf")


def waveforms_of_trials(study, talkers):
    """(source, trial, sample), found from the files and offsets that the results give."""
    starts = study.trial_offset + 25 * study.trial_file.str.endswith("part10.wav")
    clips = (starts.values.T / 4).round().astype(int)
    assert sorted(clips[0]) == sorted(clips[1]) == [9, 10, 11]
    return torch.tensor(np.stack([read_talker(f)[c] for f, c in zip(talkers.values(), clips, strict=True)]))


def correlations(first, second):
    return [np.corrcoef(a.ravel(), b.ravel())[0, 1] for a, b in zip(first, second, strict=True)]


def stop_while_training(sweep, out, settings):
    """Leaves a checkpoint of phase 3."""
    with subprocess.Popen(command(sweep, out, settings=settings | {"checkpoint_seconds": 0})) as process:
        while not list(out.glob("checkpoints/mixture-*.h5")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGUSR1)
    assert process.returncode == 75
    assert list(out.glob("checkpoints/mixture-*.h5"))
