"""`cocktail plan --out` says what a run would reuse, and why it would run the rest."""

import re
import shutil

import pytest
from scipy.io import wavfile

from support.attention import SWEEP
from support.programs import plan, run
from support.voices import RATE_HZ, buzz

RATE = "attention.training.learning_rate"


@pytest.fixture(scope="module")
def used(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("used")
    run(SWEEP, out, settings=tiny)
    return out


def changes(settings, out, *options):
    def listing():
        return {path: path.stat().st_mtime_ns for path in out.rglob("*")}

    before = listing()
    done = plan(SWEEP, settings, "--out", out, *(options or ["--check"]))
    assert done.returncode == 0, done.stderr
    assert listing() == before
    return done.stdout


def test_the_same_sweep_reuses_everything(tiny, used):
    assert "12 of 12 tasks are reused, and 0 would run" in changes(tiny, used)


@pytest.mark.parametrize("rates", ["0.01", "[0.003, 0.01]"])
def test_a_changed_setting_is_named_for_all_that_depends_on_it(rates, tiny, used, tmp_path):
    text = changes(tiny | {RATE: rates}, used, "--ranks", 1)
    tasks = "1 clean, 1 evaluation, 1 example, 1 likeness, 1 mixture, 1 separation"
    assert f"{tasks}, because {RATE} is 0.01 (before: 0.003)\n" in text
    log = run(SWEEP, shutil.copytree(used, tmp_path / "out"), settings=tiny | {RATE: rates}).stderr
    assert re.search(r"and (\d+) would run", text)[1] == re.search(r"(\d+) to run", log)[1]


def test_a_phase_that_is_now_skipped_is_named(tiny, used):
    assert "clean_steps is 0 (before: 4)" in changes(tiny | {"attention.training.clean_steps": 0}, used)


def test_a_changed_file_is_named(tiny, tmp_path):
    talker = shutil.copytree(tiny["attention.talkers.sp1"], tmp_path / "talker")
    settings = tiny | {"attention.talkers.sp1": talker}
    run(SWEEP, tmp_path / "out", settings=settings)
    wavfile.write(talker / "part2.wav", RATE_HZ, buzz(110, 25, 3))
    text = changes(settings, tmp_path / "out")
    assert "1 of 12 tasks are reused" in text
    assert "because an input file changed" in text
    assert f"{talker / 'part2.wav'} has changed" in text


def test_unfinished_tasks_and_an_unused_folder_are_told_apart(tiny, used, tmp_path):
    out = shutil.copytree(used, tmp_path / "out")
    next(out.glob("tasks/evaluation-*")).unlink()
    assert "1 evaluation, because the last run did not finish it" in changes(tiny, out)
    assert "because it is new to this folder" in changes(tiny, tmp_path / "unused")
    assert not (tmp_path / "unused").exists()
