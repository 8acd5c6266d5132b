"""Made-up speech at the study's own sample rate, so that tests know every sample."""

import numpy as np
from scipy.io import wavfile

RATE_HZ = 11_200
CLIP = 4 * RATE_HZ


def buzz(pitch_hz, seconds, seed=0):
    """Harmonics whose pitch wanders, in bursts like syllables."""
    random = np.random.default_rng([pitch_hz, seed])
    time = np.arange(round(seconds * RATE_HZ)) / RATE_HZ
    knots = np.arange(0, seconds + 1, 0.2)
    phase = 2 * np.pi * np.cumsum(pitch_hz * np.interp(time, knots, random.uniform(0.9, 1.1, knots.size)))
    loudness = np.interp(time, knots, random.uniform(-0.5, 1, knots.size)).clip(0)
    harmonics = sum(np.sin(h * phase / RATE_HZ) / h for h in range(1, 3000 // pitch_hz))
    return (0.3 * loudness * harmonics + random.normal(0, 1e-3, time.size)).astype(np.float32)


def long_buzz(pitch_hz, minutes):
    """No minute repeats another, since speech that occurs twice is used once."""
    return np.concatenate([buzz(pitch_hz, 60, minute) for minute in range(minutes)])


def write_talker(folder, pitch_hz, seconds=25):
    folder.mkdir()
    for part in (2, 10):
        wavfile.write(folder / f"part{part}.wav", RATE_HZ, buzz(pitch_hz, seconds, part))
    return folder


def read_talker(folder):
    """(clip, sample), each clip at peak 1."""
    samples = np.concatenate([wavfile.read(folder / f"part{part}.wav")[1] for part in (2, 10)])
    clips = samples[: samples.size // CLIP * CLIP].reshape(-1, CLIP)
    return clips / np.abs(clips).max(1, keepdims=True)
