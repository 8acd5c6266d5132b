"""From sound to what the network hears."""

import torch
from torch import Tensor

CLIP_SAMPLES = 44_800
VOICE_RMS = 0.1
FRONT_END = {
    "rate_hz": 11_200,
    "window_samples": 1024,
    "hop_samples": 350,
    "first_bin": 19,
    "bins": 256,
    "frames": 128,
}


def spectrogram(waveform: Tensor) -> Tensor:
    """(batch, 256, 128) from (batch, 44800): 4 s at 11,200 Hz.

    Each talker should have a peak of 1, or an RMS of 0.1 if the network was trained on many talkers.
    """
    if waveform.shape[-1] != CLIP_SAMPLES:
        raise ValueError(
            f"the waveform has shape {tuple(waveform.shape)}, but the network takes clips of {CLIP_SAMPLES} "
            "samples (4 s at 11,200 Hz); cut longer sound into a batch of clips, and pad shorter with zeros"
        )
    window = torch.hann_window(1024, dtype=waveform.dtype, device=waveform.device)
    stft = torch.stft(waveform, 1024, 350, window=window, pad_mode="constant", return_complex=True)
    return (2 * stft[..., 19:275, :128]).abs().square().clamp_min(1).log10()


def at_voice_level(waveform: Tensor) -> Tensor:
    """Each waveform (..., sample) at an RMS of 0.1."""
    return VOICE_RMS * waveform / waveform.square().mean(-1, keepdim=True).sqrt()
