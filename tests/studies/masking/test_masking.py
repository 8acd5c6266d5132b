"""The masking study through the command line, against NumPy and SciPy."""

import json
import shutil
from collections import Counter

import numpy as np
import pytest
import xarray as xr

from reference import masking as reference
from reference import masks
from support import programs
from support.masking import commonest_words, random_answers, speak_stories, write_rows, write_study
from support.results import differences

HEADER = "listener,listening,presentation,word,heard"
EXPECTED = {"masking.noise": "expected"}
SMALL = {"masking.grid": "{lc_db: [-10, -4], window_ms: 20, channels: 8}", "masking.bootstrap": 100}
FOILS = ["anchor", "pepper"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A folder with two stories, and their listed words: in each story some repeated ones and some single."""
    folder = tmp_path_factory.mktemp("study")
    listed = commonest_words(*([row[0] for row in times] for times in speak_stories(folder)), count=10)
    write_study(folder, listed + FOILS)
    return folder, listed


@pytest.fixture(scope="module")
def finished(study):
    programs.run(study[0] / "sweep.yaml", study[0] / "out", settings=EXPECTED)
    return study[0] / "out"


@pytest.fixture
def folder(study, finished, tmp_path):
    """A copy of the study and its finished tasks, to change."""
    return shutil.copytree(study[0], tmp_path / "study")


def load(out):
    with xr.open_datatree(out / "results.h5", engine="h5netcdf") as tree:
        return tree["masking"].to_dataset().load()


def run(folder, settings, **how):
    return programs.run(folder / "sweep.yaml", folder / "out", settings=settings, **how)


def test_results_match_numpy(study, finished):
    ours, theirs = load(finished), reference.run(study[0], "expected", 10_000, words_only=True)
    assert list(ours.word) == sorted(study[1])
    assert list(ours.foil) == FOILS
    assert list(ours.listening) == ["undirected", "directed"]
    assert ours.overlap.dims == ("measure", "channels", "window_ms", "lc_db", "word")
    assert ours.word_occurrences.max() > 1
    # In single precision a unit within about 1e-4 dB of its criterion may fall on the other side.
    assert np.mean(np.abs(ours.overlap - theirs["overlap"]) > 1e-12) < 0.005
    np.testing.assert_allclose(ours.heard, theirs["heard"])

    rng = np.random.default_rng(2)
    for listening, measure in np.ndindex(2, 2):
        test = ours.isel(listening=listening, measure=measure)
        strata = reference.default_strata(test.word_story.values, test.word_occurrences.values)
        peer = reference.analyse(test.overlap.values, test.heard.values, strata, 10_000, rng)
        for name in ("correlation", "partial_correlation"):
            np.testing.assert_allclose(test[name], peer[name], atol=1e-12)
        for name in ("p_value", "p_adjusted", "p_two_sided", "p_uncorrected"):
            np.testing.assert_allclose(test[name], peer[name], atol=0.03)  # Four standard errors.
        for axis, index in zip(reference.GRID, peer["searched"], strict=True):
            assert test[f"search_{axis}"][-1] == reference.GRID[axis][index]
        assert test.p_value == (1 + (test.null_minimum <= test.minimum_correlation + 1e-12).sum()) / 10_001
    assert ours.correlation.isnull().any()

    start = ours.partial_correlation.sel(channels=32, window_ms=20, lc_db=-4)
    np.testing.assert_allclose(ours.difference[0], start[0] - start[1], atol=1e-12)
    np.testing.assert_allclose(
        [ours.difference_low[0], ours.difference_high[0]], theirs["interval"], atol=0.03
    )


def test_words_and_listeners_are_described(study, finished):
    folder, listed = study
    ours = load(finished)
    stories = masks.equalise(*(reference.read_wav(folder / f"{name}.wav") for name in ("one", "two")))
    word = ours.sel(word=ours.attrs["example_word"])
    assert word.word_occurrences == 1
    span = [
        round(float(time) * 16000) for time in (word.word_position, word.word_position + word.word_duration)
    ]
    levels = (
        10
        * np.log10(np.mean(stories[:, slice(*span)] ** 2, axis=1))[[word.word_story - 1, 2 - word.word_story]]
    )
    np.testing.assert_allclose(
        [word.word_level, word.word_level_against_rival], [levels[0], levels[0] - levels[1]], atol=1e-4
    )

    halves = masks.block_energies(stories, masks.gammatones(32), 160)
    frames = np.round(ours.time.values * 100).astype(int) - 1
    np.testing.assert_allclose(
        ours.example_energy[:2], halves[:, frames] + halves[:, frames + 1], rtol=1e-3, atol=1e-9
    )
    spectral = word.overlap.sel(measure="spectral", channels=32, window_ms=20, lc_db=-4)
    assert ours.example_mask.min("story").mean() == pytest.approx(float(spectral))

    rows = [row for row in random_answers(listed + FOILS) if row[:2] == ("p10", "directed")]
    listener = ours.sel(listener="p10", listening="directed")
    assert listener.hit_rate == pytest.approx(np.mean([row[4] for row in rows if row[3] in listed]))
    assert listener.false_alarm_rate == pytest.approx(np.mean([row[4] for row in rows if row[3] in FOILS]))


def test_any_number_of_ranks_gives_the_same_bits(tmp_path):
    sweep = programs.ROOT / "sweeps" / "masking.yaml"
    programs.run(sweep, tmp_path / "one", options=["--threads", 1])
    programs.run(sweep, tmp_path / "three", ranks=3)
    assert differences(tmp_path / "one" / "results.h5", tmp_path / "three" / "results.h5") == []
    results = load(tmp_path / "one")
    assert results.attrs["simulated_listeners"] == results.attrs["synthetic_voices"] == 1
    assert results.attended_heard[0].mean() > results.attended_heard[1].mean()


def test_dashes_and_accents_in_a_spoken_text_lose_no_words(tmp_path):
    (tmp_path / "one.txt").write_text(
        "“The bread—warm as it was—left the café.” More bread came from the café."
    )
    (tmp_path / "two.txt").write_text(
        "Whales sing to other whales across the cold sea, all through the night."
    )
    stories = [{"voice": "rms", "text": f"{name}.txt"} for name in ("one", "two")]
    responses = {"simulate": {"words": ["bread", "warm", "café", "whales", "night"]}}
    sweep = tmp_path / "sweep.yaml"
    sweep.write_text(json.dumps({"masking": {"stimuli": {"pair": stories}, "responses": responses}}))
    programs.run(sweep, tmp_path / "out", settings=SMALL)
    counts = load(tmp_path / "out").word_occurrences.to_series().to_dict()
    assert counts == {"bread": 2, "warm": 1, "café": 2, "whales": 2, "night": 1}


def test_only_what_changed_is_run_again(folder):
    def new_tasks(settings):
        before = set((folder / "out" / "tasks").iterdir())
        run(folder, EXPECTED | settings)
        return Counter(path.name.split("-")[1] for path in set((folder / "out" / "tasks").iterdir()) - before)

    header, *rows = (folder / "answers.csv").read_text().splitlines()
    (folder / "answers.csv").write_text(
        "\r\n".join([header.upper(), *rows[::-1]]).replace(",", ";"), "utf-16"
    )
    assert not new_tasks({})
    on_answers = {"answers", "correlation", "search", "shuffles", "test", "contrast", "rivals", "holdout"}
    assert set(new_tasks({"masking.exclude_listeners": "p1"})) == on_answers
    assert new_tasks({"masking.grid.channels": "[8, 16, 24, 32, 64, 128]"})["slice"] == 1


def test_each_condition_uses_its_own_stimuli_and_attended_stories(study, folder):
    listed = study[1]
    stories = json.loads((folder / "sweep.yaml").read_text())["masking"]["stimuli"]["pair"]
    (folder / "sweep.yaml").write_text(
        json.dumps({"masking": {"stimuli": {"a": stories, "b": stories[::-1]}, "responses": "sheets"}})
    )
    (folder / "sheets").mkdir()
    rows = random_answers(listed)
    for stimulus, listening in (("a", "undirected"), ("b", "directed")):
        kept = [
            (*row, stimulus, "" if stimulus == "a" else 1 + (row[0] < "p3"))
            for row in rows
            if row[1] == listening
        ]
        write_rows(folder / "sheets" / f"{stimulus}.csv", f"{HEADER},stimulus,attended", kept)
    run(folder, SMALL | EXPECTED)
    ours = load(folder / "out")
    assert (ours.heard.notnull().values == [ours.word_stimulus == "a", ours.word_stimulus == "b"]).all()
    np.testing.assert_array_equal(ours.overlap[..., :20], ours.overlap[..., 20:])
    assert ours.p_value.notnull().all()

    # The first listed word is in the second story of b, which p1, p2 and p10 followed.
    word = ours.isel(word=20 + sorted(listed).index(listed[0]))
    ticks = word.ticks.sel(listening="directed", listener=["p1", "p2", "p10"]).sum()
    assert word.attended_heard.sel(attended="directed followed") == pytest.approx(
        float(ticks * 10 / 3 / word.word_occurrences)
    )


def test_a_stimulus_with_more_sheets_does_not_seem_better_heard(study, folder):
    stories = json.loads((folder / "sweep.yaml").read_text())["masking"]["stimuli"]["pair"]
    (folder / "sweep.yaml").write_text(
        json.dumps({"masking": {"stimuli": {"a": stories, "b": stories[::-1]}, "responses": "sheets.csv"}})
    )
    ticks = np.random.default_rng(1).integers(0, 2, len(study[1]))
    listeners = {("undirected", "a"): 3, ("undirected", "b"): 1, ("directed", "a"): 2, ("directed", "b"): 2}
    rows = [
        (f"p{listener}", listening, stimulus, word, tick)
        for (listening, stimulus), count in listeners.items()
        for listener in range(count)
        for word, tick in zip(study[1], ticks, strict=True)
    ]
    write_rows(folder / "sheets.csv", "listener,listening,stimulus,word,heard", rows)
    run(folder, SMALL | EXPECTED)
    ours = load(folder / "out")
    undirected, directed = (ours.sel(listening=name) for name in ("undirected", "directed"))
    np.testing.assert_allclose(undirected.heard[:20], 3 * undirected.heard[20:])
    np.testing.assert_allclose(undirected.score, directed.heard)
    np.testing.assert_allclose(undirected.correlation, directed.correlation, atol=1e-9)
    np.testing.assert_allclose(ours.difference, 0, atol=1e-9)


def test_few_words_are_enumerated_with_a_warning(folder):
    write_rows(
        folder / "answers.csv", HEADER, random_answers(["autumn", "coast", "lagoon", "bakery", "flour"])
    )
    assert "only 12 orders" in run(folder, SMALL).stderr
    ours = load(folder / "out")
    assert (ours.shuffles == 12).all()
    assert (ours.null_minimum.count("permutation") == 12).all()


@pytest.mark.parametrize(
    ("name", "change", "parts"),
    [
        ("one.csv", lambda text: text + "late,500,501\n", ["one.csv:", "'late'", "one.wav"]),
        ("two.csv", lambda text: text + "autumn,1,1.2\n", ["'autumn' is in both", "one.csv", "two.csv"]),
        ("answers.csv", lambda text: text[: text.rindex("p10")], ["answers.csv", "listener p10", "'pepper'"]),
        (
            "answers.csv",
            lambda _: f"{HEADER}\n1,a,1,autumn,1\n1,a,1,x,0",
            ["answers.csv", "autumn", "4 or more"],
        ),
        ("answers.csv", lambda text: text.replace(",1\n", ",0\n"), ["answers.csv", "every word"]),
        (
            "one.csv",
            lambda _: '"ooTextFile" "TextGrid" 0 1 1 "TextTier" "words" 0 1 0',
            ["one.csv", "no interval tier"],
        ),
        (
            "sweep.yaml",
            lambda text: text.replace("two.wav", "one.wav").replace("two.csv", "one.csv"),
            ["one.wav", "same"],
        ),
    ],
)
def test_bad_files_are_refused(folder, name, change, parts):
    (folder / name).write_text(change((folder / name).read_text()))
    message = run(folder, {}, status=2).stderr
    assert all(part in message for part in parts), message


@pytest.mark.parametrize(
    ("key", "value", "part"),
    [
        ("grid.window_ms", 12.3, "multiples of 0.5"),
        ("grid", "{lc_db: {from: -40, to: 40, step: 0.01}, channels: {from: 2, to: 99}}", "the limit is"),
        ("example_word", "autum", "did you mean 'autumn'"),
    ],
)
def test_bad_settings_are_refused(folder, key, value, part):
    assert part in run(folder, {f"masking.{key}": value}, status=2).stderr


def test_a_fine_grid_split_into_blocks_agrees_with_a_coarse_one(folder):
    coarse = load(folder / "out").overlap.sel(channels=[8], lc_db=[-10, -4])
    windows = "{from: 5, to: 80, step: 5}"
    grid = f"{{channels: 8, window_ms: {windows}, lc_db: {{from: -10, to: -4, step: 0.001}}}}"
    run(folder, EXPECTED | {"masking.grid": grid, "masking.permutations": 10, "masking.bootstrap": 100})
    with xr.open_datatree(folder / "out" / "results.h5", engine="h5netcdf") as tree:
        assert "masking/pair/channels8/block1" in tree["run"].task.values
        np.testing.assert_allclose(
            tree["masking"].overlap.sel(window_ms=coarse.window_ms, lc_db=[-10, -4]), coarse, atol=1e-12
        )
