"""What goes beyond the paper, against planted answers and the raw arrays."""

import base64
import io
import re

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.io import wavfile

from cocktail_analysis.attention.controls.separation import wav_files
from cocktail_analysis.report import build_sections
from cocktail_analysis.section import Verdict

PLAIN, BOTH, EARLY, LATE = (f"/attention/n4k0m0{end}" for end in ("", "-noskips-channels", "-S1", "-S4"))
#: The ratios are stored in ascending order, so these are index 0 of every trailing axis.
SHOWN = {"pair": "low+mid", "tmr_db": 0, "unattended": "one"}


@pytest.fixture(scope="module")
def raw(controls_file):
    """A dataset as NumPy has it, at a condition if one is named."""

    def read(group, name, condition=None):
        with h5py.File(controls_file) as file:
            values = file[group][name][:].astype(float)
            return (
                values[:, list(file[group]["condition"]).index(condition.encode())] if condition else values
            )

    return read


@pytest.fixture(scope="module")
def cell(controls_report):
    """A column's value in the one row of a table that has these labels."""

    def read(table, column, **labels):
        rows = pd.read_csv(controls_report / f"tables/{table}.csv")
        return rows[(rows[list(labels)] == pd.Series(labels)).all(axis=1)][column].item()

    return read


def claim(sections, start):
    (found,) = (c for section in sections for c in section.claims if c.statement.startswith(start))
    return found


def alone(results):
    """The point that the report shows, as a sweep without the axes would hold it."""
    return {
        path: g.sel({a: x for a, x in SHOWN.items() if a in g.dims}, drop=True) for path, g in results.items()
    }


def test_tables_hold_the_means_of_the_right_cells(raw, cell):
    second = {"variant": "n4k0m0", "pair": "'-Hi+mid"}
    far = second | {"tmr_db": 6, "unattended": "mean"}
    shares = raw(PLAIN, "shapley")[..., 1, 1, 1].mean(axis=(0, 2))
    early = (shares[0] + shares[1] - shares[2] - shares[3]) / 2
    follows = raw(PLAIN, "selectivity")[:, 2, ..., 1].mean(axis=(0, 1))
    fixed = raw("attention", "fixed_gain_correlation")[..., 1, 1].mean(axis=0)
    none = raw(PLAIN, "correlation", "none")[:, :2, ..., 1, 0, 0].mean(axis=(0, 1))
    cells = [
        (cell("attention_shapley", "shapley", stage="S2", **far), shares[1]),
        (cell("attention_shapley", "shapley", stage="sum", **far), shares.sum()),
        (cell("attention_shapley", "shapley", stage="early less late", **far), early),
        (cell("attention_ratios", "shapley_advantage", **far), early),
        (
            cell("attention_ratios", "ami_without_attention", **far),
            raw(PLAIN, "ami", "none")[..., 1, 1, 1].mean(),
        ),
        (cell("attention_ratios", "fixed_gain_r", **far), fixed.trace() / 2),
        (cell("attention_selectivity", "r_target", stage="S3", **second), follows.trace() / 2),
        (cell("attention_selectivity", "r_masker", stage="S3", **second), follows[::-1].trace() / 2),
        (
            cell("attention_unattended", "r_without_attention", variant="n4k0m0", unattended="mean"),
            none.trace() / 2,
        ),
        (
            cell("attention_separation", "sp2_db", **second),
            raw(PLAIN, "si_sdr_improvement")[..., 1, 1].mean(),
        ),
        (
            cell("attention_profile", "ami", step=8, stage="S1", unattended="mean", **second),
            raw(PLAIN, "profile_ami")[:, 1, 2, :, 1, 1].mean(),
        ),
    ]
    found, expected = zip(*cells, strict=True)
    assert found == pytest.approx(expected, abs=1e-6)


def test_the_trials_that_a_pair_lacks_do_not_count(raw, cell, controls_report):
    ami = raw(PLAIN, "ami", "all")[..., 0, 0, 0]
    assert np.isnan(ami[:, 2]).all()
    row = {"variant": "n4k0m0", "pair": "low+mid"}
    assert cell("attention_pairs", "trials", **row) == 2
    assert cell("attention_pairs", "ami", **row) == pytest.approx(ami[:, :2].mean())
    for name in ("trials", "clips"):
        rows = pd.read_csv(controls_report / f"tables/attention_{name}.csv")
        assert rows.groupby("pair")["trial"].nunique().to_dict() == {"low+mid": 2, "'-Hi+mid": 3}


def test_controls_are_paired_by_seed_and_kept_out_of_the_papers_claims(controls):
    results = alone(controls)
    # Seeds differ far more than networks do, so only a paired test can tell those apart.
    seeds = {PLAIN: [1, 2], BOTH: [0.7, 1.69], EARLY: [0.9, 1.9], LATE: [0.4, 1.42]}
    for path, amis in seeds.items():
        results[path]["ami"].loc[:, "all"] = np.array(amis)[:, None]
        results[path]["ami"].loc[:, "none"] = 0
    paper, beyond = build_sections(results)
    rows = next(table.rows for table in beyond.tables if table.name == "attention_controls")
    row = rows.set_index("variant").loc["n4k0m0-noskips-channels"]
    expected = stats.ttest_rel(seeds[BOTH], seeds[PLAIN]).confidence_interval()
    assert (row["ami_change_low"], row["ami_change_high"]) == pytest.approx(tuple(expected), abs=1e-5)
    assert row["lowers_ami"] == Verdict.HOLDS
    low, high = stats.ttest_rel(seeds[EARLY], seeds[LATE]).confidence_interval()
    assert claim([beyond], "Trained with 1 gate").here == f"0.490 [{low:.3f}, {high:.3f}]"
    assert paper.claims[0].here.startswith("1.500")
    assert not [c for c in paper.claims if "every variant" in c.statement]
    assert list(paper.tables[0].rows["variant"]) == ["n4k0m0"]


