"""Scenes, and tests of saved networks."""

import shutil

import numpy as np
import pytest
import torch
import xarray as xr
from scipy.io import wavfile

from cocktail_analysis.twin import load_network, spectrogram
from support import attention
from support.attention import correlations, open_results
from support.corpus import SWEEP, TEST, at_level, clips_at, settings_for
from support.programs import run
from support.voices import CLIP, RATE_HZ, write_talker

RATIOS_DB = [-9, 3]


@pytest.fixture(scope="module")
def tests(corpus, tmp_path_factory):
    """The settings that are not about training."""
    hum = tmp_path_factory.mktemp("sounds") / "hum"
    hum.mkdir()
    wavfile.write(hum / "a.wav", RATE_HZ, np.sin(np.arange(CLIP) * 0.3).astype(np.float32) / 2)
    return {
        "attention.scenes": f"[same_sex, different_sex, two_talkers, noise, {hum}]",
        "attention.tmr_db": RATIOS_DB,
        "attention.test_clips": 6,
        "attention.conditions": "[]",
        "attention.selectivity": "true",
    }


@pytest.fixture(scope="module")
def trained(corpus, tests, tmp_path_factory):
    out = tmp_path_factory.mktemp("scenes")
    run(SWEEP, out, settings=settings_for(corpus) | tests | {"attention.repeats": 2})
    return out


def run_saved(networks, settings, folder, seed=1, **how):
    folder.mkdir(exist_ok=True)
    (folder / "sweep.yaml").write_text(f"seed: {seed}\nattention:\n  networks: [{networks}]\n")
    return run(folder / "sweep.yaml", folder / "out", settings=settings, **how)


@pytest.mark.parametrize("scene", ["same_sex", "different_sex", "two_talkers", "hum"])
@pytest.mark.parametrize("ratio_db", RATIOS_DB)
@torch.no_grad()
def test_scores_are_those_of_mixtures_made_anew_at_the_stated_ratio(scene, ratio_db, trained):
    study = open_results(trained)["attention"]
    plain = study["scenes"].sel(scene=scene, tmr_db=ratio_db)
    target = clips_at(plain.target_file, plain.target_offset)
    if scene == "hum":
        maskers = at_level(torch.arange(CLIP).double().mul(0.3).sin().expand(6, 1, -1))
    else:
        there = plain.masker_offset.notnull().all("trial")
        maskers = clips_at(plain.masker_file[:, there], plain.masker_offset[:, there])
    maskers = maskers * 0.1 / maskers.sum(1, keepdim=True).square().mean(2, keepdim=True).sqrt()
    target, maskers = (target * 10 ** (ratio_db / 40)).float(), (maskers / 10 ** (ratio_db / 40)).float()
    np.testing.assert_allclose(
        20 * (target.norm(dim=1) / maskers.sum(1).norm(dim=1)).log10(), ratio_db, atol=1e-3
    )

    mixture = spectrogram(target + maskers.sum(1))
    network = load_network(trained / "weights/n3k0m0.pt")
    cues = clips_at(study.trial_cue_file[:, 0], study.trial_cue_offset[:, 0]).float()
    attending = study["n3k0m0/scenes"].sel(repeat=0, condition="all", scene=scene, tmr_db=ratio_db)
    for found, heard in ((plain, mixture), (attending, network(mixture, network.attend_to(cues)))):
        own = correlations(heard, spectrogram(target))
        others = np.max([correlations(heard, spectrogram(masker)) for masker in maskers.unbind(1)], 0)
        # A change of 0.05 dB in the ratio would move the mixture's r by about 1e-3.
        np.testing.assert_allclose(found.target_correlation, own, atol=5e-5)
        np.testing.assert_allclose(found.masker_correlation, others, atol=5e-5)
        np.testing.assert_array_equal(found.confused, others > own)


def test_maskers_are_other_people_of_the_scene_s_sex(trained):
    scenes = open_results(trained)["attention/scenes"]
    for target, (same, different, two, noise, _) in zip(
        scenes.target_talker.values, scenes.masker_talkers.values, strict=True
    ):
        assert (TEST[same] > 160) == (TEST[target] > 160) != (TEST[different] > 160)
        assert same != target
        assert len({target, *two.split(",")}) == 3
        assert noise == ""


def test_random_weights_are_a_control_for_selectivity(trained):
    variant = open_results(trained)["attention/n3k0m0"]
    assert variant.untrained_selectivity.dims == variant.selectivity.dims
    assert variant.untrained_selectivity.notnull().all()
    assert (variant.untrained_selectivity != variant.selectivity).all()


def assert_same_tests(saved, trained, group):
    found, expected = (open_results(out)[group].to_dataset() for out in (saved, trained))
    assert "target_correlation" in found or "ami" in found
    for name in found.data_vars:
        xr.testing.assert_equal(found[name], expected[name])


def test_a_saved_network_gives_the_bits_of_the_sweep_that_trained_it(trained, tests, corpus, tmp_path):
    unseen = {"attention.corpus": f"{{test: {corpus}/test, sex: {corpus}/sex.csv}}"}
    run_saved(trained, tests | unseen, tmp_path, ranks=2)
    for group in ("attention/n3k0m0", "attention/n3k0m0/scenes", "attention/scenes"):
        assert_same_tests(tmp_path / "out", trained, group)
    assert open_results(tmp_path / "out")["attention/n3k0m0"].attrs["training_overlap"] == "excluded"

    seen = {"attention.corpus.test": corpus / "train"}
    assert "was trained on the talker a" in run_saved(trained, seen, tmp_path, status=2).stderr


