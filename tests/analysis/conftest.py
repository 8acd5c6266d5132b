import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

from cocktail_analysis.attention.variants import Variant
from cocktail_analysis.report import write_report
from cocktail_analysis.results import read_results
from support import programs
from support.planted_corpus import planted_corpus
from support.voices import write_talker


@pytest.fixture(scope="session")
def results_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep") / "results"
    programs.run(Path(__file__).with_name("small.yaml"), folder, options=["--threads", 1])
    return folder / "results.h5"


@pytest.fixture(scope="session")
def _results(results_file):
    return read_results(results_file)


@pytest.fixture
def results(_results):
    """A copy that a test may change."""
    return {path: group.copy(deep=True) for path, group in _results.items()}


@pytest.fixture(scope="session")
def report(results_file):
    """The folder that the command wrote, and the finished process, whose imports are on standard error."""
    folder = results_file.parent / "report"
    command = [sys.executable, "-X", "importtime", "-m", "cocktail_analysis", results_file, "--out", folder]
    done = subprocess.run(command, cwd=programs.ROOT / "analysis", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return folder, done


@pytest.fixture(scope="session")
def controls_file(tmp_path_factory):
    """Its first pair has two trials, and its second three."""
    folder = tmp_path_factory.mktemp("controls")
    voices = {"low": (110, 30), "mid": (150, 45), "-Hi": (230, 45)}
    talkers = {f"attention.talkers.{name}": write_talker(folder / name, *v) for name, v in voices.items()}
    sweep = Path(__file__).with_name("controls.yaml")
    programs.run(sweep, folder / "results", settings=talkers, options=["--threads", 1])
    return folder / "results/results.h5"


@pytest.fixture(scope="session")
def _controls(controls_file):
    return read_results(controls_file)


@pytest.fixture
def controls(_controls):
    """A copy that a test may change."""
    return {path: group.copy(deep=True) for path, group in _controls.items()}


@pytest.fixture(scope="session")
def controls_report(_controls, controls_file):
    return write_report(_controls, controls_file.parent / "report").parent


@pytest.fixture(scope="session")
def corpus_report(tmp_path_factory):
    return write_report(planted_corpus(), tmp_path_factory.mktemp("corpus")).parent


@pytest.fixture
def planted():
    """Makes a variant with these single-stage AMIs, times 0.9, 1 and 1.1 in its three trials.

    Stages add up, and S1 adds `joint` more beside any other.
    """

    def make(single_amis, k=1, first_gated=1, joint=0):
        n = len(single_amis)
        every, alone = np.arange(1, n + 1) >= first_gated, np.eye(n)[first_gated - 1 :]
        gated = np.vstack([np.zeros(n), every, alone, every - alone])
        stages = range(first_gated, n + 1)
        names = ["none", "all", *(f"S{stage}" for stage in stages), *(f"not S{stage}" for stage in stages)]
        together = joint * gated[:, 0] * (gated.sum(1) > 1)
        ami = np.outer(gated @ single_amis + together, [0.9, 1, 1.1])[None]
        dimensions = ("repeat", "condition", "trial", "attended", "source")
        variables = {
            "gated": (("condition", "stage"), gated),
            "ami": (dimensions[:3], ami),
            "correlation": (dimensions, 0.2 + ami[..., None, None] / 2 * np.eye(2)),
            "squared_error": (dimensions[:4], np.ones((*ami.shape, 2))),
        }
        scales = {"condition": names, "attended": ["sp1", "sp2"], "source": ["sp1", "sp2"]}
        return Variant(
            f"n{n}k{k}m0", xr.Dataset(variables, scales, {"n": n, "k": k, "m": 0, "parameters": 1})
        )

    return make
