"""The masking study of one stimulus in NumPy and SciPy.

`python -m reference.masking FOLDER NOISE PERMUTATIONS [words_only] [fine]` reads one.wav, one.csv, two.wav,
two.csv and answers.csv from the folder, and writes reference.h5 there.
"""

import csv
import sys
import time
import warnings
from pathlib import Path

import h5py
import numpy as np
from scipy import stats
from scipy.io import wavfile

from reference import masks

GRID = {"channels": [8, 16, 32, 64, 128], "window_ms": [5, 10, 20, 40, 80], "lc_db": list(range(-22, 23, 2))}
FINE_GRID = GRID | {"lc_db": [step / 4 for step in range(-88, 89)]}
START = (2, 2, 9)
SHUFFLES_PER_PRODUCT = 512  # The fastest power of two: the product stays in the cache.


def read_wav(path):
    with warnings.catch_warnings(action="ignore"):  # SciPy warns of the padding that libsndfile writes.
        return wavfile.read(path)[1]


def read_rows(path):
    with open(path) as file:
        return list(csv.DictReader(file))


def standardise(values, strata):
    """Centred within strata and of unit norm along the last axis; NaN where constant."""
    centred = np.array(values, dtype=float)
    for stratum in np.unique(strata):
        centred[..., strata == stratum] -= centred[..., strata == stratum].mean(axis=-1, keepdims=True)
    norm = np.linalg.norm(centred, axis=-1, keepdims=True)
    return centred / np.where(norm > 1e-12, norm, np.nan)


def search(r, start):
    cell = list(start)
    for axis in (2, 1, 0):
        cell[axis] = np.nanargmin(r[(*cell[:axis], slice(None), *cell[axis + 1 :])])
    return tuple(cell)


def permutation_test(overlap, heard, strata, count, rng):
    """Each cell's adjusted p, the two-sided p and the null minima."""
    order = np.argsort(strata)
    x, y = standardise(overlap, strata)[..., order], standardise(heard, strata)[order]
    r = x @ y
    rows = np.ascontiguousarray(x[~np.isnan(r)])
    shuffled = np.tile(y, (count, 1))
    for part in np.split(shuffled, np.flatnonzero(np.diff(strata[order])) + 1, axis=1):
        rng.permuted(part, axis=1, out=part)
    lowest, highest = np.empty((2, count))
    step = SHUFFLES_PER_PRODUCT if len(rows) > 1 else count
    for first in range(0, count, step):
        null = rows @ shuffled[first : first + step].T
        lowest[first : first + step], highest[first : first + step] = null.min(axis=0), null.max(axis=0)
    as_low = np.where(np.isnan(r), np.nan, np.searchsorted(np.sort(lowest), r + 1e-12, side="right"))
    as_large = np.sum(np.maximum(-lowest, highest) >= np.nanmax(np.abs(r)) - 1e-12)
    return (1 + as_low) / (count + 1), (1 + as_large) / (count + 1), lowest


def default_strata(stories, occurrences):
    """A label for each word, which words of one story with equal numbers of occurrences share."""
    return 2 * occurrences + stories


def analyse(overlap, heard, strata, permutations, rng):
    """One measure against one condition's scores."""
    together = np.zeros(len(heard))
    r = standardise(overlap, together) @ standardise(heard, together)
    cell = search(r, START)
    adjusted, two_sided, null = permutation_test(overlap, heard, strata, permutations, rng)
    uncorrected = permutation_test(overlap[cell][None], heard, together, permutations, rng)[0][0]
    return {
        "correlation": r,
        "partial_correlation": standardise(overlap, strata) @ standardise(heard, strata),
        "searched": cell,
        "p_value": np.nanmin(adjusted),
        "p_adjusted": adjusted,
        "p_two_sided": two_sided,
        "p_uncorrected": uncorrected,
        "null_minimum": null,
    }


