"""The command and what it writes."""

import csv
import re
import shutil

import h5py
import numpy as np
import pandas as pd
import pytest

from cocktail_analysis.cli import main
from cocktail_analysis.report import build_sections, write_report
from cocktail_analysis.section import Table, Verdict
from cocktail_analysis.tables import write_table
from cocktail_analysis.text import cell
from support import programs

DOCS = programs.ROOT / "docs"


def only(results, study):
    return {path: group for path, group in results.items() if path in ("/", "/run") or path.startswith(study)}


def test_the_command_prints_the_page_and_needs_no_torch(report):
    folder, done = report
    assert done.stdout.splitlines()[-1] == str(folder / "index.html")
    assert "matplotlib" in done.stderr
    assert not re.search(r"\| +torch\b", done.stderr)
    assert "Warning" not in done.stderr


def test_the_files_are_those_that_the_manual_lists(report, controls_report, corpus_report):
    folders = report[0], controls_report, corpus_report
    manual = (DOCS / "report.md").read_text()
    figures, tables = (re.search(f"## {name}\n(.*?)\n## ", manual, re.S)[1] for name in ("Figures", "Tables"))
    listed = {
        f"figures/{name}.{kind}"
        for name in re.findall(r"^\| `(\w+)`", figures, re.M)
        for kind in ("pdf", "png")
    }
    listed |= {f"tables/{name}.csv" for name in re.findall(r"^\| `(\w+)`", tables, re.M)}
    listed = {name for name in listed if not re.search("_settings|_validation", name)}  # See test_swept.py.
    assert {str(path.relative_to(folder)) for folder in folders for path in folder.glob("*/*")} == listed
    page = "".join((folder / "index.html").read_text() for folder in folders)
    assert set(re.findall(r'href="((?:figures|tables)/.*?)"', page)) == listed


def test_the_page_stands_alone_and_runs_from_claims_to_provenance(report):
    page = (report[0] / "index.html").read_text()
    assert set(re.findall(r'src="(.{15})', page)) == {"data:image/png;", "data:audio/wav;"}
    assert re.findall(r'<section id="(\w+)"', page) == [
        "claims",
        "attention",
        "controls",
        "masking",
        "gdmm",
        "provenance",
    ]
    assert "one training seed" not in page


def test_tables_hold_the_files_values(report, results):
    trials = pd.read_csv(report[0] / "tables/attention_trials.csv", index_col=[0, 1, 2, 3])
    expected = results["/attention/n4k1m0"].sel(repeat=1, condition="S2", trial=2)
    row = trials.loc["n4k1m0", 1, "S2", 2]
    assert row["r_attend_sp2_with_sp1"] == pytest.approx(expected["correlation"].values[1, 0])
    assert row["caveats"] == "synthetic voices"
    cost = pd.read_csv(report[0] / "tables/cost.csv")
    assert cost["seconds"].sum() == pytest.approx(float(results["/run"]["seconds"].sum()))


def test_cells_on_the_page_keep_the_digits_that_matter():
    values = [0.00049995, -0.6851, 148.31, 32.0, np.inf, np.nan]
    assert list(map(cell, values)) == ["0.0005", "−0.685", "148.3", "32", "inf", "undefined"]


def test_users_text_stays_text(results, tmp_path):
    label = r"=1+1 <b>$\nonsense{$ a/b"
    data = results["/masking"].isel(listening=[0]).assign_coords(listening=[label]).drop_dims("contrast")
    results["/masking"] = data.drop_vars(["example_mask", "null_minimum"])
    results["/"].attrs["sweep"] = "</pre><i>"
    page = write_report(only(results, "/masking"), tmp_path).read_text()
    assert "&lt;b&gt;$" in page
    assert "<b>$" not in page
    assert "<i>" not in page
    assert (tmp_path / "figures/masking_listening1.pdf").exists()
    assert set(pd.read_csv(tmp_path / "tables/masking_heard.csv")["listening"]) == {f"'{label}"}


def test_a_word_that_two_stimuli_list_keeps_both_its_rows(results):
    data = results["/masking"]
    results["/masking"] = data.assign_coords(word=["twice", "twice", *data["word"].values[2:]])
    (section,) = build_sections(only(results, "/masking"))
    heard = next(table.rows for table in section.tables if table.name == "masking_heard")
    rows = heard.query("word == 'twice' and listening == 'undirected'")
    assert list(rows["number"]) == [1, 2]
    assert list(rows["heard"]) == list(data["heard"].values[0, :2])


