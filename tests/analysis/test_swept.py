"""The report of sweeps in which settings are axes."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
import yaml

from cocktail_analysis.report import build_sections, write_report
from cocktail_analysis.results import InputError, read_results
from cocktail_analysis.swept.figures import is_logarithmic
from support import programs
from support.stacking import stack

SMALL = Path(__file__).with_name("small.yaml")
AXES = {
    "attention": {
        ("mixture_steps", "attention.training.mixture_steps"): [6, 3],
        ("learning_rate", "attention.training.learning_rate"): [0.000965489312, 0.01],
        ("clean_steps", "attention.training.clean_steps"): [2, 0],
    },
    "masking": {
        ("start_window_ms", "masking.start.window_ms"): [18.0, 10.0],
        ("simulate_words", "masking.responses.simulate.words"): [8, 12],
    },
    "gdmm": {("noise_features", "gdmm.noise_features"): ["independent", "copies"]},
}
CUTS = {
    "attention": {"attention.variants.k": 0},
    "masking": {"masking.power.studies": 2, "masking.bootstrap": 100},
    "gdmm": {"gdmm.repeats": 3},
}
BEST = (3, 0.01, 0)


def plant_validation(results, point):
    """The point BEST ends lowest on average. Others are lower at an earlier step, or in one seed."""
    losses = [[0.9, 0.4], [0.9, 0.4]] if point == BEST else [[0.1, 0.3], [0.1, 0.7]]
    loss = xr.DataArray(losses, {"repeat": [0, 1], "validation_step": [2, point[0]]})
    group = results["/attention/n4k0m0"]
    results["/attention/n4k0m0"] = group.assign(validation_loss=loss, validation_ami=loss / 2)


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    """For each study, the results of each point, run alone."""
    found = {}
    for study, axes in AXES.items():
        folder = tmp_path_factory.mktemp(study)
        text = SMALL.read_text().replace("../..", str(programs.ROOT))
        (folder / "sweep.yaml").write_text(yaml.safe_dump({study: yaml.safe_load(text)[study]}))
        found[study] = {}
        for point in product(*axes.values()):
            settings = CUTS[study] | {key: label for (_, key), label in zip(axes, point, strict=True)}
            programs.run(folder / "sweep.yaml", folder / "out", settings=settings, options=["--threads", 1])
            found[study][point] = read_results(folder / "out/results.h5")
    for point, results in found["attention"].items():
        plant_validation(results, point)
    return found


@pytest.fixture
def swept(alone):
    return lambda study: {
        path: group.copy(deep=True) for path, group in stack(alone[study], study, AXES[study]).items()
    }


def options(study, point):
    return [f"{name}={label}" for (name, _), label in zip(AXES[study], point, strict=True)]


def noted(section, note):
    rows = section.tables[0].rows
    return [tuple(row[:3]) for row in rows[rows["note"].str.contains(note)].itertuples(index=False)]


def sorted_rows(table):
    """The words' order, and so their numbers, may differ."""
    rows = table.rows.drop(columns="number", errors="ignore")
    return rows.sort_values("word", kind="stable", ignore_index=True) if "word" in rows else rows


@pytest.mark.parametrize("study", AXES)
def test_each_point_is_reported_as_if_it_had_run_alone(study, alone, swept):
    results = swept(study)
    for point, single in alone[study].items():
        _, *sections = build_sections(results, at=options(study, point))
        for found, expected in zip(sections, build_sections(single), strict=True):
            assert found.summary == expected.summary.replace("0.000965489312", "0.000965489")
            assert [(c.here, c.verdict) for c in found.claims] == [
                (c.here, c.verdict) for c in expected.claims
            ]
            assert [plot.name for plot in found.plots] == [plot.name for plot in expected.plots]
            for table, other in zip(found.tables, expected.tables, strict=True):
                pd.testing.assert_frame_equal(sorted_rows(table), sorted_rows(other), check_dtype=False)
                assert len(table.marks) == len(other.marks) + len(point)


def test_the_best_point_ends_with_the_lowest_validation_loss_whatever_the_test_scores(swept):
    results = swept("attention")
    variant = results["/attention/n4k0m0"]
    variant["squared_error"].loc[dict(zip(("mixture_steps", "learning_rate"), BEST, strict=False))] = 100
    comparison, paper, *_ = build_sections(results)
    assert noted(comparison, "best") == noted(comparison, "shown") == [BEST]
    assert paper.claims[0].marks[-3:] == ("mixture steps = 3", "learning rate = 0.01", "clean steps = 0")
    rows = comparison.tables[0].rows
    assert sorted(rows["validation_loss"]) == pytest.approx([0.4] + 7 * [0.5])
    first = variant.isel(mixture_steps=0, learning_rate=0, clean_steps=0).sel(condition="all")
    assert rows["test_ami"][0] == pytest.approx(float(first["ami"].mean()), rel=1e-4)
    assert rows["test_loss"][0] == pytest.approx(float(first["squared_error"].mean()), rel=1e-4)


