"""What the first release stored still opens, and is kept."""

import subprocess

import h5py
import numpy as np
import pandas as pd
import pytest
import torch
import xarray as xr

from cocktail_analysis.cli import main
from cocktail_analysis.twin import load_network
from support.files import files_in, write_files
from support.listening import read_wav
from support.programs import BUILD, ROOT, run


def test_it_is_reported_on_whole(format1, tmp_path):
    assert main([str(format1 / "out/results.h5"), "--out", str(tmp_path)]) == 0
    assert set(pd.read_csv(tmp_path / "tables/claims.csv")["study"]) >= {"attention", "masking", "gdmm"}
    trials = pd.read_csv(tmp_path / "tables/attention_trials.csv").query("variant == 'n3k0m0'")
    with h5py.File(format1 / "out/results.h5") as results:
        np.testing.assert_allclose(trials["ami"], results["attention/n3k0m0/ami"][...].ravel(), atol=1e-6)


def test_its_network_gives_the_same_voice(format1, tmp_path):
    arguments = [format1 / "out", format1 / "mixture.flac", "--variant", "n3k0m0", "--attend", "sp1"]
    subprocess.run([BUILD / "cocktail", "separate", *arguments, "-o", tmp_path / "sp1.wav"], check=True)
    (rate, voice), (stored_rate, stored) = read_wav(tmp_path / "sp1.wav"), read_wav(format1 / "sp1.wav")
    assert rate == stored_rate
    np.testing.assert_allclose(voice, stored, atol=1e-5)


@pytest.mark.parametrize("variant", ["n3k0m0", "n3k0m0-channels"])
def test_its_networks_recover_in_python_what_its_results_hold(variant, format1):
    with xr.open_datatree(format1 / "out/results.h5") as results:
        mixture = torch.tensor(results["attention/example_mixture"].values)[None]
        stored = results[f"attention/{variant}/example_recovered"].sel(attention="sp1").values
    network = load_network(format1 / f"out/weights/{variant}.pt")
    with torch.no_grad():
        np.testing.assert_allclose(network(mixture, network.attend("sp1"))[0], stored, atol=1e-3)


def test_another_sweep_moves_it_aside_whole(format1, tmp_path):
    stored = write_files(tmp_path, files_in(format1 / "out"))
    run(ROOT / "sweeps/gdmm.yaml", tmp_path, settings={"gdmm.mixing_fraction": 0, "gdmm.repeats": 2})
    assert [files_in(folder) for folder in tmp_path.glob("earlier/*")] == [stored]
