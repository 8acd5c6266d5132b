"""Networks for many talkers on one thread, beside the PyTorch twin: a training step, and the two commands.

ROUNDS is the number of training steps, and MINUTES the length of the commands' sound.
Our times include starting the program, and the twin's leave out starting Python and loading the network.
"""

import os
import tempfile
import time
from pathlib import Path

import h5py
import numpy as np
import torch
from scipy.io import wavfile

from benchmarks.networks import ROUNDS, fold_norms, time_ours, time_pytorch, tune_pytorch
from cocktail_analysis.twin import Batch, load_network
from support.networks import VOICES, random_case, save_random_model
from support.programs import BUILD, peak_bytes
from support.voices import RATE_HZ, buzz

BATCH = 8
# The STFT's window and hop for each of the three speeds of speech.
SHAPES = [(924, 315), (1024, 350), (1120, 382)]
HANN = {size: torch.hann_window(size) for size, _ in SHAPES}
COLOURS = torch.cos(torch.pi * torch.outer(torch.arange(1, 5), torch.arange(256)) / 256)


def band_of(waveforms, size=1024, hop=350):
    stft = torch.stft(waveforms, size, hop, window=HANN[size], pad_mode="constant", return_complex=True)
    return stft[..., 19:275, :]


def power_of(stft):
    return stft.real.square().addcmul_(stft.imag, stft.imag)


def spectrogram_of(stft):
    return power_of(stft).mul_(4).clamp_min_(1).log10_()


