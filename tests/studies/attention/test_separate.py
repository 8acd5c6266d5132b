"""`cocktail separate`, and the SI-SDR that the results give."""

import shutil
import subprocess

import numpy as np
import pytest
import torch
from scipy.io import wavfile
from scipy.signal import resample_poly

from support.attention import SWEEP, open_results, waveforms_of_trials
from support.files import files_in
from support.listening import read_wav
from support.programs import BUILD, run
from support.voices import RATE_HZ, buzz


@pytest.fixture(scope="module")
def folder(tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("trained")
    longer = {"mixture_steps": 150, "feature_learning_rate": 0.02, "feature_steps": 40, "precision": "fp32"}
    run(SWEEP, out, settings=tiny | {f"attention.training.{key}": value for key, value in longer.items()})
    return out


def command(folder, mixture, out, attend="sp1", variant="n3k0m0"):
    arguments = ["separate", folder, mixture, "--variant", variant, "--attend", attend, "-o", out]
    return subprocess.run([BUILD / "cocktail", *arguments], capture_output=True, text=True)


def separate(folder, mixture, attend, scratch, rate_hz=RATE_HZ):
    wavfile.write(scratch / "mixture.wav", rate_hz, mixture.astype(np.float32))
    done = command(folder, scratch / "mixture.wav", scratch / "voice.wav", attend)
    assert done.returncode == 0, done.stderr
    rate, voice = read_wav(scratch / "voice.wav")
    assert rate == RATE_HZ
    return voice


def band_of(waveform, frames=None):
    window = torch.hann_window(1024)
    stft = torch.stft(
        torch.as_tensor(waveform), 1024, 350, window=window, pad_mode="constant", return_complex=True
    )
    stft[:19] = stft[275:] = 0
    return torch.istft(stft[:, :frames], 1024, 350, window=window, length=len(waveform)).numpy()


def si_sdr(estimate, reference):
    target = reference * (estimate @ reference) / (reference @ reference)
    return 10 * np.log10(np.sum(target**2) / np.sum((estimate - target) ** 2))


def test_training_teaches_attention(folder):
    study = open_results(folder)["attention"]
    assert study.feature_accuracy == 1
    assert study["n3k0m0"].ami.sel(condition="all").min() > 0.3
    assert (study["n3k0m0"].ami.sel(condition="none") == 0).all()


def test_the_results_give_the_si_sdr_of_the_audio_that_they_hold(folder, talkers):
    study = open_results(folder)["attention"]
    sources = waveforms_of_trials(study, talkers)[:, 0]
    mixture = band_of(sources.sum(0), frames=128)
    np.testing.assert_allclose(study.example_audio, mixture, atol=1e-5)
    for source, attended in zip(sources, ("sp1", "sp2"), strict=True):
        found = study["n3k0m0"].sel(attended=attended, repeat=0, trial=0)
        reference = band_of(source, frames=128)
        gain = si_sdr(found.example_audio.values, reference) - si_sdr(mixture, reference)
        assert found.si_sdr_improvement == pytest.approx(gain, abs=1e-3)


@pytest.mark.parametrize("seconds", [1.3, 13.7])
def test_each_voice_comes_out_of_a_mixture_of_any_length_level_and_rate(seconds, folder, tmp_path):
    sources = {"sp1": buzz(110, seconds, seed=5), "sp2": buzz(230, seconds, seed=5)}
    mixture = sum(sources.values())
    voices = {talker: separate(folder, mixture, talker, tmp_path) for talker in sources}
    np.testing.assert_allclose(sum(voices.values())[:-1024], band_of(mixture)[:-1024], atol=1e-5)
    for talker, source in sources.items():
        assert si_sdr(voices[talker], band_of(source)) > si_sdr(band_of(mixture), band_of(source)) + 2
    quiet = separate(folder, resample_poly(mixture, 4, 1) / 100, "sp1", tmp_path, 4 * RATE_HZ)
    assert si_sdr(100 * quiet, voices["sp1"]) > 30


def test_silence_stays_silent(folder, tmp_path):
    assert not separate(folder, np.zeros(7 * RATE_HZ), "sp2", tmp_path).any()


def test_bad_requests_are_refused_and_lose_nothing(folder, tmp_path):
    mixture, out = tmp_path / "mixture.wav", tmp_path / "out.wav"
    wavfile.write(mixture, RATE_HZ, buzz(110, 1))
    before = mixture.read_bytes()
    damaged = shutil.copytree(folder / "weights", tmp_path / "damaged/weights") / "n3k0m0.pt"
    damaged.write_bytes(damaged.read_bytes()[:1000])
    for done, words in [
        (command(folder, mixture, mixture), "is the mixture itself"),
        (command(folder, mixture, out, variant="n6k3m3"), "choose among n3k0m0.pt"),
        (command(tmp_path, mixture, out), "give the output folder of a sweep"),
        (command(tmp_path / "damaged", mixture, out), "is damaged"),
        (command(folder, tmp_path / "absent.wav", out), "absent.wav"),
        (command(folder, mixture, out, attend="sp3"), "sp3"),
    ]:
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert mixture.read_bytes() == before
    assert not out.exists()


def decoded(path, scratch):
    subprocess.run(["sndfile-convert", "-pcm32", path, scratch / "decoded.wav"], check=True)
    return read_wav(scratch / "decoded.wav")[1] / 2**31


@pytest.mark.parametrize(("name", "magic"), [("a.flac", b"fLaC"), ("a.AIFF", b"FORM")])
@pytest.mark.parametrize("level", [0.1, 8])
def test_the_format_follows_the_extension_and_never_clips(name, magic, level, folder, tmp_path):
    voice = separate(folder, level * buzz(110, 1), "sp1", tmp_path)
    peak = np.abs(voice).max()
    assert (peak > 1) == (level > 1)
    for _ in range(2):
        done = command(folder, tmp_path / "mixture.wav", tmp_path / name)
        assert done.returncode == 0, done.stderr
    assert ("turned down" in done.stderr) == (peak > 1)
    assert (tmp_path / name).read_bytes().startswith(magic)
    np.testing.assert_allclose(decoded(tmp_path / name, tmp_path), voice / max(1, peak), atol=3e-7)


def test_only_a_sound_that_is_as_it_was_written_is_replaced(folder, tmp_path):
    separate(folder, buzz(110, 1), "sp1", tmp_path)
    mixture, voice = tmp_path / "mixture.wav", tmp_path / "voice.wav"
    wavfile.write(tmp_path / "talker.wav", RATE_HZ, buzz(230, 1) / 2)
    subprocess.run(
        ["sndfile-convert", "-pcm16", tmp_path / "talker.wav", tmp_path / "talker.flac"], check=True
    )
    (tmp_path / "edited.wav").write_bytes(voice.read_bytes()[:-8000] + bytes(8000))
    (tmp_path / "link.wav").symlink_to(voice)
    shutil.copy(folder / "results.h5", tmp_path)
    shutil.copy(folder / "results.h5", tmp_path / "results.wav")
    before = files_in(tmp_path)
    for source, name, words in [
        *(
            (mixture, name, "is in the way")
            for name in ("talker.wav", "talker.flac", "edited.wav", "results.wav")
        ),
        *((mixture, name, "end it in .wav, .flac or .aiff") for name in ("results.h5", "new.mp3", "new")),
        (tmp_path / "link.wav", "voice.wav", "is the mixture itself"),
    ]:
        done = command(folder, source, tmp_path / name)
        assert (done.returncode, words in done.stderr) == (2, True), done.stderr
    assert files_in(tmp_path) == before
    assert command(folder, mixture, voice, attend="sp2").returncode == 0
    assert voice.read_bytes() != before["voice.wav"]