def difference_interval(overlap, scores, strata, stories, rng, count=10_000):
    """(low and high, measure), from overlaps (measure, word) and scores (listening, listener, word)."""
    _, listeners, words = scores.shape
    together = (strata[:, None] == strata).astype(float)

    def difference(listener_counts, word_counts):
        """(measure, resample), from how often each resample holds each listener and each word."""
        sizes = np.maximum(word_counts @ together, 1)
        x, y = (
            (values - (values * word_counts) @ together / sizes) * np.sqrt(word_counts)
            for values in (overlap[:, None], listener_counts @ scores)
        )
        x, y = (values / np.linalg.norm(values, axis=2, keepdims=True) for values in (x, y))
        return (x * (y[0] - y[1])).sum(axis=2)

    def draw(members):
        return rng.multinomial(members.sum(), members / members.sum(), count)

    everyone, every_word = np.ones((1, listeners), int), np.ones((1, words), int)
    over_listeners = difference(draw(everyone[0]), every_word).std(axis=1)
    over_words = difference(everyone, draw(stories == 1) + draw(stories == 2)).std(axis=1)
    error = np.hypot(over_listeners, over_words * words / (words - 3))
    freedom = words - len(np.unique(strata)) - 1
    return stats.t.interval(0.95, freedom, difference(everyone, every_word)[:, 0], error)


def read_scores(answers, words, occurrences):
    """Ticks over occurrences (listening, listener, word), undirected first."""
    listeners = sorted({row["listener"] for row in answers})
    ticks = np.zeros((2, len(listeners), len(words)))
    for row in answers:
        if row["word"] in words:
            place = (
                int(row["listening"] == "directed"),
                listeners.index(row["listener"]),
                words.index(row["word"]),
            )
            ticks[place] += int(row["heard"])
    return ticks / occurrences


def run(folder, noise, permutations, *, words_only=False, grid=GRID):
    """The study's arrays, named as in results.h5, and the seconds spent on the grid and on the tests."""
    rng = np.random.default_rng(1)
    answers = read_rows(folder / "answers.csv")
    listed = {row["word"] for row in answers}
    tokens = [
        row for name in ("one", "two") for row in read_rows(folder / f"{name}.csv") if row["word"] in listed
    ]
    words, owners, occurrences = np.unique(
        [row["word"] for row in tokens], return_inverse=True, return_counts=True
    )
    word_stories = np.where(np.isin(words, [row["word"] for row in read_rows(folder / "one.csv")]), 1, 2)
    strata = default_strata(word_stories, occurrences)
    spans = [[round(float(row[edge]) * masks.RATE_HZ) for edge in ("start_s", "end_s")] for row in tokens]
    stories = masks.equalise(*(read_wav(folder / f"{name}.wav") for name in ("one", "two")))
    scores = read_scores(answers, list(words), occurrences)

    started = time.perf_counter()
    reference = masks.shaped_noise(stories, rng) if noise == "random" else None
    overlap = masks.overlaps(stories, spans, grid, reference, words_only=words_only)
    overlap = overlap @ np.eye(len(words))[owners] / occurrences
    measured = time.perf_counter()
    heard = scores.sum(axis=1)
    tests = [[analyse(one, row, strata, permutations, rng) for one in overlap] for row in heard]
    tested = time.perf_counter()

    results = {name: np.array([[test[name] for test in row] for row in tests]) for name in tests[0][0]}
    interval = difference_interval(overlap[:, *START], scores, strata, word_stories, rng)
    seconds = {"grid_seconds": measured - started, "test_seconds": tested - measured}
    return {"overlap": overlap, "heard": heard, "interval": interval, **results, **seconds}


if __name__ == "__main__":
    folder, noise, permutations, *options = sys.argv[1:]
    grid = FINE_GRID if "fine" in options else GRID
    with h5py.File(Path(folder) / "reference.h5", "w") as file:
        file.update(
            run(Path(folder), noise, int(permutations), words_only="words_only" in options, grid=grid)
        )
