"""The files that `cocktail stimulus` writes, for spoken stories and for recorded ones."""

import json
import os
import shutil
import subprocess
from collections import Counter
from itertools import pairwise

import h5py
import numpy as np
import pytest
from scipy.io import wavfile

from support import programs
from support.listening import (
    build,
    debian_program,
    files_of,
    read_rows,
    read_wav,
    read_words,
    write_experiment,
)
from support.masking import write_rows

EXAMPLE = programs.ROOT / "sweeps/listening"
RATE_HZ = 16_000

LIST_WORDS = """
form Words
  sentence stem
endform
sound = Read from file: stem$ + ".wav"
seconds = Get total duration
grid = Read from file: stem$ + ".TextGrid"
end = Get end time
appendInfoLine: seconds, tab$, end
intervals = Get number of intervals: 1
for i to intervals
  label$ = Get label of interval: 1, i
  start = Get start time of interval: 1, i
  end = Get end time of interval: 1, i
  appendInfoLine: label$, tab$, start, tab$, end
endfor
"""


def recorded_experiment(folder, stories, **keys):
    stimuli = {"pair": {"stories": stories, "related": str(EXAMPLE / "paper_and_tunnel_related.txt")}}
    (folder / "experiment.yaml").write_text(json.dumps({"stimuli": stimuli} | keys))
    return folder / "experiment.yaml"


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    lab = tmp_path_factory.mktemp("example") / "lab"
    assert build(EXAMPLE / "experiment.yaml", lab).stderr == ""
    return lab


@pytest.fixture(scope="module", params=["salt_and_clock", "paper_and_tunnel", "libri26_male", "lj_female"])
def stimulus(request, tmp_path_factory):
    """The folder of one stimulus."""
    if "_and_" in request.param:
        return request.getfixturevalue("example") / "stimuli" / request.param
    stems = [request.getfixturevalue("test_data") / "narratives" / f"{request.param}_{x}" for x in "AB"]
    folder = tmp_path_factory.mktemp(request.param)
    stories = [{"audio": f"{stem}.flac", "words": f"{stem}.TextGrid"} for stem in stems]
    build(recorded_experiment(folder, stories), folder / "lab")
    return folder / "lab/stimuli/pair"


def sound(folder, name):
    rate_hz, samples = read_wav(folder / f"{name}.wav")
    assert (rate_hz, samples.ndim) == (RATE_HZ, 1)
    return samples


def in_words(words, samples):
    inside = np.zeros(samples, bool)
    for _, start, end in words:
        inside[round(start * RATE_HZ) : round(end * RATE_HZ)] = True
    return inside


def test_the_stories_are_equal_and_their_sum_does_not_clip(stimulus):
    first, second, mixture = (sound(stimulus, name) for name in ("story1", "story2", "mixture"))
    assert np.sum(first**2, dtype=float) == pytest.approx(np.sum(second**2, dtype=float), rel=1e-5)
    np.testing.assert_array_equal(first + second, mixture)
    assert 0.3 < np.abs(mixture).max() < 0.9


