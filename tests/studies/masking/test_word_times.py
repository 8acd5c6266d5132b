"""Word times and answers as aligners and spreadsheets hold them, through the command line."""

import itertools
import json
import shutil
import subprocess

import numpy as np
import pytest
from scipy.io import wavfile
from scipy.signal import fftconvolve

from support import programs
from support.listening import build, read_rows, read_wav, read_words, write_experiment
from support.masking import commonest_words, random_answers, speak_stories, write_rows, write_study
from support.results import differences

HEADER = "listener,listening,presentation,word,heard"
SMALL = {
    "masking.grid": "{lc_db: [-10, -4], window_ms: 20, channels: 8}",
    "masking.bootstrap": 100,
    "masking.permutations": 99,
}
FOILS = ["anchor", "pepper"]
NARRATIVES = ["libri26_male_A", "libri26_male_B", "lj_female_A", "lj_female_B"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """A finished study's folder, its listed words, and the first story's word times."""
    folder = tmp_path_factory.mktemp("study")
    times = speak_stories(folder)
    listed = commonest_words(*([row[0] for row in rows] for rows in times), count=10)
    programs.run(write_study(folder, listed + FOILS), folder / "out", settings=SMALL)
    return folder, listed, times[0]


@pytest.fixture
def folder(study, tmp_path):
    return shutil.copytree(study[0], tmp_path / "study")


def run(folder, status=0, **settings):
    settings = SMALL | {f"masking.{key}": value for key, value in settings.items()}
    return programs.run(folder / "sweep.yaml", folder / "out", settings=settings, status=status).stderr


def assert_same_results(folder, other):
    assert differences(folder / "out/results.h5", other / "out/results.h5") == []


def as_labels(rows):
    return "".join(f"{start}\t{end}\t{word}\n" for word, start, end in rows)


def as_mfa(rows):
    lines = [f"{start},{end},{word},{kind},a\n" for kind in ("words", "phones") for word, start, end in rows]
    return "Begin,End,Label,Type,Speaker\n" + "".join(lines)


def as_whisper(rows):
    words = [{"word": f" {word.title()},", "start": start, "end": end} for word, start, end in rows]
    last_s = rows[-1][2]
    flawed = [{"word": "1984"}, {"word": "uh", "start": 1, "end": 1}]
    return json.dumps(
        {
            "segments": [
                {"words": words},
                {"words": [*flawed, {"word": "bye", "start": last_s, "end": last_s + 0.9}]},
            ]
        }
    )


@pytest.mark.parametrize("export", [as_labels, as_mfa, as_whisper])
def test_an_aligners_export_gives_the_same_results(study, folder, export):
    (folder / "one.csv").write_text(export(study[2]))
    assert "pair: 10 listed words in story 1 and 10 in story 2; foils: anchor, pepper" in run(folder)
    assert_same_results(folder, study[0])


def test_a_wide_table_of_crosses_gives_the_same_results(study, folder):
    words, sheets = study[1] + FOILS, {}
    for *sheet, _, heard in random_answers(words):
        sheets.setdefault(tuple(sheet), []).append("x" if heard else "")
    header = ",".join(["listener,listening,presentation", *words])
    write_rows(folder / "answers.csv", header, [(*sheet, *ticks) for sheet, ticks in sheets.items()])
    run(folder)
    assert_same_results(folder, study[0])


def test_a_near_miss_is_refused_until_it_is_named_a_foil(study, folder):
    write_study(folder, [*study[1], "lagon"])
    assert "'lagon' is near 'lagoon'" in run(folder, status=2)
    assert "foils: lagon" in run(folder, foils="[Lagon]")
    assert f"lists '{study[1][0]}', but" in run(folder, status=2, foils=f"[lagon, {study[1][0]}]")


def test_a_story_without_listed_words_is_refused(study, folder):
    write_study(folder, study[1][10:] + FOILS)
    assert "one.csv: holds no listed word" in run(folder, status=2)


def test_swapped_answers_are_refused(study, folder):
    rows = [(*row[:4], 1 if row[3] in FOILS else 1 - row[4]) for row in random_answers(study[1] + FOILS)]
    write_rows(folder / "answers.csv", HEADER, rows)
    assert "100% of foils are ticked" in run(folder, status=2)


def test_a_column_that_everyone_ticks_is_refused_until_it_is_named_a_foil(study, folder):
    rows = [
        (*row[:4], {"consent": 1, "anchor": 0, "pepper": int(row[0] == "p1")}.get(row[3], row[4]))
        for row in random_answers([*study[1], *FOILS, "consent"])
    ]
    write_rows(folder / "answers.csv", HEADER, rows)
    assert 'everyone ticks ["consent"]' in run(folder, status=2)
    assert "foils: anchor, consent, pepper" in run(folder, foils="[consent]")


def test_a_misspelt_occurrence_is_refused_or_shown(study, folder):
    write_study(folder, [*study[1], "printing"])
    rows = list(study[2])
    spare = [index for index, row in enumerate(rows) if row[0] not in study[1]]
    for slip, status in (("printting", 2), ("prinding", 0)):
        for index, word in zip(spare, ("printing", slip), strict=False):
            rows[index] = (word, *rows[index][1:])
        write_rows(folder / "one.csv", "word,start,end", rows)
        assert f"'{slip}' in " in run(folder, status=status)


@pytest.mark.parametrize("responses", ["sheets", "sheets/answers.csv"])
def test_a_key_beside_the_answers_is_used_if_it_lists_their_words(study, folder, responses):
    (folder / "sheets").mkdir()
    (folder / "answers.csv").rename(folder / "sheets/answers.csv")
    key = folder / "sheets/checklist.csv"
    write_rows(key, "word,story", [(word, "foil") for word in study[1] + FOILS])
    assert "is a foil, but story" in run(folder, status=2, responses=folder / responses)
    write_rows(key, "word,story", [("zebra", 1)])
    assert f"{key} is passed over, since it lists other words" in run(folder, responses=folder / responses)


def test_a_key_in_a_shared_folder_goes_to_the_stimulus_whose_words_it_lists(study, folder):
    stories = "[{audio: one.wav, words: one.csv}, {audio: two.wav, words: two.csv}]"
    (folder / "sweep.yaml").write_text(
        f"masking: {{stimuli: {{a: {stories}, b: {stories}}}, responses: answers.csv}}"
    )
    lists = {"a": study[1][::2], "b": study[1][1::2]}
    rows = [(*row, name) for name, words in lists.items() for row in random_answers(words)]
    write_rows(folder / "answers.csv", f"{HEADER},stimulus", rows)
    write_rows(folder / "checklist.csv", "word,story", [(word, "foil") for word in lists["b"]])
    log = run(folder, status=2)
    assert f"a: {folder}/checklist.csv is passed over" in log
    assert f"b: the answer key is {folder}/checklist.csv" in log
    assert "is a foil, but story" in log


def test_a_labs_answers_are_held_to_its_key(tmp_path):
    lab = tmp_path / "lab"
    build(write_experiment(tmp_path), lab)
    keys = {name: read_rows(lab / "stimuli" / name / "checklist.csv") for name in ("farm", "town")}
    rows = [
        (*row, name) for name, key in keys.items() for row in random_answers([row["word"] for row in key], 2)
    ]
    write_rows(lab / "answers/all.csv", f"{HEADER},stimulus", rows)
    assert programs.plan(lab / "masking.yaml", {}, "--check").returncode == 0

    word = next(row["word"] for row in keys["town"] if row["story"] == "2")
    for path, part in (
        (lab / "stimuli/town/story2.TextGrid", "holds it 0 time(s)"),
        (lab / "answers/all.csv", "'zebra' is not in the answer key"),
    ):
        path.write_text(path.read_text().replace(word, "zebra"))
        done = programs.plan(lab / "masking.yaml", {}, "--check")
        assert done.returncode == 2
        assert part in done.stderr
        assert "town/checklist.csv" in done.stderr


def clean(samples, _):
    return samples


def noisy(samples, rng):
    return samples + rng.normal(0, samples.std() * 10 ** (-5 / 20), samples.size)


def reverberant(samples, rng):
    """With a reverberation time of 0.8 s."""
    response = rng.normal(size=12_800) * np.logspace(0, -3, 12_800)
    return fftconvolve(samples, response / np.linalg.norm(response))[: samples.size]


def pauses_match(folder, samples, rows):
    """Whether these times pass as the first story's. Those outside the sound are left out."""
    wavfile.write(folder / "one.wav", 16_000, samples.astype(np.float32))
    kept = [row for row in rows if row[1] >= 0 and row[2] <= samples.size / 16_000]
    write_rows(folder / "one.csv", "word,start,end", kept)
    done = programs.plan(folder / "sweep.yaml", {"masking.responses": "{simulate: {words: 2}}"}, "--check")
    assert done.returncode == 0 or "one.csv: its pauses do not match" in done.stderr, done.stderr
    return done.returncode == 0


def shifted(rows, seconds):
    return [(word, start + seconds, end + seconds) for word, start, end in rows]


def drawn_out(rows, rng):
    """As recognisers time words: roughly, and with the shorter pauses given to the word that follows."""
    ends = np.sort([end + rng.normal(0, 0.05) for _, _, end in rows])
    starts = [
        rows[0][1],
        *(last if row[1] - last < 0.4 else row[1] for last, row in zip(ends[:-1], rows[1:], strict=True)),
    ]
    return [(row[0], start, max(start, end)) for row, start, end in zip(rows, starts, ends, strict=True)]


def gapless(rows):
    """Each word ends where the next begins."""
    return [(word, start, after[1]) for (word, start, _), after in itertools.pairwise(rows)]


def assert_only_right_times_pass(folder, samples, rows, others):
    rng = np.random.default_rng(2)
    some = [[row for row in rows if rng.random() < share] for share in (0.2, 0.6, 0.85)]
    for times in (
        rows,
        rows[: len(rows) // 2],
        *some,
        shifted(some[0], 1),
        shifted(rows, 0.05),
        drawn_out(rows, rng),
        gapless(rows),
    ):
        assert pauses_match(folder, samples, times)
    half = len(rows) // 2
    spliced = rows[:half] + shifted(rows[half:], 1)
    for times in (*others, shifted(rows, -1), shifted(rows, 1), shifted(gapless(rows), 2), spliced):
        assert not pauses_match(folder, samples, times)


@pytest.mark.parametrize("room", [clean, noisy, reverberant])
def test_a_spoken_story_needs_its_own_times(study, folder, room):
    samples = room(read_wav(folder / "one.wav")[1].astype(float), np.random.default_rng(1))
    other = [
        (row["word"] + "o", float(row["start_s"]), float(row["end_s"]))
        for row in read_rows(folder / "two.csv")
    ]
    assert_only_right_times_pass(folder, samples, study[2], [other])


@pytest.mark.parametrize("room", [clean, noisy, reverberant])
@pytest.mark.parametrize("name", NARRATIVES)
def test_a_real_story_needs_its_own_times(test_data, folder, name, room):
    times = {other: read_words(test_data / f"narratives/{other}.TextGrid") for other in NARRATIVES}
    subprocess.run(
        ["sndfile-convert", test_data / f"narratives/{name}.flac", folder / "real.wav"], check=True
    )
    samples = room(read_wav(folder / "real.wav")[1] / 2**15, np.random.default_rng(1))
    assert_only_right_times_pass(folder, samples, times.pop(name), times.values())


def test_another_storys_times_without_gaps_are_refused(test_data, folder):
    subprocess.run(
        ["sndfile-convert", test_data / "narratives/lj_female_A.flac", folder / "real.wav"], check=True
    )
    times = gapless(read_words(test_data / "narratives/lj_female_B.TextGrid"))
    assert not pauses_match(folder, read_wav(folder / "real.wav")[1] / 2**15, times)