@pytest.mark.parametrize(("sign", "verdict"), [(1, Verdict.HOLDS), (-1, Verdict.CONTRADICTED)])
def test_verdicts_follow_planted_effects(controls, sign, verdict):
    for path in (EARLY, LATE):
        del controls[path]
    for data in (controls[PLAIN], controls[BOTH]):
        data["shapley"][:] = 0 * data["shapley"] - sign * data["stage"]
        for name in ("ami", "profile_ami", "correlation", "selectivity", "untrained_selectivity"):
            data[name] *= 0
        data["ami"].loc[:, "all"] += 9 * sign
        data["profile_ami"] += sign * data["profile_gated"].sel(stage=2, drop=True).astype(float)
        data["correlation"].loc[{"unattended": "mean"}] += sign
        data["selectivity"].loc[{"stage": 4, "attended": "sp1", "source": "sp1"}] += sign
        data["si_sdr_improvement"][:] = 0 * data["si_sdr_improvement"] + sign
    _, beyond = build_sections(controls)
    assert [c.verdict for c in beyond.claims] == [verdict] * 14


def test_another_pair_and_a_control_can_be_shown(controls, raw):
    paper, beyond = build_sections(controls, "n4k0m0-S4", "-Hi+mid")
    assert paper.claims[0].measure.startswith("Mean AMI that attention adds in n4k0m0;")
    assert paper.claims[0].here.startswith(
        f"{raw(PLAIN, 'ami', 'all')[..., 0, 0, 1].mean():.3f}".replace("-", "−")
    )
    point = ("talkers -Hi+mid", "target-to-masker ratio 0 dB", "unattended gain: one")
    assert paper.claims[0].marks == (*point, "not the paper's training recipe", "FeatureNet at chance")
    assert "a control, not the paper's network" in paper.plots[2].marks
    assert claim([beyond], "Early stages have").verdict is Verdict.NO_DATA


def test_a_louder_target_does_not_pass_for_attention(controls):
    results = {path: g.sel(tmr_db=[6]) if "tmr_db" in g.dims else g for path, g in controls.items()}
    results[PLAIN]["ami"][:] = 1
    sections = build_sections(results)
    assert claim(sections, "Attention selects the").verdict is Verdict.NO_DATA
    assert claim(sections, "Attention helps").verdict is Verdict.INCONCLUSIVE


def test_an_unfinished_sweep_of_controls_alone_is_drawn_and_judges_nothing_of_the_papers(controls):
    del controls[PLAIN], controls[BOTH]
    for data in (controls[EARLY], controls[LATE]):
        for name in (name for name in data if "pair" in data[name].dims):
            data[name].loc[{"pair": "low+mid"}] = np.nan
        data["selectivity"][:] = np.nan
    paper, beyond = build_sections(controls)
    assert not paper.claims
    assert "talkers -Hi+mid" in paper.summary
    assert claim([beyond], "Attention selects for every pair").verdict is Verdict.INCONCLUSIVE
    drawn = {plot.name: plot.draw() for plot in paper.plots + beyond.plots}
    assert len(drawn["attention_controls"].axes) == 2
    assert not {"attention_selectivity", "attention_overview"} & set(drawn)


def test_a_file_without_the_controls_datasets_gets_the_papers_section_whole(results):
    expected = build_sections(results)[0]
    for group in (group for path, group in results.items() if path.startswith("/attention")):
        for name in list(group.variables):
            if re.match("fixed_gain|example_audio|si_sdr|has_gate|talker|sample", name):
                del group[name]
        for name in ("skips", "frozen", "gates", "unattended_gain"):
            group.attrs.pop(name, None)
    found, *others = build_sections(results)
    assert [section.name for section in others] == ["masking", "gdmm"]
    assert (found.summary, found.claims) == (expected.summary, expected.claims)
    assert [plot.name for plot in found.plots if plot.draw().axes] == [plot.name for plot in expected.plots]
    assert [table.name for table in found.tables] == [table.name for table in expected.tables]


def test_the_page_plays_the_files_sounds_with_one_gain(controls_report, raw):
    page = (controls_report / "index.html").read_text()
    files = [wavfile.read(io.BytesIO(base64.b64decode(x))) for x in re.findall('wav;base64,(.*?)"', page)]
    rates, found = zip(*files, strict=True)
    expected = np.vstack([raw("attention", "example_audio")[:, 0], raw(PLAIN, "example_audio")[..., 0]])
    assert rates == (11_200,) * 3
    np.testing.assert_allclose(found, expected * 0.7 * 2**15 / np.abs(expected).max(), atol=0.51)


def test_silence_stays_silent():
    (file,) = wav_files({"quiet": np.zeros(5)}, 8000).values()
    assert wavfile.read(io.BytesIO(file))[1].tolist() == [0] * 5


def test_each_control_has_its_own_cost(cell, controls):
    part, seconds = "attention/-Hi+mid/n4k0m0-S4", controls["/run"]["seconds"]
    expected = float(seconds[seconds["task"].str.startswith(part)].sum())
    assert cell("cost", "seconds", part=part) == pytest.approx(expected)
