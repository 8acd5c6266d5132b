"""Inputs for the masking study, as a user would have them."""

import csv
import json
from collections import Counter

import numpy as np

from support.programs import ROOT, tool


def write_rows(path, header, rows):
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def speak(folder, name, voice, text):
    """Writes NAME.wav and NAME.csv, and returns the rows of the word times."""
    times = tool("speak_tool", voice, text, folder / f"{name}.wav")
    (folder / f"{name}.csv").write_text(times)
    return [(word, float(start), float(end)) for word, start, end in csv.reader(times.splitlines()[1:])]


def speak_stories(folder):
    """A man tells one.wav, and a woman two.wav."""
    texts = ROOT / "sweeps" / "texts"
    return speak(folder, "one", "rms", texts / "whales.txt"), speak(
        folder, "two", "slt", texts / "bakery.txt"
    )


def commonest_words(first, second, count):
    """Those of each story that the other lacks."""
    return [
        word
        for own, rival in ((first, second), (second, first))
        for word, _ in Counter(word for word in own if word not in rival).most_common(count)
    ]


def random_answers(words, listeners=10):
    """Rows of listener, listening, presentation, word and heard. Each word has its own chance of a tick."""
    rng = np.random.default_rng(1)
    chances = rng.uniform(0.1, 0.9, len(words))
    return [
        (f"p{listener}", listening, presentation, word, int(rng.random() < chance))
        for listener in range(1, listeners + 1)
        for listening in ("undirected", "directed")
        for presentation in (1, 2, 3)
        for word, chance in zip(words, chances, strict=True)
    ]


def write_study(folder, words):
    """Writes answers.csv and a sweep over the folder's two stories, and returns the sweep's path."""
    write_rows(folder / "answers.csv", "listener,listening,presentation,word,heard", random_answers(words))
    stories = [{"audio": f"{name}.wav", "words": f"{name}.csv"} for name in ("one", "two")]
    sweep = {"masking": {"stimuli": {"pair": stories}, "responses": "answers.csv"}}
    (folder / "sweep.yaml").write_text(json.dumps(sweep))
    return folder / "sweep.yaml"
