"""The scorecard against people: the networks in scenes with other maskers, and at other ratios."""

import math
from dataclasses import dataclass
from functools import partial

import xarray as xr

from ...results import Results, labels, require
from ...section import Claim, Plot, Section, Table
from ...text import count, interval, number
from ..controls.common import Row, with_interval
from ..points import at, only
from ..study import Study
from ..variants import Variant
from .effects import effects, verdict
from .figures import draw_benefits, draw_beside_people
from .listeners import CONFUSED, PEOPLE_SOURCE, SCORE, Listener, people

#: The scenes have ratios of their own, so of the study's point only these apply.
AXES = ("pair", "unattended")
MEASURES = (SCORE, "masker_correlation", CONFUSED)
SI_SDR = "si_sdr_improvement"
BENEFITS = {
    "over_mixture": ("Over the mixture", "r minus the mixture's r"),
    "over_none": ("Over no attention", "r minus r without attention"),
    SI_SDR: ("Separation", "SI-SDR improvement (dB)"),
}
MIXTURE = "unprocessed mixture"


@dataclass(frozen=True)
class Scenes:
    """The groups of the scenes, at the study's point."""

    study: Study
    #: The group /attention/scenes.
    shared: xr.Dataset
    #: Those that have a result, by their variants' names.
    networks: dict[str, xr.Dataset]

    def _listener(self, data: xr.Dataset) -> Listener:
        return Listener(data, self.shared if self.study.on_corpus else None)

    @property
    def mixture(self) -> Listener:
        return self._listener(self.shared)

    def network(self, name: str, condition: str = "all") -> Listener:
        return self._listener(self.networks[name].sel(condition=condition, drop=True))

    def benefits(self, name: str) -> Listener:
        attending, idle = (self.network(name, condition).data for condition in ("all", "none"))
        score = attending[SCORE]
        return self._listener(
            attending.assign(over_mixture=score - self.shared[SCORE], over_none=score - idle[SCORE])
        )


def _read(study: Study, results: Results) -> Scenes | None:
    point = only(study.focus.point, AXES)
    groups = {v.name: results.get(f"/attention/{v.name}/scenes", xr.Dataset()) for v in study.tested}
    groups = {name: at(group, point) for name, group in groups.items()}
    networks = {name: group for name, group in groups.items() if SCORE in group and group[SCORE].count()}
    if not networks:
        return None
    for name, group in networks.items():
        require(group, f"/attention/{name}/scenes", *MEASURES, SI_SDR)
    shared = at(results.get("/attention/scenes", xr.Dataset()), point)
    require(shared, "/attention/scenes", "target_talker", "masker_talkers")
    # An unfinished sweep may lack the mixture's scores.
    unknown = xr.full_like(
        next(iter(networks.values()))[SCORE].isel(repeat=0, condition=0, drop=True), math.nan
    )
    return Scenes(study, shared.assign({name: unknown for name in MEASURES if name not in shared}), networks)


def _in_people() -> dict[str, list[float]]:
    """The differences of each effect, at the people's own scenes and ratios."""
    humans = people()
    return {name: [part.of(humans).value for part in parts] for name, parts in effects(humans).items()}


def _scorecard_rows(scenes: Scenes, variant: Variant) -> list[Row]:
    if variant.name not in scenes.networks:
        return []
    rows: list[Row] = []
    listeners, sizes = {"network": scenes.network(variant.name), "mixture": scenes.mixture}, _in_people()
    for statement, differences in effects(scenes.mixture).items():
        for difference, size in zip(differences, sizes[statement], strict=True):
            rows.append({"effect": statement, "difference": difference.label, "people": size})
            for name, listener in listeners.items():
                found = difference.of(listener)
                rows[-1] |= {**found.columns(name), f"{name}_verdict": verdict([found]).value}
    return rows


