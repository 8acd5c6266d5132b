"""The attention study through the command line, checked against NumPy and the PyTorch twin."""

import numpy as np
import pytest
import torch

from cocktail_analysis.twin import load_network, spectrogram
from support.attention import SWEEP, correlations, open_results, stop_while_training, waveforms_of_trials
from support.networks import VARIANTS
from support.programs import run
from support.results import differences

FP32 = {"attention.training.precision": "fp32"}


@pytest.fixture(scope="module")
def finished(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    run(SWEEP, folder, settings=tiny | FP32)
    return folder


@pytest.fixture(scope="module")
def trial_waveforms(finished, talkers):
    return waveforms_of_trials(open_results(finished)["attention"], talkers)


def test_spectrograms_and_baselines(finished, trial_waveforms):
    study = open_results(finished)["attention"]
    clean = [spectrogram(waveforms) for waveforms in trial_waveforms]
    mixture = spectrogram(trial_waveforms.sum(0))
    np.testing.assert_allclose(study.example_clean, [clean[0][0], clean[1][0]], atol=1e-4)
    np.testing.assert_allclose(study.example_mixture, mixture[0], atol=1e-4)
    np.testing.assert_allclose(
        study.mixture_correlation.T, [correlations(mixture, c) for c in clean], atol=1e-5
    )
    np.testing.assert_allclose(study.perfect_ami, 2 - 2 * np.array(correlations(*clean)), atol=1e-5)
    levels = 10 * trial_waveforms.square().mean(2).log10()
    np.testing.assert_allclose(study.trial_level_ratio, levels[0] - levels[1], atol=1e-4)
    assert (round(study.frequency.values[0]), round(study.frequency.values[-1])) == (208, 2997)


@torch.no_grad()
def test_shared_evaluation_equals_running_the_twin_for_each_condition(finished, trial_waveforms):
    variant = open_results(finished)["attention/n3k0m0"]
    assert list(variant.condition.values) == ["none", "S3", "S2-S3", "all", "S1", "S2", "S1+S3", "S1-S2"]
    assert ["".join(map(str, row)) for row in variant.gated.values] == [
        "000",
        "001",
        "011",
        "111",
        "100",
        "010",
        "101",
        "110",
    ]
    network = load_network(finished / "weights/n3k0m0.pt")
    clean = dict(zip(("sp1", "sp2"), map(spectrogram, trial_waveforms), strict=True))
    for condition in variant.condition.values:
        found = variant.sel(repeat=0, condition=condition)
        r = {}
        for attended in clean:
            gated = variant.stage.values[found.gated == 1]
            recovered = network(spectrogram(trial_waveforms.sum(0)), network.attend(attended), gated)
            r[attended] = np.array([correlations(recovered, source) for source in clean.values()])
            np.testing.assert_allclose(found.correlation.sel(attended=attended).T, r[attended], atol=2e-5)
            error = (recovered - clean[attended]).square().mean((1, 2))
            np.testing.assert_allclose(found.squared_error.sel(attended=attended), error, rtol=1e-4)
            if condition in ("all", "none"):
                example = found.example_recovered.sel(attention=attended if condition == "all" else "nobody")
                np.testing.assert_allclose(example, recovered[0], atol=1e-3)
        np.testing.assert_allclose(
            found.ami, r["sp1"][0] - r["sp2"][0] + r["sp2"][1] - r["sp1"][1], atol=5e-5
        )


def test_phases_without_steps_are_skipped_and_no_conditions_leaves_two(tiny, tmp_path):
    nothing = "{feature_steps: 0, clean_steps: 0, mixture_steps: 0}"
    run(SWEEP, tmp_path, settings=tiny | {"attention.training": nothing, "attention.conditions": "[]"})
    results = open_results(tmp_path)
    assert list(results["attention/n3k0m0"].condition.values) == ["none", "all"]
    assert not any("clean" in name for name in results["run"].task.values)
    assert (results["attention/n3k0m0"].ami == 0).all()


def test_a_rerun_does_only_new_work(tiny, tmp_path):
    run(SWEEP, tmp_path, settings=tiny)
    assert " 0 to run" in run(SWEEP, tmp_path, settings=tiny).stderr
    assert " 5 to run" in run(SWEEP, tmp_path, settings=tiny | {"attention.repeats": 2}).stderr
    ami = open_results(tmp_path)["attention/n3k0m0"].ami.sel(condition="all")
    assert (ami[0] != ami[1]).all()


@pytest.mark.parametrize("skipped", ["clean_steps", "mixture_steps"])
def test_the_optimiser_and_the_schedule_change_each_phase(skipped, tiny, tmp_path):
    settings = tiny | {f"attention.training.{skipped}": 0}
    kernels = []
    for change in ({}, {"optimiser": "muon"}, {"muon_learning_rate": 0.01}, {"schedule": "trapezoid"}):
        settings |= {f"attention.training.{key}": value for key, value in change.items()}
        run(SWEEP, tmp_path, settings=settings)
        kernels.append(kernel_of(tmp_path, "n3k0m0"))
        assert not any(kernels[-1].equal(other) for other in kernels[:-1])


def test_muon_spares_a_frozen_pathway(tiny, tmp_path):
    settings = tiny | {"attention.training.optimiser": "muon"}
    run(SWEEP, tmp_path / "frozen", settings=settings | {"attention.variants.frozen": "true"})
    run(SWEEP, tmp_path / "clean", settings=settings | {"attention.training.mixture_steps": 0})
    assert kernel_of(tmp_path / "frozen", "n3k0m0-frozen").equal(kernel_of(tmp_path / "clean", "n3k0m0"))


def kernel_of(out, variant):
    return torch.load(out / f"weights/{variant}.pt", weights_only=True)["encoder.1.blocks.0.conv1.weight"]


def test_all_18_variants_give_the_same_bits_on_1_2_and_3_ranks(tiny, tmp_path):
    settings = {key: value for key, value in tiny.items() if key != "attention.variants"} | {
        "attention.training": "{batch: 1, feature_steps: 2, clean_steps: 1, mixture_steps: 3}",
        "attention.test_clips": 1,
        "attention.conditions": "[]",
    }
    for ranks in (1, 2, 3):
        run(SWEEP, tmp_path / str(ranks), ranks=ranks, settings=settings, options=["--threads", 1])
        assert not differences(tmp_path / "1/results.h5", tmp_path / f"{ranks}/results.h5")
    results = open_results(tmp_path / "3")
    assert set(results["run"]["rank"].values) == {0, 1, 2}
    assert sorted(results["attention"].children) == VARIANTS
    assert all(np.isfinite(variant.correlation).all() for variant in results["attention"].children.values())
    counts = [results["attention"][name].attrs["parameters"] for name in ("n6k3m3", "n4k1m0", "n9k1m0")]
    assert counts == [8_851_977, 6_034_641, 6_476_937]


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_a_stopped_run_resumes_to_the_same_bits_on_other_threads(optimiser, tiny, tmp_path):
    steps = 4000 if torch.cuda.is_available() else 100
    settings = tiny | {"attention.training.mixture_steps": steps, "attention.profile_steps": [1, steps - 1]}
    settings["attention.training.optimiser"] = optimiser
    run(SWEEP, tmp_path / "whole", settings=settings, options=["--threads", 1])

    out = tmp_path / "resumed"
    stop_while_training(SWEEP, out, settings)
    run(SWEEP, out, settings=settings, options=["--threads", 3])
    assert not differences(tmp_path / "whole/results.h5", out / "results.h5")
    assert not list(out.glob("checkpoints/*"))
