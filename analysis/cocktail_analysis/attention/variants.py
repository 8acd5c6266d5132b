"""The trained networks of a results file, and what is measured on them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ..estimates import Estimate, Floats, mean
from ..results import InputError, Results, labels, require
from ..sigmoid import Fit, fit_sigmoid

PAPER_VARIANT = "n6k3m3"
PAPER_AMI = 0.663
TALKERS = ("sp1", "sp2")
RIVAL = {"sp1": "sp2", "sp2": "sp1"}
#: A family has one condition for each stage, which is either the lowest or the only one with attention.
FAMILIES = {"cumulative": "Lowest stage with attention", "single": "Only stage with attention"}


@dataclass(frozen=True)
class Curve:
    """A measure over the stages of a family."""

    stages: list[int]
    points: list[Estimate]

    @cached_property
    def fit(self) -> Fit:
        return fit_sigmoid(self.stages, [point.value for point in self.points])


class Variant:
    def __init__(self, name: str, data: xr.Dataset) -> None:
        require(data, f"/attention/{name}", "ami", "correlation", "squared_error", "gated", "n", "k", "m")
        self.name = name
        self.data = data
        self.n, self.k, self.m = (int(data.attrs[key]) for key in "nkm")
        measured = data["ami"].sel(condition="all").notnull()
        self.seeds = int(measured.any("trial").sum())
        self.trials = int(measured.any("repeat").sum())

    def ami(self, condition: str = "all") -> Floats:
        """(repeat, trial)."""
        return self.data["ami"].sel(condition=condition).values.astype(np.float64)

    def r(self, attended: str, source: str, condition: str = "all") -> Floats:
        """(repeat, trial): the correlation of what is recovered with a clean spectrogram."""
        chosen = self.data["correlation"].sel(condition=condition, attended=attended, source=source)
        return chosen.values.astype(np.float64)

    @cached_property
    def gated_stages(self) -> list[int]:
        return self._stages_of("all")

    @cached_property
    def families(self) -> dict[str, dict[int, str]]:
        """The condition of each stage, for the families that were run in full."""
        named = {tuple(self._stages_of(name)): name for name in labels(self.data, "condition")}
        stages = self.gated_stages
        wanted: dict[str, dict[int, tuple[int, ...]]] = {
            "cumulative": {stage: tuple(stages[index:]) for index, stage in enumerate(stages)},
            "single": {stage: (stage,) for stage in stages},
        }
        return {
            family: {stage: named[gates] for stage, gates in members.items()}
            for family, members in wanted.items()
            if len(members) > 1 and all(gates in named for gates in members.values())
        }

    def _stages_of(self, condition: str) -> list[int]:
        return [int(index) + 1 for index in np.flatnonzero(self.data["gated"].sel(condition=condition))]

    @cached_property
    def ami_curves(self) -> dict[str, Curve]:
        return {
            family: Curve(list(members), [mean(self.ami(name)) for name in members.values()])
            for family, members in self.families.items()
        }

    def r_curve(self, family: str, attended: str, source: str) -> Curve:
        members = self.families[family]
        return Curve(list(members), [mean(self.r(attended, source, name)) for name in members.values()])

    @cached_property
    def early_advantage(self) -> Estimate:
        """The mean single-stage AMI of the lower half of the stages, less that of the upper half."""
        single = self.families.get("single", {})
        lower = [self.ami(name) for stage, name in single.items() if 2 * stage <= self.n]
        upper = [self.ami(name) for stage, name in single.items() if 2 * stage > self.n + 1]
        return mean(np.mean(lower, axis=0) - np.mean(upper, axis=0)) if lower and upper else Estimate()


def read_variants(results: Results) -> list[Variant]:
    """Those that have been trained, by n, k and m."""
    prefix = "/attention/"
    found = [
        Variant(path.removeprefix(prefix), data) for path, data in results.items() if path.startswith(prefix)
    ]
    return sorted(found, key=lambda variant: (variant.n, variant.k, variant.m))


def choose(variants: list[Variant], name: str | None) -> Variant | None:
    """The variant to show in detail."""
    named = {variant.name: variant for variant in variants}
    if name and name not in named:
        raise InputError(
            f"--variant is '{name}'; the results hold trials of {', '.join(named) or 'no variant'}"
        )
    return named.get(name or PAPER_VARIANT) or next(iter(variants), None)


def baseline(shared: xr.Dataset, name: str, **where: str) -> Estimate:
    """The mean over trials of a dataset of /attention, which an unfinished sweep may lack."""
    return mean(shared[name].sel(where).values) if name in shared else Estimate()
