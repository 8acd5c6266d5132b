"""The trained networks of a results file, and what is measured on them."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from ..estimates import Estimate, Floats, Talkers, mean, talkers_of
from ..results import Results, require
from ..sigmoid import Fit, fit_sigmoid
from .points import Point, at, points

PAPER_VARIANT = "n6k3m3"
PAPER_AMI = 0.663
TALKERS = ("sp1", "sp2")
RIVAL = {"sp1": "sp2", "sp2": "sp1"}
#: A family has one condition for each stage, which is either the lowest or the only one with attention.
FAMILIES = {"cumulative": "Lowest stage with attention", "single": "Only stage with attention"}
#: Stands in for a (repeat, trial) table that the results lack.
UNKNOWN = np.full((1, 1), np.nan)
#: A (repeat, trial) table for each stage.
ByStage = dict[int, Floats]
#: Each condition's name, by the stages that get attention.
Conditions = dict[tuple[int, ...], str]


def conditions_of(gated: xr.DataArray) -> Conditions:
    """From a table of (condition, stage)."""
    stages = (tuple((np.flatnonzero(row) + 1).tolist()) for row in gated.values)
    return dict(zip(stages, gated[gated.dims[0]].values.tolist(), strict=True))


def left_out(conditions: Conditions, stages: list[int]) -> dict[int, str]:
    """For each stage, the condition with attention at all the others; nothing unless all were run."""
    rest = {stage: tuple(other for other in stages if other != stage) for stage in stages}
    found = {stage: conditions[others] for stage, others in rest.items() if others in conditions}
    return found if len(found) == len(stages) else {}


def spanning(first: Estimate, second: Estimate) -> Estimate:
    """The first, with an interval and a p that leave out zero only if both do, on the same side."""
    low, high = np.minimum(first.low, second.low), np.maximum(first.high, second.high)
    p = max(first.p, second.p) if first.value * second.value > 0 else 1
    return Estimate(first.value, float(low), float(high), p)


@dataclass(frozen=True)
class Curve:
    """A measure over the stages of a family."""

    stages: list[int]
    points: list[Estimate]

    @cached_property
    def fit(self) -> Fit:
        return fit_sigmoid(self.stages, [point.value for point in self.points])


class Variant:
    """A network at one point of the sweep's axes."""

    def __init__(
        self, name: str, whole: xr.Dataset, point: Point | None = None, study: xr.Dataset | None = None
    ) -> None:
        """`whole` is the network's group and `study` the group /attention, both with all their axes."""
        require(whole, f"/attention/{name}", "ami", "correlation", "squared_error", "gated", "n", "k", "m")
        self.name, self.whole, self.point = name, whole, point or {}
        self.data = at(whole, self.point)
        self.study = xr.Dataset() if study is None else study
        self.n, self.k, self.m = (int(whole.attrs[key]) for key in "nkm")
        self.plain_name = f"n{self.n}k{self.k}m{self.m}"
        self.is_control = name != self.plain_name
        measured = np.isfinite(self.ami())
        self.seeds, self.trials = int(measured.any(axis=1).sum()), int(measured.any(axis=0).sum())

    def moved(self, point: Point) -> "Variant":
        moved = self.point | point
        return self if moved == self.point else Variant(self.name, self.whole, moved, self.study)

    def across(self, axes: Collection[str]) -> list["Variant"]:
        return [self.moved(point) for point in points(self.whole, axes)]

    @property
    def on_corpus(self) -> bool:
        """Whether each trial has its own two talkers, whom sp1 and sp2 then stand for."""
        return "trial_talker" in self.study

    @property
    def overlap(self) -> str:
        """For a saved network, whether its training clips were "excluded" from the tests, or "unchecked"."""
        return str(self.whole.attrs.get("training_overlap", ""))

    @cached_property
    def talkers(self) -> Talkers:
        if not self.on_corpus:
            return None
        return talkers_of(at(self.study[["trial_talker"]], self.point)["trial_talker"].values.tolist())

    def mean(self, values: ArrayLike) -> Estimate:
        """Of a table over this network's trials. Every such mean needs this, as talkers may recur."""
        return mean(values, self.talkers)

    def values(self, name: str, **where: object) -> Floats:
        return self.data[name].sel(where).values.astype(np.float64)

    def has(self, name: str) -> bool:
        """Whether a dataset is there and has a value yet."""
        return name in self.data and bool(self.data[name].notnull().any())

    def ami(self, condition: str = "all") -> Floats:
        """(repeat, trial)."""
        return self.values("ami", condition=condition)

    def effect(self) -> Floats:
        """The AMI that attention adds. Without it the AMI is 0, unless the target is louder or softer."""
        return self.ami() - self.ami("none")

    def r(self, attended: str, source: str, condition: str = "all") -> Floats:
        """(repeat, trial): the correlation of what is recovered with a clean spectrogram."""
        return self.values("correlation", condition=condition, attended=attended, source=source)

    def r_target(self, condition: str = "all") -> Floats:
        """r with the attended talker, averaged over the two."""
        return (self.r("sp1", "sp1", condition) + self.r("sp2", "sp2", condition)) / 2

    def si_sdr_improvement(self) -> Floats:
        """Averaged over the two talkers."""
        return np.asarray(self.values("si_sdr_improvement").mean(axis=-1))

    @cached_property
    def conditions(self) -> Conditions:
        return conditions_of(self.data["gated"])

    @cached_property
    def gated_stages(self) -> list[int]:
        return [stage for gates, name in self.conditions.items() if name == "all" for stage in gates]

    def members(self, family: str) -> dict[int, str]:
        """The condition of each stage that has a gate, or nothing unless the family was run in full."""
        stages = self.gated_stages
        wanted = [(s,) if family == "single" else tuple(stages[i:]) for i, s in enumerate(stages)]
        found = {gates[0]: self.conditions[gates] for gates in wanted if gates in self.conditions}
        return found if len(found) == len(stages) else {}

    @cached_property
    def families(self) -> dict[str, dict[int, str]]:
        """Those with more than one member."""
        return {family: self.members(family) for family in FAMILIES if len(self.members(family)) > 1}

    def by_stage(self, measure: str) -> ByStage:
        """The AMI of a family, "shapley" shares, or the AMI lost when a stage is "left_out".

        Nothing if the sweep lacks them.
        """
        if measure == "left_out":
            rest = left_out(self.conditions, self.gated_stages)
            return {stage: self.ami() - self.ami(name) for stage, name in rest.items()}
        if measure != "shapley":
            return {stage: self.ami(name) for stage, name in self.members(measure).items()}
        return {s: self.values("shapley", stage=s) for s in self.gated_stages if "shapley" in self.data}

    @cached_property
    def ami_curves(self) -> dict[str, Curve]:
        return {
            family: Curve(list(members), [self.mean(self.ami(name)) for name in members.values()])
            for family, members in self.families.items()
        }

    def r_curve(self, family: str, attended: str, source: str) -> Curve:
        members = self.families[family]
        return Curve(list(members), [self.mean(self.r(attended, source, name)) for name in members.values()])

    def is_early(self, stage: int) -> bool:
        return 2 * stage <= self.n

    def is_late(self, stage: int) -> bool:
        return 2 * stage > self.n + 1

    def early_less_late(self, by_stage: ByStage) -> Floats:
        """The mean over the lower half of the stages, less that over the upper half."""
        lower = [values for stage, values in by_stage.items() if self.is_early(stage)]
        upper = [values for stage, values in by_stage.items() if self.is_late(stage)]
        return np.asarray(np.mean(lower, axis=0) - np.mean(upper, axis=0)) if lower and upper else UNKNOWN

    def advantage(self, measure: str) -> Estimate:
        return self.mean(self.early_less_late(self.by_stage(measure)))

    def dominance(self, measure: str = "single") -> Estimate:
        """What decides whether the early stages dominate.

        Gates that work together do little alone, and gates that can stand in for each other are not missed.
        So the stages alone and the stages left out must agree. Shapley shares already weigh both.
        """
        own = self.advantage(measure)
        return spanning(own, self.advantage("left_out")) if measure == "single" else own

    @cached_property
    def early_advantage(self) -> Estimate:
        return self.advantage("single")


def read_variants(results: Results, point: Point | None = None) -> list[Variant]:
    """Those that have been tested, by n, k and m, with each plain network before its controls."""
    prefix = "/attention/"
    found = [
        Variant(path.removeprefix(prefix), data, point, results["/attention"])
        for path, data in results.items()
        if path.startswith(prefix)
        and not path.endswith("/scenes")
        and ("ami" in data or results["/"].attrs["complete"])
    ]
    return sorted(found, key=lambda v: (v.n, v.k, v.m, len(v.gated_stages) < v.n, v.name))


def baseline(shared: xr.Dataset, name: str, **where: str) -> float:
    """The mean over trials of a dataset of /attention, which an unfinished sweep may lack."""
    return float(shared[name].sel(where).astype(float).mean()) if name in shared else np.nan
