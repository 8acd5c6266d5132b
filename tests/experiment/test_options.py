"""The sounds and files of an experiment with a level ratio, a calibration noise or a headphone check."""

import base64
import json
import re
import shutil

import h5py
import numpy as np
import pytest
from scipy import signal

from support import programs
from support.listening import build, files_of, read_wav, read_words, write_experiment

SIMULATED = {
    "masking.responses": "{simulate: {words: 4}}",
    "masking.grid": "{lc_db: -4, window_ms: 20, channels: 16}",
    "masking.permutations": 200,
}
TMR_DB = {"farm": 6, "town": -9}


@pytest.fixture(scope="module")
def experiment(tmp_path_factory):
    return write_experiment(tmp_path_factory.mktemp("options"))


@pytest.fixture(scope="module")
def lab(experiment):
    settings = {"tmr_db": 6, "stimuli.town.tmr_db": -9, "calibration": "noise", "headphone_check": "true"}
    build(experiment, experiment.parent / "lab", settings=settings | {"rate_hz": 44100})
    return experiment.parent / "lab"


def page_sounds(lab):
    """The page's design, and each of its sounds as (channel, sample)."""
    page = (lab / "index.html").read_text()
    sounds = {
        name: np.frombuffer(base64.b64decode(text), "<i2").reshape(int(channels), -1) / 2**15
        for channels, name, text in re.findall(r'data-channels="(\d)" id="sound-(\w+)">([^<]*)', page)
    }
    return json.loads(re.search(r'id="design">(.*?)</script>', page)[1]), sounds


def level_db(samples):
    return 10 * np.log10(np.mean(np.square(samples, dtype=float)))


