"""A report replaces an earlier report, whole, and nothing else."""

import re
import subprocess
import sys

import pytest

from cocktail_analysis.report import write_report
from cocktail_analysis.results import InputError, read_results
from support.files import files_in, write_files
from support.programs import ROOT, run

FIRST_RELEASE_PAGE = b'<title>Cocktail report</title><section id="provenance"><a href="tables/claims.csv">'


@pytest.fixture(scope="module")
def gdmm_file(tmp_path_factory):
    out = tmp_path_factory.mktemp("gdmm")
    run(ROOT / "sweeps/gdmm.yaml", out, settings={"gdmm.mixing_fraction": "[0, 0.2]", "gdmm.repeats": 2})
    return out / "results.h5"


@pytest.fixture
def gdmm(gdmm_file):
    return read_results(gdmm_file)


def linked(folder):
    return {
        "index.html",
        *re.findall(r'href="((?:figures|tables)/.*?)"', (folder / "index.html").read_text()),
    }


@pytest.mark.parametrize("name", ["index.html", "tables/claims.csv", "figures/gdmm_fig3_confounder.png"])
def test_a_foreign_file_in_the_way_is_refused(name, gdmm, tmp_path):
    own = write_files(tmp_path, {name: b"<title>Listening experiment</title>"})
    with pytest.raises(InputError, match=f"{name}' is in the way"):
        write_report(gdmm, tmp_path)
    assert files_in(tmp_path) == own


def test_an_earlier_report_is_replaced_whole_and_the_user_s_files_stay(report, gdmm, tmp_path):
    write_files(tmp_path, files_in(report[0]))
    own = write_files(
        tmp_path, {"notes.txt": b"a", "tables/masking_mine.csv": b"b", "figures/poster.pdf": b"c"}
    )
    write_report(gdmm, tmp_path)
    assert "tables/masking_heard.csv" in linked(report[0]) - linked(tmp_path)
    assert files_in(tmp_path).keys() == linked(tmp_path) | own.keys()


def test_a_report_of_the_first_release_is_replaced_with_what_it_left_of_others(gdmm, tmp_path):
    tables = {f"tables/{name}.csv": b"old" for name in ("claims", "gdmm_gaps", "masking_heard", "mine")}
    write_files(tmp_path, tables | {"index.html": FIRST_RELEASE_PAGE})
    write_report(gdmm, tmp_path)
    assert files_in(tmp_path).keys() == linked(tmp_path) | {"tables/mine.csv"}
    assert [name for name, data in files_in(tmp_path).items() if data == b"old"] == ["tables/mine.csv"]


def test_an_interrupted_report_leaves_the_earlier_one(report, gdmm, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = write_files(tmp_path, files_in(report[0]))
    monkeypatch.setattr("cocktail_analysis.report.write_table", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_report(gdmm, tmp_path)
    assert files_in(tmp_path) == before


def test_the_report_needs_no_file_locks(gdmm_file, fault, tmp_path, monkeypatch):
    monkeypatch.delenv("HDF5_USE_FILE_LOCKING", raising=False)
    locking = [sys.executable, "-c", "import h5py, sys; h5py.File(sys.argv[1])", gdmm_file]
    with fault("NO_LOCKS"):
        assert b"unable to lock" in subprocess.run(locking, capture_output=True).stderr
        command = [sys.executable, "-m", "cocktail_analysis", gdmm_file, "--out", tmp_path]
        subprocess.run(command, cwd=ROOT / "analysis", check=True)
