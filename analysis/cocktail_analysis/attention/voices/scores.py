"""The scores of a network on a corpus's test talkers: for all trials, by sex, and for each talker."""

import numpy as np
from numpy.typing import NDArray

from ...estimates import Estimate, Floats, share
from ..study import Study
from ..variants import RIVAL, TALKERS, UNKNOWN, Variant

ALL, SAME_SEX, DIFFERENT_SEX = "all", "same sex", "different sex"
Chosen = NDArray[np.bool_]
#: By the names of the tables' columns.
Scores = dict[str, Estimate]


def trial_groups(study: Study, variant: Variant) -> dict[str, Chosen]:
    """Which trials each group has. One that has none is left out."""
    same = study.baseline("trial_same_sex", variant)
    groups = {ALL: np.ones(variant.data.sizes["trial"], bool), SAME_SEX: same == 1, DIFFERENT_SEX: same == 0}
    return {name: chosen for name, chosen in groups.items() if chosen.any()}


def _by_attended(variant: Variant) -> dict[str, Floats]:
    """Each is (repeat, trial, attended)."""
    own = np.stack([variant.r(talker, talker) for talker in TALKERS], axis=-1)
    other = np.stack([variant.r(talker, RIVAL[talker]) for talker in TALKERS], axis=-1)
    separated = "si_sdr_improvement" in variant.data
    return {
        "wrong_talker": np.heaviside(other - own, 0),
        "si_sdr_improvement_db": variant.values("si_sdr_improvement") if separated else own * np.nan,
        "r_target": own,
        "r_masker": other,
    }


def _scores(study: Study, variant: Variant, attended: Chosen) -> Scores:
    """`attended` (trial, attended) says which of a trial's two talkers count, if either does."""
    weights = attended / np.where(attended.any(axis=1), attended.sum(axis=1), np.nan)[:, None]
    tables = {
        "ami": variant.ami()[..., None],
        "perfect_ami": study.baseline("perfect_ami", variant)[..., None],
    }
    means = {name: (x * weights).sum(axis=-1) for name, x in (tables | _by_attended(variant)).items()}
    return {
        name: share(values, variant.talkers) if name == "wrong_talker" else variant.mean(values)
        for name, values in means.items()
    }


def by_group(study: Study, variant: Variant) -> dict[str, Scores]:
    groups = trial_groups(study, variant)
    return {name: _scores(study, variant, np.c_[chosen, chosen]) for name, chosen in groups.items()}


def as_target(study: Study) -> dict[str, Chosen]:
    """For each test talker, where in (trial, attended) they are the one attended to."""
    names = study.shared["trial_talker"].values
    return {str(name): names == name for name in np.unique(names)}


def by_talker(study: Study, variant: Variant) -> dict[str, Scores]:
    return {name: _scores(study, variant, attended) for name, attended in as_target(study).items()}


def mixture_likeness(variant: Variant) -> Estimate:
    return variant.mean(variant.values("mixture_likeness") if "mixture_likeness" in variant.data else UNKNOWN)