def noises_of(trial, rate_hz):
    """The three seconds of noise, as (noise, ear, sample). The half seconds between them must be silent."""
    halves = trial.reshape(2, 8, rate_hz // 2)
    assert not halves[:, [2, 5]].any()
    return np.stack([halves[:, first : first + 2].reshape(2, -1) for first in (0, 3, 6)])


def test_the_headphone_check_holds_huggins_pitch_and_no_cue_for_one_ear(lab):
    design, sounds = page_sounds(lab)
    rate_hz, targets = design["rateHz"], design["headphones"]["targets"]
    assert sorted(targets) == [1, 1, 2, 2, 3, 3]
    hz = np.fft.rfftfreq(rate_hz, 1 / rate_hz)
    band, firsts = np.abs(hz - 600) <= 0.06 * 600, set()
    for index, target in enumerate(targets):
        for place, ears in enumerate(noises_of(sounds[f"headphones{index}"], rate_hz), start=1):
            firsts.add(ears[0, 1000:1010].tobytes())
            assert level_db(ears[0]) == pytest.approx(level_db(sounds["0"]) - 6, abs=0.3)
            assert np.abs(ears[:, [0, -1]]).max() == 0
            if place != target:
                np.testing.assert_array_equal(ears[0], ears[1])
                continue
            left, right = np.fft.rfft(ears)
            # The ramps smear the band's edges a little.
            for part, phase in ((band, -1), (~band & (np.abs(hz - 600) < 100), 1), (hz > 700, 1)):
                coherence = np.vdot(left[part], right[part]) / np.vdot(left[part], left[part])
                assert coherence == pytest.approx(phase, abs=0.06)
                assert level_db(np.abs(right[part])) == pytest.approx(level_db(np.abs(left[part])), abs=0.3)
            octaves = [level_db(np.abs(left[low : 2 * low])) for low in (500, 2000, 10_000)]
            assert np.ptp(octaves) < 1
    assert len(firsts) == 18


def test_the_example_has_a_real_tone_in_its_second_noise(lab):
    design, sounds = page_sounds(lab)
    noises = noises_of(sounds["example"], design["rateHz"])
    np.testing.assert_array_equal(noises[:, 0], noises[:, 1])
    power = np.abs(np.fft.rfft(noises[:, 0])) ** 2
    assert list(power[:, 600] > 100 * power.mean(axis=1)) == [False, True, False]


def test_the_calibration_noise_has_the_level_and_spectrum_of_the_mixtures(lab):
    rate_hz, noise = read_wav(lab / "stimuli/calibration.wav")
    _, sounds = page_sounds(lab)
    np.testing.assert_allclose(sounds["volume"][0], noise, rtol=0, atol=2**-16)
    assert max(np.abs(sound).max() for sound in sounds.values()) < 0.9
    for mixture in "01":
        assert level_db(noise) == pytest.approx(level_db(sounds[mixture]), abs=0.2)
    assert np.ptp([level_db(second) for second in noise.reshape(10, rate_hz)]) < 1.5

    def octaves_db(samples):
        hz, power = signal.welch(samples, rate_hz, nperseg=8192)
        return [10 * np.log10(power[(hz >= low) & (hz < 2 * low)].sum()) for low in 125 * 2 ** np.arange(6)]

    speech = np.concatenate([sounds["0"][0], sounds["1"][0]])
    np.testing.assert_allclose(octaves_db(noise), octaves_db(speech), atol=0.5)


def test_the_page_plays_the_ratio_and_the_masking_study_hears_it(lab, tmp_path):
    _, sounds = page_sounds(lab)
    stories = {}
    for index, (name, tmr_db) in enumerate(TMR_DB.items()):
        first, second = stories[name] = [read_wav(lab / f"stimuli/{name}/story{n}.wav")[1] for n in (1, 2)]
        assert level_db(first) - level_db(second) == pytest.approx(tmr_db, abs=1e-4)
        np.testing.assert_allclose(sounds[str(index)][0], first + second, rtol=0, atol=2**-16)

    def analyse(**settings):
        """Both runs share a folder, so that results of the other levels would show."""
        programs.run(lab / "masking.yaml", tmp_path, settings=SIMULATED | settings)
        with h5py.File(tmp_path / "results.h5") as file:
            masking = file["masking"]
            words = list(zip(masking["word_stimulus"].asstr(), masking["word"].asstr(), strict=True))
            return words, masking["word_level_against_rival"][...], masking["overlap"][...]

    words, measured_db, overlap = analyse()
    expected_db, advantage_db = [], []
    for name, word in words:
        for own in (0, 1):
            times = read_words(lab / f"stimuli/{name}/story{own + 1}.TextGrid")
            spans = [np.arange(round(a * 44100), round(b * 44100)) for text, a, b in times if text == word]
            if spans:
                inside = np.concatenate(spans)
                expected_db.append(
                    level_db(stories[name][own][inside]) - level_db(stories[name][1 - own][inside])
                )
                advantage_db.append(TMR_DB[name] * (1 - 2 * own))
    np.testing.assert_allclose(measured_db, expected_db, atol=0.1)
    _, equal_db, equal_overlap = analyse(**{"masking.levels": "equal"})
    np.testing.assert_allclose(measured_db - equal_db, advantage_db, atol=0.01)
    assert np.abs(overlap - equal_overlap).max() > 0.1


def test_new_addresses_give_a_new_page_for_the_same_experiment(experiment, tmp_path):
    lab = tmp_path / "lab"
    build(experiment, lab, settings={"online.post_url": "./old"})
    (lab / "answers/listener-1.csv").write_text("precious")
    (lab / "index.html").write_text((lab / "index.html").read_text().replace("Welcome", "Willkommen"))
    before = files_of(lab)
    assert "is kept" in build(experiment, lab, settings={"online.post_url": "./old"}).stderr
    assert "written afresh" in build(experiment, lab, settings={"online.post_url": "./new"}).stderr
    after = files_of(lab)
    (moved,) = after.keys() - before.keys()
    assert after.pop(moved) == before.pop("index.html")
    assert b'"postUrl":"./new"' in after.pop("index.html")
    assert after == before


def test_the_shipped_online_example_builds_without_a_warning(tmp_path):
    assert build(programs.ROOT / "sweeps/listening/online.yaml", tmp_path).stderr == ""
    assert page_sounds(tmp_path)[0]["consent"].startswith("This is an example.")


@pytest.mark.parametrize(("name", "warns"), [("lj_female", True), ("libri26_male", False)])
def test_pauses_that_cannot_be_lined_up_get_a_warning(test_data, tmp_path, name, warns):
    stems = [test_data / "narratives" / f"{name}_{x}" for x in "AB"]
    stories = [{"audio": f"{stem}.flac", "words": f"{stem}.TextGrid"} for stem in stems]
    stimuli = {"pair": {"stories": stories, "foils": ["anchor"]}}
    path = write_experiment(tmp_path, stimuli=stimuli, checklist={"words": 4, "foils": 1})
    assert ("'pair' could not be lined up: 0 of 13" in build(path, tmp_path / "lab").stderr) == warns


def test_the_warning_about_pauses_needs_no_recording_and_heeds_align(experiment, tmp_path):
    folder = shutil.copytree(experiment.parent, tmp_path / "own", ignore=shutil.ignore_patterns("lab"))
    (folder / "farm2.txt").write_text(
        "A sailor coils the rope until the rope lies flat and fog hides the island"
    )
    assert "'farm' could not be lined up: 0 of 2" in build(folder / experiment.name, tmp_path / "a").stderr
    done = build(folder / experiment.name, tmp_path / "b", settings={"pauses.align": "false"})
    assert "lined up" not in done.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"online.post_url": "lab.invalid/save"}, "starts with https://"),
        ({"online.completion_url": "javascript:alert(1)"}, "starts with https://"),
        ({"online.id_parameter": "listener"}, "different names"),
        ({"follow": "first"}, "need a `topic` each"),
        ({"follow": "first", "listening": "undirected"}, "no listening is directed"),
        ({"headphone_check.pass_mark": 7}, "from 1 to 6"),
        ({"consent": "I agree"}, "cannot be opened"),
        ({"tmr_db": "[0, 6]"}, "use a number from -40 to 40"),
    ],
)
def test_a_bad_option_is_named(experiment, tmp_path, settings, message):
    assert message in build(experiment, tmp_path / "lab", status=2, settings=settings).stderr
