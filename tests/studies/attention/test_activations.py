"""`cocktail activations`, on networks with random weights."""

import json
import re
import subprocess

import h5py
import numpy as np
import pytest
import torch
import xarray as xr
from scipy.io import wavfile
from scipy.signal import resample_poly

from cocktail_analysis.twin import load_network, spectrogram
from support.files import files_in
from support.networks import save_random_model
from support.programs import BUILD, ROOT, peak_bytes
from support.voices import RATE_HZ, buzz


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """`model(variant)` is the path of such a network."""
    folder = tmp_path_factory.mktemp("models")

    def path_of(variant="n3k0m0"):
        path = folder / f"{variant}.pt"
        return path if path.exists() else save_random_model(variant, path)

    return path_of


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wavfile.write("sound.wav", RATE_HZ, buzz(110, 1))
    wavfile.write("cue.wav", RATE_HZ, buzz(230, 4, seed=1))


def command(model, *options, sound="sound.wav", out="out.h5", launcher=()):
    arguments = [
        *launcher,
        BUILD / "cocktail",
        "activations",
        *options,
        model,
        sound,
        "-o",
        out,
        "--threads=1",
    ]
    return subprocess.run([str(part) for part in arguments], capture_output=True, text=True)


def activations(model, sound, *options, rate_hz=RATE_HZ):
    wavfile.write("sound.wav", rate_hz, sound.astype(np.float32))
    done = command(model, *options)
    assert done.returncode == 0, done.stderr
    with xr.open_datatree("out.h5") as tree:
        return tree.load()


def stages_of(tree):
    return {name: group.activity for name, group in tree.children.items() if name != "spectrogram"}


def assert_equal(found, expected):
    assert found.shape == expected.shape
    assert np.abs(np.asarray(found) - np.asarray(expected)).max() <= 2e-5 * np.abs(np.asarray(expected)).max()