def _claims(scenes: Scenes, shown: Variant) -> list[Claim]:
    claims, sizes = [], _in_people()
    for statement, differences in effects(scenes.mixture).items():
        network, mixture = (
            [difference.of(listener) for difference in differences]
            for listener in (scenes.network(shown.name), scenes.mixture)
        )
        context = (
            f"The unprocessed mixture alone: {verdict(mixture).lower()}, "
            f"{'; '.join(interval(found, 3) for found in mixture)}."
        )
        if any(math.isnan(found.value) for found in network):
            context = f"The results lack a scene or a ratio that this needs. {context}"
        needs = f"The effect needs {'both' if len(differences) > 1 else 'it'} above 0"
        claims.append(
            Claim(
                statement,
                ". ".join([*(difference.label for difference in differences), needs]),
                "; ".join(map(number, sizes[statement])) + " in people",
                "; ".join(interval(found, 3) for found in network),
                verdict(network),
                context,
                scenes.study.marks([shown], AXES),
            )
        )
    return claims


def _scene_rows(scenes: Scenes, variant: Variant) -> list[Row]:
    if variant.name not in scenes.networks:
        return []
    conditions = labels(scenes.networks[variant.name], "condition")
    listeners = {MIXTURE: scenes.mixture} | {name: scenes.network(variant.name, name) for name in conditions}
    rows: list[Row] = []
    for condition, listener in listeners.items():
        for scene in listener.scenes:
            own: list[Row] = [{"condition": condition, "scene": scene, "tmr_db": x} for x in listener.ratios]
            for measure in (name for name in (*MEASURES, SI_SDR) if name in listener.data):
                for row, estimate in zip(own, listener.by_ratio(measure, scene), strict=True):
                    row |= estimate.columns(measure)
            rows += own
    return rows


def _tables(scenes: Scenes) -> list[Table]:
    return [
        scenes.study.table(
            "attention_scorecard",
            "Each difference that people show, in the network and in the unprocessed mixture.",
            partial(_scorecard_rows, scenes),
            fixed=AXES,
            shown=(
                *("difference", "people", *with_interval("network"), "network_verdict"),
                *("mixture", "mixture_verdict"),
            ),
        ),
        scenes.study.table(
            "attention_scenes",
            "The scores in each scene and at each ratio, for each condition and the unprocessed mixture.",
            partial(_scene_rows, scenes),
            fixed=AXES,
        ),
    ]


def _plots(scenes: Scenes, shown: Variant) -> list[Plot]:
    names, marks = scenes.mixture.scenes, scenes.study.marks([shown], AXES)
    listeners = {shown.name: scenes.network(shown.name), MIXTURE.capitalize(): scenes.mixture}
    return [
        Plot(
            "attention_scenes",
            "The network beside people",
            "Scores (above) and confusions (below), with attention at every gate. Scenes are set slightly "
            f"apart, and bars are 95% intervals. Compare orders and trends, not levels. {PEOPLE_SOURCE}",
            partial(draw_beside_people, people(), listeners, names),
            marks,
        ),
        Plot(
            "attention_scenes_benefit",
            "What the network adds in each scene",
            f"{shown.name} with attention at every gate. r is the correlation with the target's spectrogram. "
            "Differences are paired by trial, and bars are 95% intervals.",
            partial(draw_benefits, scenes.benefits(shown.name), BENEFITS, names),
            marks,
        ),
    ]


def _summary(scenes: Scenes, shown: Variant) -> str:
    trials = int(scenes.network(shown.name).data[SCORE].dropna("trial", how="all").sizes["trial"])
    talkers = (
        "Intervals allow for targets and maskers who recur."
        if scenes.study.on_corpus
        else "Intervals take the talkers as given."
    )
    places = f"{count(len(scenes.mixture.scenes), 'scene')} at {count(len(scenes.mixture.ratios), 'ratio')}"
    return (
        f"{shown.name} hears the same {count(trials, 'target clip')} in {places}. Its score is the "
        "correlation r of the recovered spectrogram with the target's, and a confusion is a trial in which r "
        "with a masker is higher. People named words, so only the directions of effects can be compared. An "
        "effect that the unprocessed mixture shows too is no evidence that the network listens as people do. "
        + talkers
    )


def sections(study: Study, results: Results) -> list[Section]:
    scenes = _read(study, results)
    if scenes is None:
        return []
    shown = next(variant for variant in (study.focus, *study.tested) if variant.name in scenes.networks)
    findings = _claims(scenes, shown), _plots(scenes, shown), _tables(scenes)
    source = "Griffith, Hess and McDermott 2026"
    return [Section("scenes", "Scorecard against people", source, _summary(scenes, shown), *findings)]