def test_word_times_agree_with_where_the_sound_is(stimulus):
    for name in ("story1", "story2"):
        power = sound(stimulus, name).astype(float) ** 2
        inside = in_words(read_words(stimulus / f"{name}.TextGrid"), power.size)
        assert power[~inside].mean() < 0.01 * power[inside].mean()
        stray = {lag: power[~np.roll(inside, lag * RATE_HZ // 1000)].sum() for lag in (-100, 0, 100)}
        assert stray[0] < min(stray[-100], stray[100]) / 2


def test_the_reported_coincidence_is_that_of_the_textgrids(stimulus):
    size = sound(stimulus, "mixture").size
    talkers = sum(in_words(read_words(stimulus / f"story{n}.TextGrid"), size).astype(int) for n in (1, 2))
    silent, alone, _ = np.bincount(np.trim_zeros(talkers)) / RATE_HZ
    before, after = (
        row for row in read_rows(stimulus / "../../pauses.csv") if row["stimulus"] == stimulus.name
    )
    assert float(after["coincidence"]) == pytest.approx(silent / (silent + alone), abs=1e-3)
    assert float(after["alone_s"]) == pytest.approx(alone, abs=1e-2)
    assert float(after["coincidence"]) > float(before["coincidence"])
    assert float(after["alone_s"]) < float(before["alone_s"])
    assert float(after["tail_s"]) < 0.1


def test_the_checklist_keeps_the_papers_rules(stimulus):
    counts = [Counter(word for word, _, _ in read_words(stimulus / f"story{n}.TextGrid")) for n in (1, 2)]
    key = {
        row["word"]: (row["story"], int(row["occurrences"])) for row in read_rows(stimulus / "checklist.csv")
    }
    found = {word: (counts[0][word], counts[1][word]) for word in key}
    assert Counter((a > 0, b > 0) for a, b in found.values()) == {(1, 0): 12, (0, 1): 12, (0, 0): 24}
    assert sorted(a for a, _ in found.values()) == sorted(b for _, b in found.values())
    assert key == {word: ("1" if a else "2" if b else "foil", a + b) for word, (a, b) in found.items()}


@pytest.fixture(scope="module")
def bursts(tmp_path_factory):
    """Two recordings whose words are bursts of noise over a faint hiss: a folder, and each word's samples."""
    folder, random, words = tmp_path_factory.mktemp("bursts"), np.random.default_rng(1), {}
    labels = [
        ["apple", "melon", "peach", 'a"b', "señor", "lemon"],
        ["chair", "table", "shelf", "bench", "stool"],
    ]
    for story, gaps in enumerate([[0.5, 3, 0.05, 0.3, 0.8, 0.3], [2, 0.3, 0.6, 0.1, 1.5]]):
        parts, rows = [], []
        for word, gap in zip(labels[story], gaps, strict=True):
            parts.append(random.normal(0, 1e-4, round(gap * RATE_HZ)))
            words[word] = random.normal(0, 0.1, random.integers(5000, 15000))
            start = sum(map(len, parts))
            parts.append(words[word])
            rows.append((word, start / RATE_HZ, (start + parts[-1].size) / RATE_HZ))
        parts.append(np.zeros(800))
        wavfile.write(folder / f"{story}.wav", RATE_HZ, np.concatenate(parts).astype(np.float32))
        write_rows(folder / f"{story}.csv", "word,start_s,end_s", rows)
        write_rows(folder / f"{story}_few.csv", "word,start_s,end_s", [*rows[:2], rows[-1]])
    return folder, words


def build_bursts(folder, out, times="", **keys):
    stories = [{"audio": f"{n}.wav", "words": f"{n}{times}.csv", "topic": f"thing {n}"} for n in (0, 1)]
    done = build(recorded_experiment(folder, stories, checklist={"words": 2}, **keys), out)
    return out / "stimuli/pair", done


@pytest.mark.parametrize("align", [True, False])
def test_each_word_keeps_its_very_samples(bursts, tmp_path, align):
    stimulus, _ = build_bursts(bursts[0], tmp_path, pauses={"align": align})
    seen = []
    for name in ("story1", "story2"):
        samples, words = sound(stimulus, name), read_words(stimulus / f"{name}.TextGrid")
        for word, start, end in words:
            moved, original = samples[round(start * RATE_HZ) : round(end * RATE_HZ)], bursts[1][word]
            np.testing.assert_allclose(moved / moved.std(), original / original.std(), atol=1e-5)
            seen.append(word)
        longest = max(after[1] - before[2] for before, after in pairwise(words))
        assert (longest <= 1.22) == align
    assert seen == list(bursts[1])


def test_speech_without_word_times_is_not_cut_as_a_pause(bursts, tmp_path):
    stimulus, done = build_bursts(bursts[0], tmp_path, "_few")
    assert "loud sound lies outside all words" in done.stderr
    samples = sound(stimulus, "story1")
    word, start, end = read_words(stimulus / "story1.TextGrid")[0]
    gain = samples[round(start * RATE_HZ) : round(end * RATE_HZ)].std() / bursts[1][word].std()
    whole = read_wav(bursts[0] / "0.wav")[1]
    assert np.sum(samples**2) / gain**2 == pytest.approx(np.sum(whole**2), rel=1e-4)


def test_a_noisy_recordings_background_goes_on_through_added_silence(bursts, tmp_path):
    folder = shutil.copytree(bursts[0], tmp_path / "noisy")
    samples = read_wav(folder / "0.wav")[1]
    hiss = np.random.default_rng(2).normal(0, 0.01, samples.size)
    wavfile.write(folder / "0.wav", RATE_HZ, (samples + hiss).astype(np.float32))
    stimulus, _ = build_bursts(folder, tmp_path / "lab")
    samples = sound(stimulus, "story1")
    inside = in_words(read_words(stimulus / "story1.TextGrid"), samples.size)
    pauses = samples[~inside] / samples[inside].std()
    levels = pauses[: pauses.size // 800 * 800].reshape(-1, 800).std(axis=1)
    np.testing.assert_allclose(levels, 0.1, rtol=0.3)


def test_whispers_words_are_drawn_only_if_timed_and_are_never_foils(bursts, tmp_path):
    folder = shutil.copytree(bursts[0], tmp_path / "whisper")
    words = [
        {"word": row["word"], "start": float(row["start_s"]), "end": float(row["end_s"])}
        for row in read_rows(folder / "0.csv")
    ]
    untimed = [{"word": word} for word in ("apple", "melon", "peach", "harbour")]
    (folder / "0.csv").write_text(json.dumps({"segments": [{"words": words + untimed}]}))
    stories = [{"audio": f"{n}.wav", "words": f"{n}.csv", "topic": f"thing {n}"} for n in (0, 1)]
    stimuli = {"pair": {"stories": stories, "foils": ["harbour", "harbor", "anchor"]}}
    build(write_experiment(folder, stimuli=stimuli, checklist={"words": 2, "foils": 1}), folder / "lab")
    key = {row["word"]: row["story"] for row in read_rows(folder / "lab/stimuli/pair/checklist.csv")}
    assert {word for word, story in key.items() if story != "2"} == {"señor", "lemon", "anchor"}


def test_praat_opens_the_textgrids(example, bursts, tmp_path):
    (tmp_path / "words.praat").write_text(LIST_WORDS)
    grids = [
        *example.glob("stimuli/*/*.TextGrid"),
        *build_bursts(bursts[0], tmp_path / "lab")[0].glob("*.TextGrid"),
    ]
    assert len(grids) == 6
    for grid in grids:
        command = [
            debian_program("praat"),
            "--no-pref-files",
            "--run",
            tmp_path / "words.praat",
            grid.with_suffix(""),
        ]
        lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        seconds, end = map(float, lines[0].split("\t"))
        labels, starts, ends = zip(*(line.split("\t") for line in lines[1:]), strict=True)
        assert (float(starts[0]), starts[1:], float(ends[-1])) == (0, ends[:-1], end)
        assert end == pytest.approx(seconds, abs=1e-6)
        timed = zip(labels, map(float, starts), map(float, ends), strict=True)
        assert [word for word in timed if word[0]] == read_words(grid)


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    folder = tmp_path_factory.mktemp("short")
    build(write_experiment(folder), folder / "lab")
    return folder


def test_the_same_seed_gives_the_same_files_from_anywhere_on_any_cores(short, tmp_path):
    core = str(min(os.sched_getaffinity(0)))
    build(write_experiment(tmp_path), tmp_path / "again", prefix=["taskset", "-c", core])
    assert files_of(tmp_path / "again") == files_of(short / "lab")


def test_a_rerun_keeps_answers_and_edits_and_refuses_other_stimuli(short, tmp_path):
    lab = shutil.copytree(short / "lab", tmp_path / "lab")
    (lab / "answers/listener-1.csv").write_text("precious")
    (lab / "masking.yaml").write_text("edited")
    expected = files_of(lab)
    (lab / "stimuli/farm/story1.wav").unlink()
    assert "masking.yaml was changed, and is kept" in build(short / "experiment.yaml", lab).stderr
    done = build(short / "experiment.yaml", lab, status=2, settings={"seed": 2})
    assert "holds answers" in done.stderr
    assert files_of(lab) == expected


def test_another_seed_draws_other_words_and_sets_the_old_files_aside(short, tmp_path):
    lab = shutil.copytree(short / "lab", tmp_path / "lab")
    assert "different experiment" in build(short / "experiment.yaml", lab, settings={"seed": 2}).stderr
    (earlier,) = (lab / "earlier").iterdir()
    assert files_of(earlier) == files_of(short / "lab")
    assert read_rows(lab / "stimuli/farm/checklist.csv") != read_rows(earlier / "stimuli/farm/checklist.csv")


def test_an_odd_name_reaches_the_masking_study(short, tmp_path):
    name = 'né: #1 "x" {y}'
    stimuli = json.loads(write_experiment(tmp_path).read_text())["stimuli"]
    done = build(write_experiment(tmp_path, stimuli={name: stimuli["farm"]}), tmp_path / "lab")
    assert "confounded" in done.stderr
    settings = {"masking.responses": "{simulate: {words: 4}}", "masking.grid.channels": 8}
    programs.run(tmp_path / "lab/masking.yaml", tmp_path / "out", settings=settings)
    with h5py.File(tmp_path / "out/results.h5") as file:
        assert set(file["masking/word_stimulus"].asstr()) == {name}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stimuli": '{"../up": {}}'}, "starts with a letter or digit"),
        ({"stimuli.farm.foils": "null"}, "needs `foils` or a `related` text"),
        ({"stimuli.farm.foils": "[ice cream]"}, "'ice cream' is not one word"),
        ({"listening": "[directed, undirected]"}, "must be [undirected, directed]"),
        ({"checklist.words": 40}, "too few"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(short, tmp_path, settings, message):
    done = build(short / "experiment.yaml", tmp_path / "lab", status=2, settings=settings)
    assert message in done.stderr
    assert not (tmp_path / "lab").exists()


def test_files_that_are_not_ours_are_not_overwritten(short, tmp_path):
    (tmp_path / "masking.yaml").write_text("mine")
    assert "is in the way" in build(short / "experiment.yaml", tmp_path, status=2).stderr
    assert files_of(tmp_path) == {"masking.yaml": b"mine"}


def test_what_the_voice_says_for_a_number_or_abbreviation_is_no_foil(tmp_path):
    experiment = write_experiment(tmp_path)
    text = tmp_path / "farm1.txt"
    text.write_text(text.read_text() + " Dr. Brown's well-known mule cost $5.")
    foils = "[doctor, dollars, sailors, anchor, pasture, harbour]"
    (tmp_path / "related.txt").write_text("The saddle.")
    settings = {"stimuli.farm.foils": foils, "stimuli.farm.related": tmp_path / "related.txt"}
    build(experiment, tmp_path / "lab", settings=settings)
    folder = tmp_path / "lab/stimuli/farm"
    said = [word[0] for word in read_words(folder / "story1.TextGrid")][-7:]
    assert said == ["doctor", "brown's", "well-known", "mule", "cost", "five", "dollars"]
    listed = {row["word"] for row in read_rows(folder / "checklist.csv") if row["story"] == "foil"}
    assert listed == {"anchor", "pasture", "harbour", "saddle"}
