"""Settings with several values: which results gain their dimensions, and what the points share."""

import itertools
import resource
import shutil
import subprocess
from collections import Counter

import pytest
import xarray as xr

from cocktail_analysis.report import write_report
from cocktail_analysis.results import read_results
from support import programs
from support.masking import commonest_words, speak_stories, write_study

SMALL = {
    "masking.grid": "{lc_db: [-10, -4, 2], window_ms: 20, channels: 8}",
    "masking.permutations": 99,
    "masking.bootstrap": 100,
}
SIMULATE = "masking.responses.simulate"
#: By the names of their dimensions.
REAL_AXES = {
    "snr_db": ("masking.snr_db", [0, 6]),
    "start_lc_db": ("masking.start.lc_db", [-10, 2]),
    "duration": ("masking.duration", ["sounding", "all"]),
}


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    listed = commonest_words(*([row[0] for row in times] for times in speak_stories(folder)), count=10)
    return write_study(folder, [*listed, "anchor"])


@pytest.fixture(scope="module")
def swept(sweep):
    """The output folder of REAL_AXES, and what its run printed."""
    out = sweep.parent / "swept"
    return out, programs.run(sweep, out, settings=SMALL | dict(REAL_AXES.values()))


def load(out, group="masking"):
    with xr.open_datatree(out / "results.h5", engine="h5netcdf") as tree:
        return tree[group].to_dataset().load()


def assert_axes(results, axes, expected):
    """`expected` gives, for names of datasets with spaces between them, the axes that those have."""
    for names, own in expected.items():
        for name in names.split():
            assert set(results[name].dims) & set(axes) == set(own), name


def assert_points_equal_lone_runs(sweep, out, settings, axes, scratch, group="masking"):
    """Only the spoken or decoded stories are reused, so each lone run computes its own point."""
    whole = load(out, group)
    for values in itertools.product(*(values for _, values in axes.values())):
        shutil.rmtree(scratch, ignore_errors=True)
        shutil.copytree(out, scratch)
        for task in (scratch / "tasks").iterdir():
            if not task.name.startswith("masking-story"):
                task.unlink()
        keys = (key for key, _ in axes.values())
        programs.run(sweep, scratch, settings=settings | dict(zip(keys, values, strict=True)))
        alone, point = load(scratch, group), whole.sel(dict(zip(axes, values, strict=True)), drop=True)
        assert len(alone) > 1
        for name, array in alone.items():
            xr.testing.assert_equal(point[name].reindex_like(array), array)


def test_a_result_gains_just_the_dimensions_that_it_depends_on(swept):
    expected = {
        "heard ticks stratum word_level word_story predictor_value predictor_p answer_heard": [],
        "overlap correlation minimum_lc_db p_value null_minimum held_out_p": ["snr_db", "duration"],
        "search_lc_db p_uncorrected difference": REAL_AXES,
        "example_mask": ["snr_db", "start_lc_db"],
    }
    assert_axes(load(swept[0]), REAL_AXES, expected)


def test_each_point_equals_the_run_of_that_point_alone(sweep, swept, tmp_path):
    assert_points_equal_lone_runs(sweep, swept[0], SMALL, REAL_AXES, tmp_path / "alone")


def test_shared_work_is_done_and_reported_once(swept):
    out, done = swept
    tasks = Counter(path.name.split("-")[1] for path in (out / "tasks").iterdir())
    expected = {"spectrum": 2, "levels": 1, "answers": 1, "slice": 4, "shuffles": 4, "search": 8}
    assert {kind: tasks[kind] for kind in expected} == expected
    assert done.stderr.count("foils: anchor") == 1
    assert done.stdout.count("masking: 20 words, 1 foils") == 8


def test_settings_of_simulated_listeners_are_axes(sweep, tmp_path):
    axes = {
        "words": (f"{SIMULATE}.words", [6, 9]),
        "slope": (f"{SIMULATE}.slope", [-1, 0]),
        "simulate_presentations": (f"{SIMULATE}.presentations", [1, 2]),
    }
    settings = SMALL | {"masking.responses": "{simulate: {}}"}
    programs.run(sweep, tmp_path / "out", settings=settings | dict(axes.values()))
    results = load(tmp_path / "out")
    expected = {
        "overlap word_level stratum": ["words"],
        "presentations": ["words", "simulate_presentations"],
        "heard p_value": axes,
    }
    assert_axes(results, axes, expected)
    assert list(results.word_story.count("word")) == [12, 18]
    assert_points_equal_lone_runs(sweep, tmp_path / "out", settings, axes, tmp_path / "alone")


def test_power_keeps_its_own_axes_apart_from_those_of_the_simulation(sweep, tmp_path):
    axes = {
        "simulate_slope": (f"{SIMULATE}.slope", [-1, 0]),
        "simulate_measure": (f"{SIMULATE}.measure", ["temporal", "spectral"]),
    }
    settings = SMALL | {
        "masking.responses": "{simulate: {}}",
        "masking.power": "{slope: [-2, -0.5], words: 6, listeners: 4, studies: 20, permutations: 49}",
    }
    programs.run(sweep, tmp_path / "out", settings=settings | dict(axes.values()))
    assert_axes(load(tmp_path / "out"), axes, {"heard": axes})
    power = load(tmp_path / "out", "masking/power")
    assert power["power"].dims == ("test", "slope", "words", "listeners", "simulate_measure")
    assert_points_equal_lone_runs(
        sweep, tmp_path / "out", settings, axes, tmp_path / "alone", "masking/power"
    )


def test_frequencies_that_cross_at_one_point_are_refused(sweep, tmp_path):
    settings = {"masking.low_hz": [80, 3000], "masking.high_hz": [2000, 5000]}
    assert "is 2000 where low_hz is 3000" in programs.run(sweep, tmp_path, status=2, settings=settings).stderr


def test_more_blocks_of_shuffles_than_a_process_may_open_files_are_added_up(sweep, tmp_path):
    most_files = 14
    command = programs.command(
        sweep, tmp_path, settings=SMALL | {"masking.permutations": 2_600_000}, options=["--threads", 1]
    )
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files)),
    )
    assert done.returncode == 0, done.stderr
    # Standard input, output and error are open too.
    assert len(list(tmp_path.glob("tasks/masking-shuffles-*"))) > most_files - 3
    results = load(tmp_path)
    assert (results.null_minimum.count("permutation") == results.shuffles).all()
    assert (results.shuffles == 2_600_000).all()


@pytest.mark.parametrize(
    "swept",
    [{"low_hz": [80, 90, 100]}, {"responses.simulate.listeners": [2, 3], "responses.simulate.words": 3}],
)
def test_points_with_other_frequencies_or_conditions_are_reported(swept, tmp_path):
    swept = swept | {
        "grid": "{lc_db: [-4], window_ms: [20], channels: [32]}",
        "permutations": 100,
        "bootstrap": 100,
    }
    settings = {f"masking.{key}": value for key, value in swept.items()}
    programs.run(programs.ROOT / "sweeps/masking.yaml", tmp_path, settings=settings)
    results = read_results(tmp_path / "results.h5")
    assert results["/masking"].sizes["frequency"] == 32
    if "low_hz" in swept:
        assert results["/masking"].frequency_label[0].values == pytest.approx(swept["low_hz"])
    assert "Swept settings" in write_report(results, tmp_path / "report").read_text()
