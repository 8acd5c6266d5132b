"""Holds the results of sweep.yaml and corpus.yaml to those in results.txt, so that none changes by accident.

After a change that is meant, raise the revision of the task that computes it, and rewrite results.txt:

    make golden
"""

import hashlib
import tempfile
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from scipy.io import wavfile

from support.corpus import settings_for, write_corpus
from support.programs import run
from support.voices import RATE_HZ, write_talker

SWEEP = Path(__file__).with_name("sweep.yaml")
GOLDEN = Path(__file__).with_name("results.txt")
STUDIES = ("attention", "masking", "gdmm")
ADVICE = (
    "If the change is meant, raise the revision of the task that computes these results, so that stored ones "
    "are not reused, and then run `make golden`."
)


def run_sweep(sweep, settings, folder):
    # Processors differ in a sine's last bit, and the task keys hold each file's hash.
    for path in folder.rglob("*.wav"):
        wavfile.write(path, RATE_HZ, np.round(wavfile.read(path)[1] * 2**14).astype(np.int16))
    run(sweep, folder / "out", settings=settings, options=["--threads", 1, "--device", "cpu"])
    return xr.load_datatree(folder / "out/results.h5", engine="h5netcdf")


def run_sweeps(folder):
    """The entries of sweep.yaml, and then those of corpus.yaml, whose paths start with `corpus:`."""
    voices = {"low": (110, 30), "mid": (150, 45), "high": (230, 45)}
    talkers = {f"attention.talkers.{name}": write_talker(folder / name, *v) for name, v in voices.items()}
    entries = summarise(run_sweep(SWEEP, talkers, folder), STUDIES)
    corpus = write_corpus(folder / "corpus")
    given = {"attention.corpus": settings_for(corpus)["attention.corpus"]}
    many = summarise(run_sweep(SWEEP.with_name("corpus.yaml"), given, corpus), ["attention"])
    return entries | {f"corpus:{path}": entry for path, entry in many.items()}


def without_folder(text):
    return Path(text).name if text.startswith("/") else " ".join(text.split()) or "-"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def describe(array):
    """The layout and labels, which must stay exactly, and numbers that sum up the values."""
    layout = "(" + ", ".join(f"{name} {size}" for name, size in array.sizes.items()) + ")"
    values = array.values.ravel()
    if values.dtype.kind in "OU":
        text = " ".join(map(without_folder, values))
        return f"{layout} text: {text if values.size < 500 else digest(text)}", []
    layout += f" {values.dtype} {array.attrs.get('units', '')}".rstrip()
    finite = np.isfinite(values)
    if not finite.all():
        layout += f", {np.sum(~finite)} not finite"
    values = np.where(finite, values, 0).astype(float)
    # Unlike the mean, a sum with uneven weights changes when values change places.
    weights = np.cos(np.arange(values.size) ** 2)
    return layout, [np.sqrt(np.mean(values**2)), values.mean(), values @ weights / np.sqrt(values.size)]


def summarise(results, studies):
    entries = {}
    for study in studies:
        keys = sorted(results["run/key"].values[results["run/task"].str.startswith(study)])
        entries[f"/{study}@task_keys"] = (
            f"text: {len(keys)} {digest(''.join(keys))}",
            [],
        )
    for study in studies:
        for group in results[study].subtree:
            for name, value in group.attrs.items():
                entries[f"{group.path}@{name}"] = describe(xr.DataArray(value))
            for name, array in group.to_dataset(inherit=False).variables.items():
                entries[f"{group.path}/{name}"] = describe(array)
    return dict(sorted(entries.items()))


def read_golden():
    rows = [line.split("|") for line in GOLDEN.read_text().splitlines() if not line.startswith("#")]
    return {path.strip(): (text.strip(), [*map(float, numbers.split())]) for path, text, numbers in rows}


def line_of(path, text, numbers):
    return " ".join([path, "|", text, "|", *(f"{number:.6g}" for number in numbers)])


def tolerance(path, rms):
    """At least four times what separates the AVX-512, AVX2 and SSE2 kernels, ours and PyTorch's.

    Training amplifies their rounding, most in the network that is not frozen.
    """
    if path.startswith(("/attention/n3k1m1/", "corpus:/attention/n3k0m0", "corpus:/attention/cue_loss")):
        return 5e-3
    return rms * (1e-2 if path.startswith("/attention/n3k0m0") else 1e-3)


def agree(path, found, pinned):
    (text, numbers), (pinned_text, pinned_numbers) = found, pinned
    if text != pinned_text:
        return False
    return not numbers or np.allclose(
        numbers, pinned_numbers, rtol=0, atol=tolerance(path, pinned_numbers[0])
    )


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    return run_sweeps(tmp_path_factory.mktemp("golden"))


def test_every_path_is_still_there(found):
    assert not read_golden().keys() - found.keys(), "Paths are public: add to them, but never rename one."


def test_results_are_as_pinned(found):
    pinned = read_golden()
    assert pinned
    changes = [
        f"was {line_of(path, *entry)}\nnow {line_of(path, *found[path])}"
        for path, entry in pinned.items()
        if path in found and not agree(path, found[path], entry)
    ]
    assert not changes, "\n".join([*changes, ADVICE])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        lines = [line_of(path, *entry) for path, entry in run_sweeps(Path(folder)).items()]
    header = "# Written by `make golden`: path | dimensions, type and unit | RMS, mean and a weighted sum"
    GOLDEN.write_text("\n".join([header, *lines, ""]))
