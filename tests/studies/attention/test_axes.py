"""Sweeps over training settings, and the validation clips that choose among them."""

import re
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
import torch

from cocktail_analysis.twin import load_network, spectrogram
from support.attention import SWEEP, open_results
from support.programs import BUILD, ROOT, command, run
from support.results import differences
from support.voices import read_talker

TRAINING = "attention.training."
GRID = {TRAINING + "learning_rate": [0.001, 0.01], TRAINING + "mixture_steps": [5, 20]}


@pytest.fixture(scope="module")
def validated(tiny):
    return tiny | {"attention.validation_clips": 1}


@pytest.fixture(scope="module")
def swept(validated, tmp_path_factory):
    out = tmp_path_factory.mktemp("swept")
    run(SWEEP, out, settings=validated | GRID)
    return out


def report(results, folder):
    arguments = [sys.executable, "-m", "cocktail_analysis", results, "--out", folder]
    done = subprocess.run(arguments, cwd=ROOT / "analysis", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return (folder / "index.html").read_text()


def test_results_and_weights_have_only_the_axes_that_they_depend_on(swept):
    study = open_results(swept)["attention"]
    variant = study["n3k0m0"]
    assert variant.ami.dims == ("repeat", "condition", "trial", "mixture_steps", "learning_rate")
    assert variant.clean_loss.dims == ("repeat", "clean_step", "learning_rate")
    assert (study.feature_loss.dims, study.perfect_ami.dims) == (("feature_step",), ("trial",))
    assert variant.gated.dims == ("condition", "stage")
    assert variant.attrs["parameters"] > 0
    assert variant.mixture_loss.count("mixture_step").values.tolist() == [[[5, 5], [20, 20]]]
    tasks = open_results(swept)["run"].task.values.tolist()
    assert tasks.count("attention/features") == 1
    assert "attention/n3k0m0/clean (learning_rate=0.01)" in tasks
    assert {path.name for path in swept.glob("weights/*")} == {"feature_net.pt"} | {
        f"n3k0m0,mixture_steps={steps},learning_rate={rate}.pt" for steps in (5, 20) for rate in (0.001, 0.01)
    }


def test_a_point_equals_its_own_sweep_to_the_bit(swept, validated, tmp_path):
    run(
        SWEEP,
        tmp_path,
        settings=validated | {TRAINING + "learning_rate": 0.01, TRAINING + "mixture_steps": 5},
    )
    alone = open_results(tmp_path)["attention/n3k0m0"].to_dataset()
    point = open_results(swept)["attention/n3k0m0"].to_dataset().sel(learning_rate=0.01, mixture_steps=5)
    point = point.sel(mixture_step=alone.mixture_step, validation_step=alone.validation_step)
    for name in alone:
        np.testing.assert_array_equal(point[name], alone[name], name)
    weights = swept / "weights/n3k0m0,mixture_steps=5,learning_rate=0.01.pt"
    assert weights.read_bytes() == (tmp_path / "weights/n3k0m0.pt").read_bytes()


@torch.no_grad()
def test_the_last_validation_loss_is_the_twins_on_the_clip_before_the_test_clips(swept, talkers):
    study = open_results(swept)["attention"]
    assert study.training_clips.values.tolist() == [7, 7]
    network = load_network(swept / "weights/n3k0m0,mixture_steps=20,learning_rate=0.01.pt")
    clips = torch.tensor(np.stack([read_talker(talker)[8:9] for talker in talkers.values()]))
    errors = [
        (network(spectrogram(clips.sum(0)), network.attend(name)) - spectrogram(clip)).square().mean()
        for name, clip in zip(("sp1", "sp2"), clips, strict=True)
    ]
    curve = study["n3k0m0"].validation_loss.sel(repeat=0, learning_rate=0.01, mixture_steps=20)
    assert curve.dropna("validation_step").validation_step.values.tolist() == list(range(2, 21, 2))
    assert curve.sel(validation_step=20) == pytest.approx(np.mean(errors), rel=1e-4)


def test_the_report_names_the_point_with_the_lowest_validation_loss(swept, tmp_path):
    losses = open_results(swept)["attention/n3k0m0"].validation_loss.sel(repeat=0)
    last = losses.sel(validation_step=losses.mixture_steps)
    best = last.isel(last.argmin(...))
    report(swept / "results.h5", tmp_path)
    points = pd.read_csv(tmp_path / "tables/attention_settings.csv").dropna(subset="note")
    assert points[["mixture_steps", "learning_rate", "note"]].values.tolist() == [
        [best.mixture_steps, best.learning_rate, "best, shown"]
    ]


def test_an_axis_takes_no_result_s_name_and_spares_what_needs_no_training(tiny, tmp_path):
    run(
        SWEEP,
        tmp_path,
        settings=tiny | {"attention.selectivity": "[false, true]", "attention.validation_clips": [0, 2]},
    )
    study = open_results(tmp_path)["attention"]
    assert (
        study["n3k0m0"]
        .selectivity.notnull()
        .all(("repeat", "stage", "trial", "attended", "source"))
        .values.tolist()
        == [[False, True]] * 2
    )
    assert study["n3k0m0"].selectivity.dims[-2:] == ("validation_clips", "attention_selectivity")
    assert (study.perfect_ami.dims, study.fixed_gain_ami.dims) == (("trial",), ("trial", "validation_clips"))
    assert "No point is called best" in report(tmp_path / "results.h5", tmp_path / "report")


def test_status_shows_both_losses_and_a_stopped_sweep_reports_and_resumes(validated, tmp_path):
    settings = validated | {TRAINING + "mixture_steps": 8000 if torch.cuda.is_available() else 400}
    settings |= {"gdmm": "{repeats: 1, test_rows: 100, training_rows: 100, mixing_fraction: 0.2}"}
    out = tmp_path / "out"
    shown = None
    with subprocess.Popen(command(SWEEP, out, settings=settings, options=["--threads", 1])) as process:
        # Pausing the run stretches it until it has written its state, however fast the machine is.
        while not shown and process.poll() is None:
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.3)
            status = subprocess.run(
                [BUILD / "cocktail", "status", out], capture_output=True, text=True
            ).stdout
            shown = re.search(r"n3k0m0/mixture \(\d+%, loss [\d.]+, validation [\d.]+\)", status)
            process.send_signal(signal.SIGCONT)
            time.sleep(0 if shown else 0.05)
        process.send_signal(signal.SIGUSR1)
    assert shown
    assert process.returncode == 75
    assert "This sweep is unfinished" in report(out / "results.h5", tmp_path / "report")
    run(SWEEP, out, settings=settings)
    run(SWEEP, tmp_path / "whole", settings=settings)
    assert not differences(tmp_path / "whole/results.h5", out / "results.h5")
