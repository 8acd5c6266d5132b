"""Power planning, from the shipped sweep cut down."""

import shutil

import numpy as np
import pytest
import xarray as xr
from scipy.special import expit

from cocktail_analysis.masking.power import power_parts
from support import programs

SWEEP = programs.ROOT / "sweeps/power.yaml"
#: One cell, that of the planted effect, so that the corrected test is an ordinary one.
SMALL = {
    "masking.grid": "{lc_db: -10, window_ms: 20, channels: 32}",
    "masking.responses.simulate.max_occurrences": 1,
    "masking.responses.simulate.words": 80,
    "masking.power": "{slope: [-0.4, 0], words: [6, 24], listeners: [1, 8], studies: 600, bootstrap: 100}",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("power")
    programs.run(SWEEP, folder, settings=SMALL)
    return folder


def read_power(folder):
    return xr.load_dataset(folder / "results.h5", group="masking/power", engine="h5netcdf")


def simulate_power(overlaps, slope, words, listeners, studies=1000):
    """The listener of docs/masking.md again, with a permutation test in NumPy."""
    random, found = np.random.default_rng(1), 0
    for _ in range(studies):
        z = np.concatenate([random.choice(story, words, replace=False) for story in overlaps])
        z = (z - z.mean()) / z.std()
        odds = -0.5 + random.normal(0, 0.5, (listeners, 1)) + random.normal(0, 0.5, z.size) + slope * z
        heard = random.binomial(3, 1 - 0.95 * (1 - expit(odds))).sum(0)
        within_stories = random.permuted(np.tile(heard.reshape(2, words), (199, 1, 1)), axis=2)
        shuffles = within_stories.reshape(199, -1)
        found += (1 + np.sum(shuffles @ z <= heard @ z + 1e-9)) / 200 <= 0.05
    return found / studies


def test_power_agrees_with_an_independent_simulation(folder):
    results = xr.open_datatree(folder / "results.h5")
    masking, power = results["masking"], results["masking/power/power"]
    overlap = masking["overlap"].sel(measure="temporal").values.ravel()
    overlaps = [overlap[masking["word_story"].values == story] for story in (1, 2)]
    for words, listeners in ((6, 1), (6, 8), (24, 1)):
        ours = float(power.sel(test="undirected", slope=-0.4, words=words, listeners=listeners))
        # Three standard errors of the difference.
        assert ours == pytest.approx(simulate_power(overlaps, -0.4, words, listeners), abs=0.078)
    assert np.all(np.abs(power.sel(test="undirected", slope=0) - 0.05) < 0.027)
    assert np.all(power.sel(test="difference", slope=0, listeners=8) < 0.025)
    assert power.sel(test="difference", slope=-0.4, words=24, listeners=8) > 0.2


def test_a_point_depends_on_its_own_settings_alone(folder, tmp_path):
    def power_of(out, **changes):
        point = {"masking.power.slope": -0.4, "masking.power.words": 6, "masking.power.listeners": 1}
        programs.run(SWEEP, out, settings=SMALL | point | changes)
        return float(read_power(out)["power"].sel(test="undirected").item())

    out = shutil.copytree(folder, tmp_path / "out")
    for finished in out.rglob("*masking-power*"):
        finished.unlink()
    expected = read_power(folder)["power"].sel(test="undirected", slope=-0.4, words=6, listeners=1)
    assert power_of(out) == expected
    assert power_of(out, **{"masking.responses.simulate.presentations": 12}) > expected


def test_the_report_names_the_fewest_listeners(folder):
    power = read_power(folder)
    power["power"].loc[{"slope": -0.4}] = [[[0.5, 0.8], [0.9, 1]], [[0.1, 0.79], [np.nan, 0.9]]]
    needed = power_parts(power, ())[1][0].rows
    assert needed.values.tolist() == [
        ["undirected", -0.4, "8", "1"],
        ["difference", -0.4, "over 8", "unfinished"],
    ]


def test_the_figure_marks_the_level_of_each_test(folder):
    (plot,), _ = power_parts(read_power(folder), ())
    assert [panel.lines[-1].get_ydata()[0] for panel in plot.draw().axes] == [0.05, 0.8, 0.025, 0.8]


def test_more_words_than_the_stories_have_are_refused(folder):
    done = programs.run(SWEEP, folder, status=2, settings=SMALL | {"masking.power.words": 500})
    assert "500 are wanted" in done.stderr