def fresh_batch(speech):
    """Both talkers of each mixture are targets. The STFTs are taken for one speed at a time."""
    talkers, speeds = torch.randint(len(speech), (BATCH,)), torch.randint(len(SHAPES), (BATCH,))
    talkers, speeds = talkers.repeat(2), speeds.repeat(2)
    stfts = torch.empty(2 * BATCH, 256, 128, dtype=torch.cfloat)
    for speed in speeds.unique():
        size, hop = SHAPES[speed]
        excerpts = speech.unfold(1, 128 * hop, 1)
        chosen = talkers[speeds == speed]
        excerpts = excerpts[chosen, torch.randint(excerpts.shape[1], chosen.shape)]
        excerpts *= 0.1 * 1024 / size * excerpts.square().mean(1, keepdim=True).rsqrt()
        stfts[speeds == speed] = band_of(excerpts, size, hop)[..., :128]
    target, cue = stfts.chunk(2)
    level = 10 ** (torch.empty(BATCH // 2, 1, 1).uniform_(-5, 5) / 40)
    target *= torch.cat([level, 1 / level])
    mixture = spectrogram_of(torch.add(*target.chunk(2))).repeat(2, 1, 1)
    cue *= 10 ** (2 * torch.randn(BATCH, 4) @ COLOURS / 20).unsqueeze(2)
    voices = (talkers * len(SHAPES) + speeds)[:BATCH]
    return Batch(mixture, spectrogram_of(target), spectrogram_of(cue), None, voices, 0.01)


def pytorch_step(network, speech, bf16):
    optimiser = torch.optim.Adam(network.to(memory_format=torch.channels_last).parameters(), 1e-3, fused=True)

    def step():
        batch = fresh_batch(speech)
        optimiser.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss, _ = network.loss(batch)
        loss.backward()
        optimiser.step()

    return step


def slide(stft, analyse):
    """Yields the cross-faded results, a few windows at a time, for a sound that ends with a window."""
    tails = None
    for windows in stft.unfold(1, 128, 64).transpose(0, 1).split(4):
        results = analyse(windows)
        tails, pieces = tails or [None] * len(results), []
        for index, result in enumerate(results):
            columns = result.shape[-1]
            fade = torch.sin(torch.pi * (torch.arange(columns) + 0.5) / columns).square()
            rising, falling = (result * fade).chunk(2, -1)
            rising[1:] += falling[:-1]
            rising[0] += (
                result[0, ..., : columns // 2] * fade[columns // 2 :]
                if tails[index] is None
                else tails[index]
            )
            tails[index] = falling[-1]
            pieces.append(rising.movedim(0, -2).flatten(-2))
        yield pieces
    yield [result[-1].chunk(2, -1)[1] for result in results]


def read(path):
    return torch.from_numpy(wavfile.read(path)[1])


def pytorch_separate(network, folder):
    gains, sound = network.attend_to(read(folder / "cue.wav")[None]), read(folder / "sound.wav")
    stft = band_of(sound)[:, :-1]

    def masks(windows):
        heard = spectrogram_of(windows * (12 / power_of(windows).mean((1, 2), keepdim=True)).sqrt())
        return [(10 ** ((network(heard, gains) - heard) / 2)).clamp_max_(1)]

    mask = torch.cat([piece for (piece,) in slide(stft, masks)], 1)
    whole = torch.nn.functional.pad(stft * mask, (0, 0, 19, 513 - 275))
    voice = torch.istft(whole, 1024, 350, window=HANN[1024], length=len(sound))
    wavfile.write(folder / "twin.wav", RATE_HZ, voice.numpy())
    return folder / "twin.wav"


def pytorch_activations(network, folder):
    gains, stft = (
        network.attend_to(read(folder / "cue.wav")[None]),
        band_of(read(folder / "sound.wav"))[:, :-1],
    )
    heard = spectrogram_of(stft * (12 / power_of(stft).mean()).sqrt())

    def activity(windows):
        stages = network.encode(windows, gains)
        return [*stages, windows, network.decode(stages)]

    with h5py.File(folder / "twin.h5", "w") as file:
        for pieces in slide(heard, activity):
            for index, piece in enumerate(pieces):
                if f"{index}" not in file:
                    rows = piece.shape[:-1]
                    file.create_dataset(
                        f"{index}", (*rows, 0), "f4", maxshape=(*rows, None), chunks=piece.shape
                    )
                array = file[f"{index}"]
                array.resize(array.shape[-1] + piece.shape[-1], piece.dim() - 1)
                array[..., -piece.shape[-1] :] = piece.contiguous().numpy()
    return folder / "twin.h5"


def print_row(what, theirs, ours, unit="s", peak=""):
    print(f"| {what} | {theirs:.3g} {unit} | {ours:.3g} {unit} | {theirs / ours:.2f}× | {peak} |", flush=True)


def compare_command(name, twin, output, folder, minutes):
    model = save_random_model("n6k1m0-embedding", folder / "model.pt")
    network = fold_norms(load_network(model))
    start = time.perf_counter()
    with torch.inference_mode(), twin(network, folder).open() as written:
        os.fsync(written)  # As ours does.
    middle = time.perf_counter()
    files = [model, folder / "sound.wav", "--cue", folder / "cue.wav", "-o", folder / output]
    done, peak = peak_bytes([BUILD / "cocktail", name, *files, "--threads", 1])
    assert (folder / output).exists(), done.stderr
    what = f"`{name} --cue`, n6k1m0, {minutes} minutes"
    print_row(what, middle - start, time.perf_counter() - middle, peak=f"{peak / 1e9:.2f} GB")


tune_pytorch()
rounds, minutes = int(os.environ.get("ROUNDS", ROUNDS)), int(os.environ.get("MINUTES", 10))
print("| work | PyTorch | ours | ratio | our peak memory |\n|---|---|---|---|---|")
speech = torch.tensor(np.stack([buzz(110 + 60 * talker, 60) for talker in range(VOICES // len(SHAPES))]))
for cue in ("embedding", "activity"):
    for precision in ("fp32", "bf16"):
        network, case = random_case(f"n6k1m0-{cue}", BATCH)
        theirs = time_pytorch(pytorch_step(network, speech, precision == "bf16"), rounds=rounds)
        ours = time_ours("train", case | {"speech": speech}, precision=precision, rounds=rounds)
        print_row(f"a step of {BATCH}, n6k1m0, `{cue}`, {precision}", 1e3 * theirs, 1e3 * ours, "ms")

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    wavfile.write(folder / "cue.wav", RATE_HZ, buzz(110, 4, seed=1))
    wavfile.write(folder / "sound.wav", RATE_HZ, np.tile(speech.sum(0), minutes))
    compare_command("separate", pytorch_separate, "ours.wav", folder, minutes)
    compare_command("activations", pytorch_activations, "ours.h5", folder, minutes)
    # Both sides did the same work. Only the last window of `separate` is placed differently.
    voices = [read(folder / name)[: -8 * RATE_HZ] for name in ("ours.wav", "twin.wav")]
    torch.testing.assert_close(*voices, atol=1e-3, rtol=0)
    with h5py.File(folder / "ours.h5") as ours, h5py.File(folder / "twin.h5") as theirs:
        np.testing.assert_allclose(ours["S6/activity"], theirs["5"], atol=1e-3)