def test_at_fixes_some_settings_and_the_best_is_chosen_among_the_rest(swept):
    results = swept("attention")
    losses = results["/attention/n4k0m0"]["validation_loss"]
    losses.loc[{"mixture_steps": 3, "learning_rate": 0.000965489312, "clean_steps": 2}] -= 0.05
    comparison = build_sections(results, at=["attention.training.learning_rate=9.65489e-4"])[0]
    assert noted(comparison, "shown") == [(3, 0.000965489312, 2)]
    assert noted(comparison, "best") == [BEST]


def test_without_validation_clips_no_point_is_best(swept):
    results = swept("attention")
    results["/attention/n4k0m0"] = results["/attention/n4k0m0"].drop_dims("validation_step")
    comparison = build_sections(results)[0]
    assert (noted(comparison, "best"), noted(comparison, "shown")) == ([], [(6, 0.000965489312, 2)])
    assert (
        "No point is called best, because the sweep sets no attention.validation_clips" in comparison.summary
    )


@pytest.mark.parametrize("key", ["attention.validation_clips", "attention.test_clips"])
def test_points_with_different_clips_have_no_best(key, swept):
    results = swept("attention")
    attributes = results["/attention"].attrs
    attributes["axes"] = attributes["axes"].replace("attention.training.clean_steps", key)
    comparison = build_sections(results)[0]
    assert not noted(comparison, "best")
    assert "gives the points different clips" in comparison.summary


@pytest.mark.parametrize(
    ("at", "message"),
    [
        (["batch=4"], "give NAME=VALUE for one of mixture_steps, learning_rate, clean_steps"),
        (["learning_rate"], "give NAME=VALUE"),
        (["learning_rate=0.001"], "the results hold 0.000965489, 0.01"),
        (["mixture_steps=many"], "the results hold 6, 3"),
        (["mixture_steps=6", "mixture_steps=3"], "two values of mixture_steps"),
    ],
)
def test_a_point_that_the_results_lack_is_refused(at, message, swept):
    with pytest.raises(InputError, match=message):
        build_sections(swept("attention"), at=at)


@pytest.mark.parametrize("study", AXES)
def test_an_unfinished_point_is_reported_and_is_never_best(study, swept):
    results = swept(study)
    results["/"].attrs["complete"] = 0
    (name, _), labels = list(AXES[study].items())[-1]
    for group in results.values():
        for key, array in group.items():
            if name in array.dims and array.dtype.kind == "f":
                group[key] = array.where(array[name] != labels[1])
    comparison = build_sections(results)[0]
    assert set(comparison.tables[0].rows.query("note != ''")[name]) == {labels[0]}
    _, section, *_ = build_sections(results, at=[f"{name}={labels[1]}"])
    assert {claim.verdict for claim in section.claims} <= {"No data"}


@pytest.mark.parametrize("study", AXES)
def test_the_page_shows_the_comparison_and_the_manual_lists_its_files(study, swept, tmp_path):
    page = write_report(swept(study), tmp_path).read_text()
    assert re.findall(r'<section id="(\w+)"', page)[1:3] == [f"{study}_settings", study]
    assert ("<td>0.000965489</td>" in page) == ("attention_validation.pdf" in page) == (study == "attention")
    manual = (programs.ROOT / "docs/report.md").read_text()
    assert not [path for path in tmp_path.glob("*/*") if f"| `{path.stem}` |" not in manual]


def test_the_headlines_are_those_of_each_point(alone, swept):
    rows = build_sections(swept("masking"))[0].tables[0].rows
    row = rows.set_index(list(rows.columns[:4])).loc[18, 12, "directed", "spectral"]
    test = alone["masking"][18, 12]["/masking"].sel(listening="directed", measure="spectral")
    assert row["start_partial_r"] == test["partial_correlation"].sel(window_ms=20, lc_db=-4, channels=32)
    assert (row["minimum_correlation"], row["p_value"]) == (test["minimum_correlation"], test["p_value"])

    rows = build_sections(swept("gdmm"))[0].tables[0].rows
    errors = alone["gdmm"]["copies",]["/gdmm"]["relative_error"]
    strong, weak = errors.sel(mixing_fraction=0.2, mixing_mode="all", gamma=0.33).mean("repeat").values
    assert rows["gap"][1] == pytest.approx(weak - strong)


def test_an_axis_is_logarithmic_where_its_values_are_so_spaced():
    assert all(map(is_logarithmic, [np.geomspace(3e-4, 1e-2, 4), [8, 2, 4], [1, 3, 10, 30]]))
    assert not any(map(is_logarithmic, [[500, 1000, 1500, 2000], [0, 1, 10], [-9, -3, -1], [10, 12, 15]]))