@pytest.fixture(scope="module")
def pair(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("pair")
    run(attention.SWEEP, out, settings=tiny | {"attention.training.precision": "bf16"})
    return out


def test_a_pair_s_network_is_never_tested_on_what_it_was_trained_on(pair, talkers, tmp_path):
    run_saved(pair, talkers | {"attention.test_clips": 3}, tmp_path / "same")
    assert_same_tests(tmp_path / "same/out", pair, "attention/n3k0m0")

    done = run_saved(pair, talkers | {"attention.test_clips": 5}, tmp_path / "more")
    assert "have a clip that was trained on" in done.stderr
    study = open_results(tmp_path / "more/out")["attention"]
    assert study.trial_file.str.endswith("part10.wav").all()
    assert (study.trial_offset >= 11).all()

    for name, folder in talkers.items():
        shutil.copytree(folder, tmp_path / "corpus" / name[-3:])
    run_saved(
        pair, {"attention.corpus.test": tmp_path / "corpus", "attention.test_clips": 5}, tmp_path / "cued"
    )
    study = open_results(tmp_path / "cued/out")["attention"]
    assert study.trial_cue_file.str.endswith("part10.wav").all()
    assert (study.trial_offset >= 11).all()
    assert (study.trial_cue_offset >= 11).all()
    assert (study["n3k0m0"].ami.sel(condition="all") != 0).all()


def test_other_talkers_get_their_own_embeddings(pair, tmp_path):
    """Swapping two people must swap what is recovered, which stored embeddings would not do."""
    low, high = write_talker(tmp_path / "low", 111), write_talker(tmp_path / "high", 229)
    recovered = []
    for first, second in ((low, high), (high, low)):
        order = {"attention.talkers.sp1": first, "attention.talkers.sp2": second, "attention.test_clips": 1}
        run_saved(pair, order | {"attention.training.precision": "fp32"}, tmp_path / first.name / "test")
        recovered.append(
            open_results(tmp_path / first.name / "test/out")["attention/n3k0m0"].example_recovered.values
        )
    np.testing.assert_allclose(recovered[0][:2], recovered[1][1::-1], atol=1e-4)
    assert np.abs(recovered[0][0] - recovered[0][1]).max() > 1e-2


def test_networks_of_format_1_are_tested_and_marked_unchecked(format1, corpus, tmp_path):
    run_saved(
        format1 / "out",
        {"attention.corpus.test": corpus / "test", "attention.test_clips": 2, "attention.scenes": "noise"},
        tmp_path,
    )
    study = open_results(tmp_path / "out")["attention"]
    for name in ("n3k0m0", "n3k0m0-channels"):
        assert study[name].attrs["training_overlap"] == "unchecked"
        assert study[name]["scenes"].target_correlation.notnull().all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"attention.variants": "{n: 6}"}, "cannot go with attention.networks"),
        ({"attention.training.mixture_steps": 5}, "mixture_steps: would have no effect"),
    ],
)
def test_training_settings_are_refused_beside_saved_networks(settings, cause, pair, talkers, tmp_path):
    assert cause in run_saved(pair, talkers | settings, tmp_path, status=2).stderr


def test_a_damaged_network_is_refused(pair, talkers, tmp_path):
    (tmp_path / "cut.pt").write_bytes((pair / "weights/n3k0m0.pt").read_bytes()[:5000])
    assert "is damaged" in run_saved(tmp_path / "cut.pt", talkers, tmp_path, status=2).stderr
    state = torch.load(pair / "weights/n3k0m0.pt", weights_only=True)
    del state["cue_encoder.embedding.bias"]
    torch.save(state, tmp_path / "less.pt")
    assert (
        "lacks the tensor cue_encoder.embedding.bias"
        in run_saved(tmp_path / "less.pt", talkers, tmp_path, status=2).stderr
    )


def test_another_precision_is_tested_anew(trained, corpus, tmp_path):
    scores = []
    for precision in ("fp32", "bf16"):
        settings = {
            "attention.corpus.test": corpus / "test",
            "attention.test_clips": 1,
            "attention.conditions": "[]",
        }
        run_saved(
            trained / "weights/n3k0m0.pt", settings | {"attention.training.precision": precision}, tmp_path
        )
        scores.append(open_results(tmp_path / "out")["attention/n3k0m0"].correlation.values)
    assert (scores[0] != scores[1]).all()


def test_a_copy_of_a_test_recording_cannot_be_a_masker(trained, corpus, tmp_path):
    wavfile.write(tmp_path / "copy.wav", RATE_HZ, wavfile.read(corpus / "test/t3/one/part.wav")[1] / 2)
    settings = {
        "attention.corpus.test": corpus / "test",
        "attention.scenes": f"[{{mine: {tmp_path}/copy.wav}}]",
    }
    assert "holds audio of the test recording" in run_saved(trained, settings, tmp_path, status=2).stderr
