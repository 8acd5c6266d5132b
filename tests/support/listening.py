"""A short experiment, and readers for what `cocktail stimulus` writes."""

import csv
import json
import os
import re
import shutil
import subprocess
import warnings

import pytest
from scipy.io import wavfile

from support.programs import BUILD

STORIES = {
    "farm": (
        "The farmer mends a fence, and the fence stands. Rain soaks the barley. Tractors cross the meadow.",
        "A sailor coils the rope until the rope lies flat. Fog hides the island. The engine coughs at dawn.",
    ),
    "town": (
        "The tailor cuts velvet for a jacket. Buttons fill his drawer. A customer rings the bell.",
        "The doctor reads a chart in the clinic. Nurses bring blankets. Supper arrives on a trolley.",
    ),
}
FOILS = {"farm": ["anchor", "pasture", "harbour", "stable"], "town": ["needle", "collar", "fever", "bandage"]}


def write_experiment(folder, **keys):
    """Two pairs of stories of about 6 s, with 4 listed words from each story and 4 foils."""
    stimuli = {}
    for name, texts in STORIES.items():
        for number, text in enumerate(texts, start=1):
            (folder / f"{name}{number}.txt").write_text(text)
        stories = [{"voice": "rms", "text": f"{name}{number}.txt"} for number in (1, 2)]
        stimuli[name] = {"stories": stories, "foils": FOILS[name]}
    experiment = {"stimuli": stimuli, "checklist": {"words": 4, "foils": 4}} | keys
    (folder / "experiment.yaml").write_text(json.dumps(experiment))
    return folder / "experiment.yaml"


def build(experiment, out, *, status=0, settings=None, prefix=()):
    """Runs `cocktail stimulus` and checks its exit status."""
    overrides = [f"--set={key}={value}" for key, value in (settings or {}).items()]
    parts = [*prefix, BUILD / "cocktail", "stimulus", experiment, "--out", out, *overrides]
    done = subprocess.run(parts, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, done.stderr
    return done


def read_wav(path):
    """The rate and samples. SciPy warns of the chunk that pads libsndfile's header."""
    with warnings.catch_warnings(action="ignore", category=wavfile.WavFileWarning):
        return wavfile.read(path)


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def read_words(textgrid):
    """(word, start, end) from a TextGrid of one tier in the long form."""
    intervals = re.findall(r'xmin = (\S+)\s+xmax = (\S+)\s+text = "(.+)"', textgrid.read_text())
    return [(word.replace('""', '"'), float(start), float(end)) for start, end, word in intervals]


def files_of(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def debian_program(name):
    """The path of a program that only the tests need."""
    path = shutil.which(name)
    if path is None:
        missing = pytest.fail if os.environ.get("COCKTAIL_TEST_PROGRAMS") == "required" else pytest.skip
        missing(f"{name} is not installed; .ci/run shows where it comes from")
    return path
