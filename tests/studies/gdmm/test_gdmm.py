import itertools

import h5py
import numpy as np
import pytest
import xarray as xr

from reference import gdmm
from support import programs, results

SWEEP = programs.ROOT / "sweeps/gdmm.yaml"
SMALL = {"repeats": 2, "training_rows": 400, "test_rows": 501, "mixing_fraction": [0, 0.2]}


def run(out, ranks=None, **settings):
    """The study's results, and what the program logged."""
    done = programs.run(SWEEP, out, ranks=ranks, settings={f"gdmm.{k}": v for k, v in settings.items()})
    with xr.open_datatree(out / "results.h5") as tree:
        return tree["gdmm"].to_dataset().load(), done.stderr


def weak_less_strong(found):
    excess = found.relative_error.sel(mixing_fraction=0.2).mean("repeat")
    return excess.sel(attention="weak") - excess.sel(attention="strong")


def test_the_shipped_sweep_has_the_papers_baselines_and_effect(tmp_path):
    found, _ = run(tmp_path)
    assert found.error.dims == ("attention", "repeat", "mixing_fraction")
    assert found.error.shape == (2, 10, 11)
    baseline = found.error.sel(mixing_fraction=0, drop=True)
    assert baseline.mean("repeat").sel(attention=["strong", "weak"]).values == pytest.approx(
        [0.08, 0.23], abs=0.01
    )
    assert weak_less_strong(found) > 0.03
    xr.testing.assert_equal(found.baseline_error, baseline)
    xr.testing.assert_allclose(found.relative_error, (found.error - baseline) / (0.5 - baseline))


def test_the_effect_reverses_when_only_candidates_are_mixed(tmp_path):
    found, _ = run(tmp_path, mixing_fraction=0.2, mixing_mode="[gist, candidates]", repeats=3)
    assert weak_less_strong(found).sel(mixing_mode="gist") > 0.03
    assert weak_less_strong(found).sel(mixing_mode="candidates") < -0.02


def test_scores_match_numpy_in_double_precision_on_the_same_models_and_rows(tmp_path):
    betas, gammas = [0.2, 1], [0, 5, np.inf]
    found, _ = run(tmp_path, repeats=2, test_rows=1001, mixing_fraction=0, beta=betas, gamma=gammas)
    with h5py.File(next(tmp_path.glob("tasks/gdmm-fit-*.h5"))) as file:
        parameters, rows = file["parameters"][...], file["test_rows"][...].astype(float)
    for repeat, beta, gamma in itertools.product(range(2), betas, gammas):
        weight, classes, mean, covariance = np.split(parameters[repeat], [1, 3, 11], axis=1)
        model = gdmm.Mixture(weight[:, 0], classes, mean, covariance.reshape(4, 8, 8))
        error, choice = gdmm.score(model, rows[repeat], [gdmm.STRONG, (beta, gamma)])
        ours = found.sel(repeat=repeat, beta=beta, gamma=gamma, mixing_fraction=0)
        assert ours.error.values == pytest.approx(error, abs=1e-6)
        # Where all gains are below rounding, the strict choice may differ; the decision does not.
        assert ours.signal_choice.values[0] == pytest.approx(choice[0], abs=0.01)
        assert ours.signal_choice.values[1] == pytest.approx(choice[1], abs=0.01 if gamma == np.inf else 1e-6)


def test_a_wider_grid_runs_only_its_new_points_and_adds_axes_last(tmp_path):
    narrow, _ = run(tmp_path, **SMALL | {"repeats": 10})
    wider = {
        "repeats": 11,
        "mixing_fraction": [0, 0.1, 0.2],
        "rotation_deg": [0, 22],
        "mixing_mode": "[swap, all]",
    }
    wide, log = run(tmp_path, **SMALL | wider)
    assert "24 tasks, 21 to run" in log  # 2 blocks × 2 rotations × (a fit, a baseline, 2 fractions × 2 modes)
    assert wide.error.dims == (*narrow.error.dims, "rotation_deg", "mixing_mode")
    same = wide.sel(repeat=narrow.repeat, mixing_fraction=[0, 0.2], rotation_deg=22, mixing_mode="all")
    np.testing.assert_array_equal(same.error, narrow.error)
    np.testing.assert_array_equal(same.relative_error, narrow.relative_error)
    assert len(np.unique(wide.error.sel(attention="weak", mixing_fraction=0.2))) == 11 * 2 * 2


def test_ranks_change_nothing(tmp_path):
    run(tmp_path / "one", **SMALL, rotation_deg=[0, 22])
    run(tmp_path / "three", ranks=3, **SMALL, rotation_deg=[0, 22])
    assert results.differences(tmp_path / "one/results.h5", tmp_path / "three/results.h5") == []
