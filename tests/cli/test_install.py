"""The programs as they are installed, away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.programs import BUILD, ROOT, overrides, plan, talkers_for
from support.results import differences


def call(*arguments, cwd, **variables):
    unwanted = ("PYTHONPATH", "MAKEFLAGS", "CUDA")
    environment = {name: value for name, value in os.environ.items() if name not in unwanted} | variables
    done = subprocess.run(arguments, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_an_installed_job_script_runs_the_installed_programs(tiny, talkers, tmp_path):
    prefix = tmp_path / "my software"
    call("cmake", "--install", BUILD, "--prefix", prefix, cwd=tmp_path)
    script = shutil.copy(prefix / "share/cocktail/slurm/full_sweep.sh", tmp_path)  # As Slurm does.
    small = {key: value for key, value in tiny.items() if key not in talkers} | {
        "masking": "null",
        "gdmm": "null",
    }
    variables = dict(zip(("SP1", "SP2"), map(str, talkers.values()), strict=True)) | {
        "PATH": f"{prefix}/bin:{os.environ['PATH']}",
        "SLURM_NTASKS": "1",
        "PYTHONDONTWRITEBYTECODE": "",
    }
    call(script, *overrides(small), cwd=tmp_path, **variables)
    assert "n3k0m0" in (tmp_path / "results/report/index.html").read_text()
    assert list(prefix.rglob("report.*.pyc")), "the report came from the installed package"
    next(prefix.rglob("libcocktail_attention.so")).unlink()
    refusal = plan(ROOT / "sweeps/workstation.yaml", tiny, program=prefix / "bin/cocktail")
    assert refusal.returncode == 2
    assert "the networks cannot be loaded" in refusal.stderr


@pytest.mark.install
def test_a_clone_runs_the_demo_and_its_installation_outlives_it(talkers, corpus, voices_network, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    call("git", "clone", ROOT.as_uri(), clone, cwd=tmp_path)
    make = ["make", "-s", f"ENV={sys.prefix}", "-o", f"{sys.prefix}/.ready", f"PREFIX={prefix}"]
    cache = {"CCACHE_BASEDIR": str(clone), "CCACHE_NOHASHDIR": "1"}
    assert (clone / call(*make, "demo", cwd=clone, **cache).splitlines()[-1]).name == "index.html"
    call(*make, "install", cwd=clone, **cache)
    expected = Path(shutil.move(clone / "results-demo", tmp_path))
    shutil.rmtree(clone)

    sweeps = prefix / "share/cocktail/sweeps"
    bare = {"cwd": tmp_path, "PATH": f"{prefix}/bin:/usr/bin:/bin"}
    call("cocktail", "run", sweeps / "demo.yaml", "--out", "results", **bare)
    call("cocktail-report", "results/results.h5", "--out", "report", **bare)
    paths_alone = ["attention/trial_file"]
    assert differences(expected / "results.h5", tmp_path / "results/results.h5") == paths_alone
    assert sorted(os.listdir(tmp_path / "report")) == sorted(os.listdir(expected / "report"))
    for sweep in sweeps.glob("*.yaml"):
        done = plan(
            sweep, talkers_for(sweep, talkers, corpus, voices_network), program=prefix / "bin/cocktail"
        )
        assert "#SBATCH --time" in done.stdout, done.stderr