def test_no_text_cell_starts_a_formula_and_numbers_stay_numbers(tmp_path):
    words = ["=a", "+a", "-a", "@a", "\t=a", 'a,"b";=c']
    write_table(Table("words", "", pd.DataFrame({"word": words, "r": -0.5})), tmp_path)
    with open(tmp_path / "words.csv", newline="") as file:
        rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC))
    assert rows[1:] == [[word, -0.5] for word in ["'=a", "'+a", "'-a", "'@a", "'\t=a", 'a,"b";=c']]


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ({}, "is an HDF5 file, but not the results.h5"),
        ({"format": "cocktail", "format_version": 2}, "has format version 2, and this program reads up to 1"),
        ({"format": "cocktail", "format_version": 1}, "damaged"),
    ],
)
def test_other_hdf5_files_are_refused(tmp_path, capsys, attributes, message):
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file.attrs.update(attributes)
    assert main([str(tmp_path / "other.h5"), "--out", str(tmp_path / "report")]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "report").exists()


def test_other_mistakes_are_refused(results_file, tmp_path, capsys):
    cut = tmp_path / "cut.h5"
    cut.write_bytes(results_file.read_bytes()[:5000])
    mistakes = {
        "does not exist": [tmp_path / "absent.h5", "--out", tmp_path],
        "is not a file": [tmp_path, "--out", tmp_path],
        "cannot be read as HDF5": [cut, "--out", tmp_path],
        "trials of n4k0m0, n4k1m0": [results_file, "--out", tmp_path, "--variant", "n9k1m0"],
        "hold no named pair": [results_file, "--out", tmp_path, "--pair", "a+b"],
        "hold no setting to pick": [results_file, "--out", tmp_path, "--at", "batch=4"],
        "Not a directory": [results_file, "--out", cut],
    }
    for message, arguments in mistakes.items():
        assert main(list(map(str, arguments))) == 2
        assert message in capsys.readouterr().err


def test_a_half_finished_sweep_reports_what_it_has(results, tmp_path):
    results["/"].attrs["complete"] = 0
    results["/run"]["seconds"][5:] = np.nan
    results["/attention"] = results["/attention"].drop_vars(["perfect_ami", "mixture_correlation"])
    for name in ("ami", "correlation", "squared_error"):
        results["/attention/n4k0m0"][name][:] = np.nan
        results["/attention/n4k1m0"][name][1] = np.nan
        results["/attention/n4k1m0"][name][:, :, 0] = np.nan
    results["/attention/n4k1m0"]["example_recovered"][:] = np.nan
    results["/masking"] = results["/masking"][
        ["word_story", "heard", "ticks", "presentations", "hit_rate", "false_alarm_rate"]
    ]
    results["/gdmm"] = results["/gdmm"].where(False)

    page = write_report(results, tmp_path).read_text()
    assert "This sweep is unfinished (5 of " in page
    assert "with 2 test trials and 1 training seed" in page
    assert not (tmp_path / "figures/attention_fig2_trial.png").exists()
    claims = pd.read_csv(tmp_path / "tables/claims.csv", index_col="study")
    assert set(claims.loc["gdmm", "verdict"]) == {Verdict.NO_DATA}
    assert set(claims.loc["attention", "caveats"]) == {
        "one training seed; synthetic voices; not the paper's training recipe; FeatureNet at chance; "
        "unfinished sweep"
    }


def test_a_sweep_without_stage_conditions_does_not_judge_the_stages(results):
    for path in ("/attention/n4k0m0", "/attention/n4k1m0"):
        results[path] = results[path].sel(condition=["none", "all"])
    section, _ = build_sections(only(results, "/attention"), "n4k1m0")
    assert "n4k1m0" in section.claims[0].measure
    assert [c.verdict for c in section.claims if c.statement.startswith("Early")] == [Verdict.NO_DATA]
    assert not [plot.name for plot in section.plots if re.search("fig[456]", plot.name)]


def test_the_examples_of_the_manual_run_and_agree(results_file, tmp_path, monkeypatch, capsys):
    (tmp_path / "results").mkdir()
    with h5py.File(shutil.copy(results_file, tmp_path / "results"), "r+") as file:
        file.move("attention/n4k1m0", "attention/n6k3m3")
        expected = file["attention/n6k3m3/ami"][:, 4].mean()
    monkeypatch.chdir(tmp_path)
    for example in re.findall(r"```python\n(.*?)```", (DOCS / "results.md").read_text(), re.S):
        exec(example, {})
    assert [float(line) for line in capsys.readouterr().out.split()] == pytest.approx(
        [expected] * 2, rel=1e-5
    )


def test_the_manual_names_everything_in_the_file(results):
    manual = (DOCS / "results.md").read_text()
    for group in only(results, "/attention").values():
        assert not [name for name in (*group.variables, *group.attrs) if f"`{name}`" not in manual]
