"""What a model file says about itself, and how commands find and check one."""

import json
import shutil
import subprocess

import pytest
import torch
from scipy.io import wavfile

from cocktail_analysis.twin import load_network
from support.attention import SWEEP, open_results
from support.programs import BUILD, run
from support.voices import RATE_HZ, buzz

NAME = "n3k0m0-noskips-frozen-channels-S1S3"


@pytest.fixture(scope="module")
def folder(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("described")
    controls = "{n: 3, k: 0, m: 0, skips: false, frozen: true, gates: channels, gated_stages: [1, 3]}"
    run(SWEEP, out, settings=tiny | {"attention.variants": controls, "attention.trim_s": "[1, 0]"})
    wavfile.write(out / "mixture.wav", RATE_HZ, buzz(110, 1) + buzz(230, 1))
    return out


def load(folder, name=NAME):
    state = torch.load(folder / f"weights/{name}.pt", weights_only=True)
    return state, json.loads(state.pop("description"))


def separate(folder, model, out, *options):
    arguments = ["separate", model, folder / "mixture.wav", "--attend", "sp1", "-o", out, *options]
    return subprocess.run([BUILD / "cocktail", *arguments], capture_output=True, text=True)


def test_it_describes_its_network_and_holds_its_cue_encoder(folder):
    state, description = load(folder)
    assert description["architecture"] == {
        "type": "res_unet",
        "stages": [[8, 256, 128], [12, 40, 21], [16, 8, 4]],
        **{"k": 0, "m": 0, "skips": False, "frozen": True, "gates": "channels", "gated_stages": [1, 3]},
    }
    assert description["talkers"] == ["sp1", "sp2"]
    assert (
        description["training"]["settings"].items() >= {"mixture_steps": "20", "feature_steps": "10"}.items()
    )
    assert description["cue_encoder"].items() >= {"hidden": 16, "layers": 1, "classes": 2}.items()
    encoder, alone = load(folder, "feature_net")
    assert alone["cue_encoder"] == description["cue_encoder"]
    assert "lstm.weight_ih_l0" in encoder
    assert all(state[f"cue_encoder.{name}"].equal(tensor) for name, tensor in encoder.items())


def test_its_spans_are_the_sound_before_the_test_clips(folder):
    # Each talker has two files of 24 s after trimming, which make 12 clips. The last 3 are for testing.
    spans = load(folder)[1]["training"]["spans"]
    assert [(span["start_s"], span["end_s"]) for span in spans] == [(1, 25), (1, 13)] * 2
    inputs = open_results(folder)["run"]
    hashes = dict(zip(inputs.input.values, inputs.input_hash.values, strict=True))
    files = ["low/part2.wav", "low/part10.wav", "high/part2.wav", "high/part10.wav"]
    assert [span["hash"] for span in spans] == [
        value for file in files for path, value in hashes.items() if path.endswith(file)
    ]


def test_a_file_under_any_name_is_as_good_as_its_folder(folder, tmp_path):
    copy = shutil.copy(folder / f"weights/{NAME}.pt", tmp_path / "n6k3m3.pt")
    for model, out in [(folder, "a.wav"), (copy, "b.wav")]:
        done = separate(folder, model, tmp_path / out)
        assert done.returncode == 0, done.stderr
    assert (wavfile.read(tmp_path / "a.wav")[1] == wavfile.read(tmp_path / "b.wav")[1]).all()
    assert len(load_network(copy).stages) == 3


POINTS = [
    "n6,rate=0.001,optimiser=adam",
    "n6,rate=0.001,optimiser=muon",
    "n6-repeat1,rate=0.001,optimiser=adam",
]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--variant", "n6,optimiser=adam,rate=1e-3"], f"{POINTS[0]}.pt: is damaged"),
        (["--variant", "n6,optimiser=muon"], f"{POINTS[1]}.pt: is damaged"),
        (["--variant", "n6,optimiser=adam", "--repeat", "1"], f"{POINTS[2]}.pt: is damaged"),
        (["--pair", "a+b"], "a+b/n4.pt: is damaged"),
        (["--variant", "n6"], f"choose among {POINTS[0]}.pt  {POINTS[1]}.pt\n"),
        (["--variant", "n6,rate=0.01"], "no network that fits"),
        ([], "several networks"),
    ],
)
def test_options_choose_among_a_folders_networks(options, words, folder, tmp_path):
    """The files are empty, so the refusal shows which was opened."""
    (tmp_path / "weights/a+b").mkdir(parents=True)
    for name in [*POINTS, "a+b/n4", "a+b/feature_net,feature_steps=5"]:
        (tmp_path / f"weights/{name}.pt").touch()
    done = separate(folder, tmp_path, tmp_path / "voice.wav", *options)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda _, about: about.update(format=3), "model format 3"),
        (lambda _, about: about["front_end"].update(rate_hz=16000), "16000"),
        (lambda _, about: about["architecture"].update(gates="time"), "cannot run"),
        (lambda _, about: about["architecture"].update(k=1), "contradicts"),
        (lambda _, about: about["architecture"].update(skips=True), "merge.weight has the shape"),
        (lambda _, about: about.pop("talkers"), "description cannot be read"),
        (lambda state, _: state.pop("output.bias"), "lacks the tensor output.bias"),
        (lambda state, _: state["embeddings"].fill_(torch.nan), "embeddings is not finite"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(spoil, words, folder, tmp_path):
    state, description = load(folder)
    spoil(state, description)
    torch.save(state | {"description": json.dumps(description)}, tmp_path / "model.pt")
    done = separate(folder, tmp_path / "model.pt", tmp_path / "voice.wav")
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_other_files_are_refused(folder, tmp_path):
    torch.save({"weight": torch.ones(3)}, tmp_path / "foreign.pt")
    for model, words in [
        (tmp_path / "foreign.pt", "not a network of cocktail"),
        (folder / "weights/feature_net.pt", "only a cue encoder"),
    ]:
        done = separate(folder, model, tmp_path / "voice.wav")
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
        with pytest.raises(ValueError, match=words):
            load_network(model)