def band_power(sound):
    window = torch.hann_window(1024)
    stft = torch.stft(torch.tensor(sound), 1024, 350, window=window, pad_mode="constant", return_complex=True)
    return stft[19:275, : -(-len(sound) // 350)].abs().square().mean().item()


def mixture(seconds):
    return buzz(110, seconds) + buzz(230, seconds)


@pytest.mark.parametrize(
    ("variant", "options", "gated"),
    [
        ("n6k1m0", ["--attend", "sp2"], None),
        ("n6k1m0-embedding", ["--cue", "cue.wav", "--gated", "1,S2"], [1, 2]),
        ("n3k0m1-activity-channels-S1S3", ["--cue", "cue.wav"], None),
        ("n3k0m0", [], []),
        ("n3k0m0-embedding", [], []),
    ],
)
@torch.no_grad()
def test_a_clip_of_4_s_gives_what_the_twin_does(variant, options, gated, model):
    sound = mixture(4) / 50
    tree = activations(model(variant), sound, *options)
    network = load_network(model(variant))
    sound *= ((27 if network.talkers else 12) / band_power(sound)) ** 0.5
    heard = spectrogram(torch.tensor(sound)[None])
    cue = torch.tensor(wavfile.read("cue.wav")[1])[None]
    attention = network.attend("sp2") if network.talkers else network.attend_to(cue)
    expected = network.encode(heard, attention, gated)

    assert_equal(tree["spectrogram/input"], heard[0])
    assert_equal(tree["spectrogram/recovered"], network.decode(expected)[0])
    assert list(stages_of(tree)) == [f"S{number + 1}" for number in range(len(expected))]
    for index, (name, activity) in enumerate(stages_of(tree).items()):
        assert activity.dims == ("channel", "frequency", "time")
        assert_equal(activity, expected[index][0])
        before_gate = network.encoder[index](expected[index - 1] if index else heard[None])
        assert_equal(activity / tree[name].gain, before_gate[0])
    attended = network.gated_stages if gated is None else gated
    assert tree.attrs["gated"] == ",".join(f"S{number}" for number in attended)


def test_the_first_release_s_network_gives_what_the_twin_does(format1):
    options = ["--variant", "n3k0m0", "--attend", "sp1", "--amplification-db", 0]
    tree = activations(format1 / "out", mixture(4), *options)
    network = load_network(format1 / "out/weights/n3k0m0.pt")
    expected = network.encode(spectrogram(torch.tensor(mixture(4))[None]), network.attend("sp1"))
    for found, stage in zip(stages_of(tree).values(), expected, strict=True):
        assert_equal(found, stage[0].detach())


@pytest.mark.parametrize("variant", ["n6k0m0", "n9k0m0"])
def test_a_burst_appears_at_its_time_and_frequency_in_every_stage(variant, model):
    """It comes at 16 s, where windows join, and the file is at another rate than the network's."""
    rate_hz, burst_s, burst_hz = 16_000, 16.0, 1500
    time = np.arange(round(21.3 * rate_hz)) / rate_hz
    burst = np.exp(-0.5 * ((time - burst_s) / 0.03) ** 2) * np.sin(2 * np.pi * burst_hz * time)
    loud, silent = (activations(model(variant), x, rate_hz=rate_hz) for x in (burst, 0 * burst))
    responses = {name: (x - silent[name].activity) ** 2 for name, x in stages_of(loud).items()}
    for name, response in (responses | {"input": loud["spectrogram/input"]}).items():
        for axis, truth in (("time", burst_s), ("frequency", burst_hz)):
            step = response[axis].diff(axis).mean().item()
            centre = ((response * response[axis]).sum() / response.sum()).item()
            assert abs(centre - truth) < (0.1 if name == "input" else 1) * step, (name, axis)
        assert (response.time.attrs["units"], response.frequency.attrs["units"]) == ("s", "Hz")


@torch.no_grad()
def test_each_stage_of_a_long_sound_is_a_cross_fade_of_the_twin_s_windows(model):
    """S2 has 13 columns, so its windows begin after 0, 6, 13, 19 and so on of them."""
    sound = mixture(16)
    tree = activations(model(), sound, "--attend", "sp1", "--amplification-db", 0)
    network = load_network(model())
    window = torch.hann_window(1024)
    for index, (_, _, columns) in enumerate(network.stages[:2]):
        found = tree[f"S{index + 1}"].activity
        total, weight = np.zeros(found.shape), np.zeros(4 * columns)
        fade = np.sin(np.pi * (np.arange(columns) + 0.5) / columns) ** 2
        for first in (half * columns // 2 for half in range(7)):
            samples = np.pad(sound, 512)[round(first / columns * 4 * RATE_HZ) :]
            stft = torch.stft(
                torch.tensor(samples), 1024, 350, window=window, center=False, return_complex=True
            )
            heard = (2 * stft[None, 19:275, :128]).abs().square().clamp_min(1).log10()
            total[..., first : first + columns] += (
                fade * network.encode(heard, network.attend("sp1"))[index][0].numpy()
            )
            weight[first : first + columns] += fade
        assert_equal(found, total / weight)


def test_a_shift_of_half_a_window_changes_nothing_at_the_joins_or_elsewhere(model):
    sound = mixture(19)
    first, second = (
        activations(model("n6k0m0"), x, "--amplification-db", 0) for x in (sound, sound[2 * RATE_HZ :])
    )
    for name, activity in stages_of(first).items():
        assert_equal(activity.sel(time=slice(6, None)), second[name].activity.sel(time=slice(4, None)))


def test_a_steady_sound_gives_activity_without_steps(model):
    """Each frame of it is the same. Windows that were put end to end would show their edges."""
    frame = np.random.default_rng(0).normal(0, 0.1, 350)
    tree = activations(model("n6k0m0"), np.tile(frame, 512), "--amplification-db", 0)
    with torch.no_grad():
        heard = torch.tensor(tree["spectrogram/input"].values[None, :, 128:256])
        windows = load_network(model("n6k0m0")).encode(heard)

    def largest_step(activity):
        return np.linalg.norm(np.diff(activity), axis=(0, 1)).max()

    for (name, activity), alone in zip(stages_of(tree).items(), windows, strict=True):
        end_to_end = np.tile(alone[0], 2)
        assert largest_step(activity.sel(time=slice(4, 12))) < 0.3 * largest_step(end_to_end), name


def test_the_whole_sound_gets_one_level_whatever_its_own_level_and_rate(model):
    sound = np.concatenate([mixture(6), mixture(6) / 4])
    tree = activations(model(), sound)
    assert tree.attrs["amplification_db"] == pytest.approx(10 * np.log10(27 / band_power(sound)), abs=1e-4)
    heard = tree["spectrogram/input"].values
    loud, quiet = heard[:, 2:190], heard[:, 194:382]
    np.testing.assert_allclose((loud - quiet)[quiet > 0], np.log10(16), atol=1e-4)
    other = activations(model(), resample_poly(sound, 4, 1) / 100, rate_hz=4 * RATE_HZ)
    assert other.attrs["amplification_db"] - tree.attrs["amplification_db"] == pytest.approx(40, abs=0.02)
    np.testing.assert_allclose(other["spectrogram/input"], heard, atol=0.05)


@pytest.mark.parametrize("samples", [1, 44_801, 135_000])
def test_each_stage_covers_a_sound_of_any_length(samples, model):
    tree = activations(model(), mixture(13)[:samples])
    frames = -(-samples // 350)
    for activity, columns in zip(stages_of(tree).values(), (128, 13, 1), strict=True):
        assert activity.time.size == -(-frames * columns // 128)
        assert np.isfinite(activity).all()
        assert (activity.sum(["channel", "frequency"]) > 0).all()


def test_stages_that_are_left_out_change_no_others(model):
    whole, part = (activations(model(), mixture(7), *options) for options in ([], ["--stages", "2"]))
    assert set(part.children) == {"S2", "spectrogram"}
    assert all(part[name].equals(whole[name]) for name in part.children)


def test_memory_grows_only_by_the_sound(model):
    peaks = []
    for seconds in (100, 700):
        wavfile.write("sound.wav", RATE_HZ, np.resize(mixture(20), seconds * RATE_HZ))
        peaks.append(peak_bytes([BUILD / "cocktail", "activations", model(), "sound.wav", "-o", "out.h5"])[1])
    with xr.open_dataset("out.h5", group="S1") as stage:
        assert stage.activity.nbytes > 100e6
    # Holding even one spectrogram of the further ten minutes would take 19.7 MB more.
    assert peaks[1] - peaks[0] < 4 * 600 * RATE_HZ + 19e6


def test_the_manual_s_encoding_model_finds_a_response_that_follows_a_stage(model, tmp_path):
    activity = activations(model("n6k0m0"), mixture(60), "--stages", "3")["S3"].activity
    (tmp_path / "out.h5").rename("activations.h5")
    driven = activity.isel(frequency=slice(16)).mean(["channel", "frequency"])
    driven = np.interp(np.arange(6000) / 100 - 0.125, driven.time, driven)
    noise = np.random.default_rng(0).normal(0, 0.3 * driven.std(), (6000, 2))
    np.save("high_gamma.npy", noise + np.outer(driven, [1, 0]))
    found = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/activations.md").read_text(), re.DOTALL)[1], found)
    assert found["r"][0] > 0.9
    assert abs(found["r"][1]) < 0.1


@pytest.mark.parametrize(
    ("variant", "options", "words"),
    [
        ("n3k0m0", ["--gated", "1"], "needs a voice to attend to"),
        ("n3k0m0", ["--stages", "0"], "stages are S1,S2,S3"),
        ("n3k0m0", ["--attend", ""], "is empty"),
        ("n3k0m0", ["--amplification-db", "nan"], "use -200 to 200"),
        ("n3k0m0", ["--cue", "cue.wav"], "use --attend sp1 or sp2"),
        ("n3k0m0-embedding", ["--attend", "sp1"], "trained on many talkers"),
        ("n3k0m1-activity-channels-S1S3", ["--cue", "cue.wav", "--gated", "2"], "with a gate are S1,S3"),
    ],
)
def test_a_request_that_the_network_cannot_meet_is_refused(variant, options, words, model, tmp_path):
    done = command(model(variant), *options)
    assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("out*"))


def test_a_damaged_foreign_or_newer_model_is_refused(model, tmp_path):
    state = torch.load(model("n3k0m0-embedding"), weights_only=True)
    newer = json.dumps(json.loads(state["description"]) | {"format": 3})
    (tmp_path / "cut.pt").write_bytes(model().read_bytes()[:5000])
    torch.save({"weight": torch.ones(3)}, "foreign.pt")
    torch.save(state | {"description": newer}, "newer.pt")
    torch.save({name: x for name, x in state.items() if name != "voice_encoder.output.weight"}, "lacking.pt")
    for name, words in [
        ("cut.pt", "is damaged"),
        ("foreign.pt", "not a network of cocktail"),
        ("newer.pt", "model format 3"),
        ("lacking.pt", "lacks the tensor voice_encoder.output.weight"),
    ]:
        done = command(name)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr


def test_only_a_file_that_is_as_it_was_written_is_replaced(model, tmp_path):
    for name in ("out.h5", "edited.h5"):
        assert command(model(), out=name).returncode == 0
    with h5py.File("edited.h5", "r+") as file:
        file["analysis"] = [1]
    with h5py.File("foreign.h5", "w") as file:
        file["S1/activity"] = [1]
    before = files_in(tmp_path)
    for name, words in [
        *((name, "is in the way") for name in ("edited.h5", "foreign.h5", "cue.wav")),
        ("sound.wav", "is the sound itself"),
        ("sound.wav/out.h5", "cannot be written"),
    ]:
        done = command(model(), out=name)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    # A disk that fills up leaves the earlier file.
    done = command(model(), launcher=["prlimit", "--fsize=100000"])
    assert (done.returncode, "File too large" in done.stderr) == (1, True), done.stderr
    assert files_in(tmp_path) == before
    assert command(model(), "--attend", "sp1").returncode == 0
    assert files_in(tmp_path)["out.h5"] != before["out.h5"]
