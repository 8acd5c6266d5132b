"""The results of a sweep on a corpus with scenes, in which every answer is known."""

from itertools import combinations

import numpy as np
import xarray as xr

NETWORK = "/attention/n2k0m0"
SEXES = {f"{sex}{number}": sex for sex in "fm" for number in range(4)}
#: Every pair once, so 12 of the 28 trials are of the same sex.
PAIRS = np.array(list(combinations(SEXES, 2)))
SAME_SEX = np.array([SEXES[first] == SEXES[second] for first, second in PAIRS])
RATIOS = [-9.0, -6.0, -3.0, 0.0, 3.0]
#: For each scene, the network's r with the target at -9 dB, its rise for each dB, and the number of maskers.
SCENES = {
    "same_sex": (0.40, 0.02, 1),
    "different_sex": (0.50, 0.02, 1),
    "two_talkers": (0.35, 0.03, 2),
    "four_talkers": (0.30, 0.03, 4),
    "noise": (0.55, 0.02, 0),
    "canteen": (0.60, 0.01, 0),
}
SCALES = {"trial": range(len(PAIRS)), "source": ["sp1", "sp2"], "attended": ["sp1", "sp2"]}


def _sounds(*pitches_hz):
    time = np.arange(800) / 8000
    tones = np.sin(2 * np.pi * np.outer(pitches_hz, time))
    return xr.DataArray(tones, {"sample": time}, ("attended", "sample"))


def _study():
    variables = {
        "trial_talker": (("trial", "source"), PAIRS),
        "trial_same_sex": ("trial", SAME_SEX.astype(np.uint8)),
        "trial_offset": (("trial", "source"), np.zeros(PAIRS.shape)),
        "perfect_ami": ("trial", np.where(SAME_SEX, 1.6, 1.9)),
        "example_audio": _sounds(100).squeeze(),
        "example_cue_audio": _sounds(400, 500),
    }
    sizes = {"training_talkers": 20, "test_talkers": 8, "skipped_talkers": 1, "training_hours": 2.5}
    return xr.Dataset(variables, SCALES, sizes)


def _network():
    """It recovers the target at r = 0.8, except that a cue to f0 brings out any other woman."""
    fails = (PAIRS == "f0") & SAME_SEX[:, None]
    own = np.where(fails, 0.3, 0.8)[..., None]
    attending = np.where(np.eye(2), own, 1.1 - own)
    r = np.stack([np.full_like(attending, 0.6), attending])[None]
    follows = np.broadcast_to(np.eye(2), (1, 2, len(PAIRS), 2, 2))
    dimensions = ("repeat", "condition", "trial", "attended", "source")
    variables = {
        "gated": (("condition", "stage"), [[0, 0], [1, 1]]),
        "stage_size": (("stage", "extent"), [[8, 256, 128], [16, 8, 4]]),
        "correlation": (dimensions, r),
        "ami": (dimensions[:3], r[..., 0, 0] - r[..., 1, 0] + r[..., 1, 1] - r[..., 0, 1]),
        "squared_error": (dimensions[:4], np.ones(r.shape[:4])),
        "si_sdr_improvement": (("repeat", "trial", "attended"), np.where(fails, -4.0, 4.0)[None]),
        "mixture_likeness": (("repeat", "trial"), np.full((1, len(PAIRS)), 0.9)),
        "selectivity": (("repeat", "stage", *dimensions[2:]), 0.2 + 0.5 * follows),
        "untrained_selectivity": (("repeat", "stage", *dimensions[2:]), 0.4 + 0.1 * follows),
        "example_audio": _sounds(200, 300),
    }
    scales = SCALES | {"repeat": [0], "condition": ["none", "all"], "stage": [1, 2]}
    return xr.Dataset(variables, scales, {"n": 2, "k": 0, "m": 0, "parameters": 1, "cue": "embedding"})


def _scores(target, masker):
    confused = (masker > target).astype(float)
    return xr.Dataset(
        {"target_correlation": target, "masker_correlation": masker + 0 * target, "confused": confused}
    )


def _scenes():
    """The groups of the mixture, whose scores depend on the ratio alone, and of the network."""
    random = np.random.default_rng(1)
    start, slope, _ = (
        xr.DataArray(list(x), {"scene": list(SCENES)}) for x in zip(*SCENES.values(), strict=True)
    )
    rise = xr.DataArray(np.add(RATIOS, 9), {"tmr_db": RATIOS})
    ease = xr.DataArray(np.linspace(-0.1, 0.1, len(PAIRS)), {"trial": SCALES["trial"]})
    mixture = _scores(0.3 + 0.03 * rise + ease + 0 * start, 0.5)
    network = _scores(start + slope * rise + ease, 0.53).assign(
        si_sdr_improvement=6 - rise / 3 + start + ease
    )
    conditions = xr.DataArray(["none", "all"], dims="condition")
    network = xr.concat([mixture.assign(si_sdr_improvement=0 * network["confused"]), network], conditions)
    maskers = [
        [",".join(random.permutation(sorted(set(SEXES) - {target}))[:n]) for *_, n in SCENES.values()]
        for target in PAIRS[:, 0]
    ]
    cast = {"target_talker": ("trial", PAIRS[:, 0]), "masker_talkers": (("trial", "scene"), maskers)}
    return mixture.assign(cast), network.expand_dims(repeat=[0])


def planted_corpus():
    root = {"complete": 1, "format_version": 1, "code_version": "", "libraries": "", "sweep": "attention: {}"}
    task = {"key": "", "rank": 0, "host": "", "device": "cpu", "threads": 1, "seconds": 1.0}
    mixture, network = _scenes()
    return {
        "/": xr.Dataset(attrs=root),
        "/run": xr.Dataset({name: ("task", [x]) for name, x in task.items()}, {"task": ["attention"]}),
        "/attention": _study(),
        "/attention/scenes": mixture,
        NETWORK: _network(),
        f"{NETWORK}/scenes": network,
    }
