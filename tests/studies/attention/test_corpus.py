"""Training on many talkers and testing on others, through the command line."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from scipy.io import wavfile

from cocktail_analysis.twin import load_network, spectrogram
from support.attention import correlations, open_results, stop_while_training
from support.corpus import SWEEP, TEST, TRAIN, clips_at, settings_for, write_talker
from support.programs import BUILD, run
from support.results import differences
from support.voices import RATE_HZ, buzz

BOTH_CUES = {"attention.variants.cue": "[embedding, activity]"}


@pytest.fixture(scope="module")
def finished(corpus, tmp_path_factory):
    out = tmp_path_factory.mktemp("voices")
    more = {"attention.conditions": "[subsets]", "attention.unattended": "[one, mean]"}
    run(SWEEP, out, settings=settings_for(corpus) | BOTH_CUES | more)
    return out


@pytest.fixture
def own(corpus, tmp_path):
    """A copy of the corpus to change."""
    return shutil.copytree(corpus, tmp_path / "corpus")


def description_of(out, name="n3k0m0"):
    return json.loads(torch.load(out / f"weights/{name}.pt", weights_only=True)["description"])


def refusal(folder, out, settings=None, **how):
    message = run(SWEEP, out, settings=settings_for(folder) | (settings or {}), status=2, **how).stderr
    assert message.count("error: ") == 1
    return message


@pytest.mark.parametrize("name", ["n3k0m0", "n3k0m0-activity"])
@torch.no_grad()
def test_every_condition_equals_the_twin_on_the_clips_that_the_results_name(name, finished):
    study = open_results(finished)["attention"]
    variant = study[name].sel(repeat=0, unattended="one")
    network = load_network(finished / f"weights/{name}.pt")
    sources = clips_at(study.trial_file, study.trial_offset).float()
    cues = clips_at(study.trial_cue_file, study.trial_cue_offset).float()
    mixture = spectrogram(sources.sum(1))
    for condition in variant.condition.values:
        found = variant.sel(condition=condition)
        for attended in range(2):
            recovered = network(
                mixture, network.attend_to(cues[:, attended]), variant.stage.values[found.gated == 1]
            )
            r = [correlations(recovered, spectrogram(sources[:, source])) for source in range(2)]
            np.testing.assert_allclose(found.correlation.isel(attended=attended).T, r, atol=2e-5)
    np.testing.assert_allclose(variant.mixture_likeness, correlations(network(mixture), mixture), atol=2e-5)
    np.testing.assert_allclose(variant.shapley.sum("stage"), variant.ami.sel(condition="all"), atol=1e-6)
    assert (variant.ami.sel(condition="all") != 0).all()


@torch.no_grad()
def test_mean_gains_are_those_of_the_training_talkers(finished, corpus):
    network = load_network(finished / "weights/n3k0m0.pt")
    cues = clips_at([corpus / f"train/{name}/one/part.wav" for name in TRAIN], [0] * len(TRAIN)).float()
    gains = network.attend_to(cues)[2].squeeze(-1)
    stored = torch.load(finished / "weights/n3k0m0.pt", weights_only=True)["gates.1.mean_gain"]
    np.testing.assert_allclose(stored, gains.mean(0), atol=1e-5)
    assert gains.std(0).mean() > 1e-4


def test_trials_are_of_unseen_talkers_with_cues_from_another_chapter(finished):
    study = open_results(finished)["attention"]
    assert {frozenset(pair) for pair in study.trial_talker.values} == {
        frozenset((a, b)) for a in TEST for b in TEST if a < b
    }
    for talker, file, cue in zip(
        *(np.ravel(study[f"trial_{x}"]) for x in ("talker", "file", "cue_file")), strict=True
    ):
        assert Path(file).parts[-3] == Path(cue).parts[-3] == talker
        assert Path(file).parent != Path(cue).parent
    same = [(TEST[a] > 160) == (TEST[b] > 160) for a, b in study.trial_talker.values]
    assert list(study.trial_same_sex.values) == same
    assert description_of(finished)["training"]["talkers"] == list(TRAIN)


@pytest.mark.parametrize("held_out", ["folder", "number"])
def test_nothing_of_a_test_talker_reaches_training(held_out, own, tmp_path):
    """Giving the test talkers other voices changes the scores, and not one bit of the networks."""
    settings = settings_for(own) | BOTH_CUES
    if held_out == "number":
        settings["attention.corpus"] = f"{{train: {own}/train, test: 2}}"
    run(SWEEP, tmp_path / "before", settings=settings)
    for i, name in enumerate(np.unique(open_results(tmp_path / "before")["attention"].trial_talker)):
        folder = own / ("test" if held_out == "folder" else "train") / name
        shutil.rmtree(folder)
        write_talker(folder, 143 + 11 * i, seconds=12)
    run(SWEEP, tmp_path / "after", settings=settings)
    for name in ("n3k0m0", "n3k0m0-activity"):
        before, after = (tmp_path / side / f"weights/{name}.pt" for side in ("before", "after"))
        before, after = (torch.load(file, weights_only=True) for file in (before, after))
        assert before.pop("description") == after.pop("description")
        assert all(tensor.equal(after[key]) for key, tensor in before.items())
    assert f"attention/{name}/ami" in str(
        differences(tmp_path / "before/results.h5", tmp_path / "after/results.h5")
    )


def test_a_sentence_that_a_test_talker_says_twice_cannot_be_its_own_cue(own, tmp_path):
    shutil.copy(own / "test/t1/one/part.wav", own / "test/t1/two/again.wav")
    run(SWEEP, tmp_path / "out", settings=settings_for(own) | {"attention.test_clips": 40})
    study = open_results(tmp_path / "out")["attention"]
    assert not any("again" in file for file in [*np.ravel(study.trial_file), *np.ravel(study.trial_cue_file)])


def test_clips_with_a_stretch_of_training_speech_are_not_tested(own, tmp_path):
    sound = buzz(TEST["t1"], 16, seed=5)
    sound[4 * RATE_HZ : 8 * RATE_HZ] = 0.7 * wavfile.read(own / "train/a/one/part.wav")[1][: 4 * RATE_HZ]
    wavfile.write(own / "test/t1/two/part.wav", RATE_HZ, sound)
    done = run(SWEEP, tmp_path / "out", settings=settings_for(own) | {"attention.test_clips": 40})
    assert "hold sound that another talker has too" in done.stderr
    study = open_results(tmp_path / "out")["attention"]
    for kind in ("trial", "trial_cue"):
        offsets = study[f"{kind}_offset"].values[study[f"{kind}_file"].str.endswith("t1/two/part.wav").values]
        assert 12 in offsets
        assert 4 not in offsets


def test_ranks_threads_and_a_resume_give_the_same_bits(corpus, tmp_path):
    settings = (
        settings_for(corpus)
        | BOTH_CUES
        | {
            "attention.corpus.validation": 2,
            "attention.validation_clips": 2,
            "attention.training.mixture_steps": 4000 if torch.cuda.is_available() else 40,
            "attention.training.validations": 2,
            "attention.training.optimiser": "muon",
            "attention.training.precision": "bf16",
        }
    )
    run(SWEEP, tmp_path / "1", settings=settings, options=["--threads", 1])
    run(SWEEP, tmp_path / "3", settings=settings, ranks=3, options=["--threads", 1])
    assert not differences(tmp_path / "1/results.h5", tmp_path / "3/results.h5")
    tasks = open_results(tmp_path / "3")["run"]
    preparing = [name.rpartition("/")[2] in TRAIN | TEST for name in tasks.task.values]
    assert set(tasks["rank"].values[preparing]) == {0, 1, 2}

    out = tmp_path / "resumed"
    stop_while_training(SWEEP, out, settings)
    run(SWEEP, out, settings=settings, options=["--threads", 3])
    assert not differences(tmp_path / "1/results.h5", out / "results.h5")
    assert open_results(out)["attention/n3k0m0-activity"].validation_loss.notnull().all()


def test_adding_a_talker_prepares_only_that_talker_and_one_with_too_little_is_counted(own, tmp_path):
    def prepared():
        return {
            file.name: file.stat().st_mtime_ns
            for file in (tmp_path / "out/tasks").glob("voice-*.h5")
            if "encoder" not in file.name
        }

    run(SWEEP, tmp_path / "out", settings=settings_for(own))
    before = prepared()
    write_talker(own / "train/brief", 150, seconds=7.5, chapters=["one"])
    done = run(SWEEP, tmp_path / "out", settings=settings_for(own))
    assert (
        "1 of 10 talkers have too little speech for a target and a cue, and are skipped: brief" in done.stderr
    )
    assert " 0 to run" in done.stderr
    assert len(prepared().items() - before.items()) == 1
    attributes = open_results(tmp_path / "out")["attention"].attrs
    assert (attributes["training_talkers"], attributes["skipped_talkers"]) == (5, 1)


def test_vctk_is_read_as_it_ships(tmp_path):
    sounds = tmp_path / "VCTK/wav48_silence_trimmed"
    for i in range(4):
        (sounds / f"p22{i}").mkdir(parents=True)
        for sentence in range(4):
            for microphone in (1, 2):
                file = sounds / f"p22{i}/p22{i}_00{sentence}_mic{microphone}.wav"
                wavfile.write(file, RATE_HZ, buzz(100 + 40 * i, 3, 10 * microphone + sentence))
    (sounds / "log.txt").write_text("")
    rows = [f"22{i}  23  {'MMFF'[i]}    English    Southern  England" for i in range(4)]
    (tmp_path / "VCTK/speaker-info.txt").write_text("\r\n".join(["ID  AGE  GENDER  ACCENTS  REGION", *rows]))
    corpus = f"{{train: {sounds}, test: 2, sex: {tmp_path}/VCTK/speaker-info.txt}}"
    run(SWEEP, tmp_path / "out", settings=settings_for(tmp_path) | {"attention.corpus": corpus})
    study = open_results(tmp_path / "out")["attention"]
    assert study.trial_cue_file.str.contains("mic1").all()
    first, second = study.trial_talker.values[0]
    assert study.trial_same_sex[0] == ((first < "p222") == (second < "p222"))
    top = {"attention.corpus": f"{{train: {tmp_path}/VCTK, test: 2}}"}
    assert f"such as {sounds}" in refusal(tmp_path, tmp_path / "out", top)


def flatten(folder):
    (folder / "train/a/one/part.wav").rename(folder / "train/loose.wav")


def rerecord(folder):
    wavfile.write(folder / "test/t1/copy.wav", RATE_HZ, wavfile.read(folder / "train/b/two/part.wav")[1] / 3)


@pytest.mark.parametrize(
    ("change", "settings", "cause"),
    [
        (flatten, {}, "one folder for each talker"),
        (lambda f: write_talker(f / "test/a", 140), {}, "the talker a is also in"),
        (rerecord, {}, "holds the same audio as"),
        (lambda f: (f / "sex.csv").write_text("talker,sex\nt1,M"), {}, "does not list the test talker t2"),
        (
            lambda f: (f / "sex.csv").write_text("talker;sex\nt1;1"),
            {},
            "sex.csv:2: gives the sex of t1 as '1'",
        ),
        (
            lambda f: [shutil.rmtree(f / "test" / t) for t in ("t1", "t2", "t3")],
            {},
            "has 1 talker with enough",
        ),
        (None, {"attention.corpus.test": 4}, "only 5 talkers are left"),
        (None, {"attention.corpus.sex": "null", "attention.scenes": "same_sex"}, "needs the talkers' sex"),
        (None, {"attention.scenes": "babble"}, "babble needs 8 masking talkers"),
        (None, {"attention.talkers.sp1": "."}, "cannot go with attention.corpus"),
        (None, {"attention.training.feature_steps": 5}, "feature_steps: would have no effect"),
        (None, {"attention.training.min_tmr_db": 20}, "is above max_tmr_db"),
    ],
)
def test_a_bad_corpus_is_refused_with_its_cause(change, settings, cause, own, tmp_path):
    if change:
        change(own)
    assert cause in refusal(own, tmp_path / "out", settings)


def test_a_bad_recording_is_named_once_whichever_rank_meets_it(own, tmp_path):
    (own / "train/d/one/part.wav").write_bytes(b"RIFF and no more")
    assert "train/d/one/part.wav" in refusal(own, tmp_path / "out", ranks=3)


def separate(model, mixture, cue, scratch, *options):
    for name, sound in (("mixture", mixture), ("cue", cue)):
        wavfile.write(scratch / f"{name}.wav", RATE_HZ, np.asarray(sound, np.float32))
    arguments = [
        model,
        scratch / "mixture.wav",
        *(options or ["--cue", scratch / "cue.wav"]),
        "-o",
        scratch / "out.wav",
    ]
    return subprocess.run([BUILD / "cocktail", "separate", *arguments], capture_output=True, text=True)


@pytest.mark.filterwarnings("ignore::scipy.io.wavfile.WavFileWarning")
@pytest.mark.parametrize("name", ["n3k0m0", "n3k0m0-activity"])
def test_separate_with_a_cue_gives_the_voice_that_the_sweep_scored(name, finished, tmp_path):
    study = open_results(finished)["attention"]
    mixture = clips_at(study.trial_file[0], study.trial_offset[0]).sum(0)
    for attended, cue in enumerate(clips_at(study.trial_cue_file[0], study.trial_cue_offset[0])):
        done = separate(finished / f"weights/{name}.pt", mixture[:-1], cue / 30, tmp_path)
        assert done.returncode == 0, done.stderr
        voice = wavfile.read(tmp_path / "out.wav")[1]
        np.testing.assert_allclose(voice[:-1000], study[name].example_audio[attended, :-1001], atol=1e-4)


@pytest.mark.parametrize(
    ("cue", "options", "cause"),
    [
        (np.zeros(5 * RATE_HZ), [], "is silent"),
        (np.random.default_rng(0).normal(0, 0.01, 5 * RATE_HZ), [], "too little speech"),
        (buzz(120, 0.5), [], "is too short for a cue: it lasts 0.50 s"),
        (buzz(120, 4), ["--attend", "sp1"], "--cue: is needed"),
    ],
)
def test_a_cue_without_a_voice_is_refused(cue, options, cause, finished, tmp_path):
    done = separate(finished / "weights/n3k0m0.pt", buzz(150, 2), cue, tmp_path, *options)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr
    assert not (tmp_path / "out.wav").exists()


def test_test_talkers_may_share_an_announcement(own, tmp_path):
    for name in ("t1", "t2"):
        wavfile.write(own / f"test/{name}/two/z.wav", RATE_HZ, buzz(155, 4))
    run(SWEEP, tmp_path / "out", settings=settings_for(own) | {"attention.test_clips": 40})
    assert not open_results(tmp_path / "out")["attention"].trial_file.str.endswith("t2/two/z.wav").any()


def test_the_clean_phase_does_not_depend_on_how_mixtures_are_made(corpus, finished, tmp_path):
    """Its key does not either, so it would otherwise be reused wrongly."""
    other = {"attention.training.min_tmr_db": -25, "attention.training.further_talkers": 0.9}
    run(SWEEP, tmp_path, settings=settings_for(corpus) | other)
    first, second = (open_results(out)["attention/n3k0m0"] for out in (finished, tmp_path))
    np.testing.assert_array_equal(first.clean_loss, second.clean_loss)
    assert (first.mixture_loss != second.mixture_loss).all()
