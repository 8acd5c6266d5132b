"""The attention study: Kuo et al. (2022)."""

from collections.abc import Mapping
from dataclasses import replace

import xarray as xr

from ..results import Results
from ..section import Section
from ..text import count
from . import controls, recipe
from .claims import claims
from .plots import plots
from .points import describe
from .study import Study, choose, read_study
from .tables import tables
from .variants import Variant


def _left_out(shared: xr.Dataset) -> list[str]:
    reasons = {"dropped_clips": "clips that hold no speech", "repeated_sound": "s of sound that occurs twice"}
    return [
        f"Left out of SP1 and SP2: {' and '.join(f'{x:,.0f}' for x in shared[name].values)} {reason}."
        for name, reason in reasons.items()
        if name in shared and shared[name].any()
    ]


def _summary(study: Study, judged: Variant | None, departures: list[str]) -> str:
    focus, shared = study.focus, study.shared
    added = len(study.tested) - len(study.plain)
    networks = count(len(study.plain), "variant") + (f" and {count(added, 'control')}" if added else "")
    clips = " and ".join(f"{clips:,}" for clips in shared["training_clips"].values)
    names = " ({} and {})".format(*shared["talker"].values) if "pair" in focus.point else ""
    sentences = [
        f"{networks}, trained on {clips} clips of the talkers SP1 and SP2{names}. {focus.name} is shown in "
        f"detail, with {count(focus.trials, 'test trial')} and {count(focus.seeds, 'training seed')}.",
        "An interval from one seed covers the choice of trials, but not the luck of training."
        if focus.seeds == 1
        else "Intervals are taken over seeds, and widened for the choice of trials.",
    ]
    sentences += _left_out(shared) + recipe.sentences(departures, study.whole)
    if focus.point:
        sentences.append(
            f"Results are for this point unless they say otherwise: {'; '.join(describe(focus.point))}."
        )
    if added:
        sentences.append(
            "The paper's claims and the comparisons of variants leave the controls out."
            if judged
            else "The paper's claims are not judged, since none of its networks has a result."
        )
    return " ".join([*sentences, "Figures are numbered as in the paper."])


def sections(
    results: Results,
    variant: str | None = None,
    pair: str | None = None,
    swept: Mapping[str, str | float] | None = None,
) -> list[Section]:
    """The paper's own, and then one for what goes beyond it, if anything does.

    The results are those of one point, and `swept` has that point's values by their keys in the sweep.
    """
    empty = Section(
        "attention", "Attention in a deep network", "Kuo et al. 2022", "No trial has a result yet."
    )
    study = read_study(results, variant, pair)
    if study is None:
        return [empty]
    judged = choose(study.plain) if study.focus.is_control else study.focus
    departures = recipe.departures(results["/"].attrs["sweep"], swept or {})
    caveats = study.marks() + recipe.marks(departures, study.whole, study.focus.point)
    paper = replace(
        empty,
        summary=_summary(study, judged, departures),
        claims=claims(judged, study.plain, study.shared, caveats) if judged else [],
        plots=plots(study),
        tables=tables(study),
    )
    return [paper, *controls.sections(study)]
