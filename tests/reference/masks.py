"""Ideal binary masks and their overlaps in NumPy and SciPy, in double precision."""

import numpy as np
from scipy import fft, signal

RATE_HZ = 16000
WARM_UP_SAMPLES = 2560
LONGEST_RESPONSE = 4096


def equalise(first, second):
    """Pads the shorter story, and scales both to a mean square of 1."""
    stories = np.zeros((2, max(len(first), len(second))))
    stories[0, : len(first)], stories[1, : len(second)] = first, second
    return stories / np.sqrt(np.einsum("ij,ij->i", stories, stories) / stories.shape[1])[:, None]


def shaped_noise(stories, rng):
    window = signal.get_window("hann", 512)
    frames = np.lib.stride_tricks.sliding_window_view(stories, 512, axis=1)[:, ::256]
    power = np.mean(np.abs(fft.rfft(frames * window)) ** 2, axis=(0, 1))
    taps = np.roll(fft.irfft(np.sqrt(power)), 256) * window
    noise = signal.oaconvolve(rng.standard_normal(stories.shape[1] + 511), taps, mode="valid")
    return noise / np.sqrt(np.mean(noise**2))


def gammatones(channels):
    """Each channel's complex second-order sections."""
    centres = (np.geomspace(1 + 0.00437 * 80, 1 + 0.00437 * 5000, channels) - 1) / 0.00437
    decays = 2 * np.pi * 1.019 * (24.7 + centres / 9.26449) / RATE_HZ
    poles = np.exp(-decays + 2j * np.pi * centres / RATE_HZ)
    return [
        np.array([[0, a**4 / 3 * p, 0, 1, -2 * p, p * p], [1, 4 * p, p * p, 1, -2 * p, p * p]])
        for a, p in zip(decays, poles, strict=True)
    ]


def block_energies(signals, bank, block):
    """(signal, block, channel)."""
    energies = []
    for sections in bank:
        output = signal.sosfilt(sections, signals).real
        output = output[:, : signals.shape[1] // block * block].reshape(len(signals), -1, block)
        energies.append(np.einsum("ijk,ijk->ij", output, output))
    return np.stack(energies, axis=-1)


def autocorrelation(signals):
    """The mean over the signals, up to the longest response."""
    size = fft.next_fast_len(signals.shape[1] + LONGEST_RESPONSE, real=True)
    return fft.irfft(np.mean(np.abs(fft.rfft(signals, size)) ** 2, axis=0), size)[:LONGEST_RESPONSE]


def output_energy(sections, lags):
    """The energy that a filter passes from a signal with this autocorrelation."""
    response = signal.sosfilt(sections, signal.unit_impulse((1, LONGEST_RESPONSE))).real
    products = autocorrelation(response) * lags
    return 2 * products.sum() - products[0]


def frames_of(span, hop, length):
    """The first and last frame of a word."""
    centres = hop * np.arange(1, length // hop)
    first, end = np.searchsorted(centres, span)
    if first == end:
        return (np.argmin(np.abs(centres - sum(span) / 2)),) * 2
    return first, end - 1


def cut_words(signals, frames, hops, block):
    """Joins the stretches that the words need. Also returns by how many blocks each has moved."""
    starts = np.maximum((frames[..., 0] * hops).min(axis=1) - WARM_UP_SAMPLES, 0) // block * block
    ends = ((frames[..., 1] + 2) * hops).max(axis=1)
    joined = np.hstack([signals[:, start:end] for start, end in zip(starts, ends, strict=True)])
    return joined, (np.cumsum(ends - starts) - ends) // block


def word_overlaps(energies, per_hop, thresholds):
    """(measure, LC), from the block energies of one word's frames."""
    halves = energies.reshape(3, -1, per_hop, energies.shape[-1]).sum(axis=2)
    frames = halves[:, :-1] + halves[:, 1:]
    ratios = frames[:2] / frames[2]
    peaks = ratios.max(axis=2)
    units, both, either = (
        values.size - np.searchsorted(np.sort(values, axis=None), thresholds, side="right")
        for values in (ratios.min(axis=0), peaks.min(axis=0), peaks.max(axis=0))
    )
    return both / np.maximum(either, 1), units / ratios[0].size


def overlaps(stories, spans, grid, noise=None, *, words_only=False):
    """(measure, channels, window, LC, occurrence). Without `noise` it uses the noise's expected energy.

    `words_only` takes cocktail's shortcuts: it filters only around the words, and finds the expected energy
    from the stories' autocorrelation.
    """
    hops = np.array([round(window * RATE_HZ / 2000) for window in grid["window_ms"]])
    block, length = np.gcd.reduce(hops), stories.shape[1]
    thresholds = 10 ** (np.array(grid["lc_db"]) / 10)
    frames = np.array([[frames_of(span, hop, length) for hop in hops] for span in spans])
    signals, shifts = stories if noise is None else np.vstack([stories, noise]), np.zeros(len(spans), int)
    if words_only:
        signals, shifts = cut_words(signals, frames, hops, block)
        lags = autocorrelation(stories) if noise is None else None

    result = np.empty((2, len(grid["channels"]), len(hops), len(thresholds), len(spans)))
    for c, channels in enumerate(grid["channels"]):
        bank = gammatones(channels)
        energies = block_energies(signals, bank, block)
        if noise is None:
            total = (
                [output_energy(one, lags) for one in bank]
                if words_only
                else energies.sum(axis=1).mean(axis=0)
            )
            expected = np.broadcast_to(np.array(total) * block / length, (1, *energies.shape[1:]))
            energies = np.concatenate([energies, expected])
        for occurrence, w in np.ndindex(len(spans), len(hops)):
            per_hop = hops[w] // block
            start, end = (frames[occurrence, w] + [0, 2]) * per_hop + shifts[occurrence]
            result[:, c, w, :, occurrence] = word_overlaps(energies[:, start:end], per_hop, thresholds)
    return result
