"""The attention study: Kuo et al. (2022)."""

from collections.abc import Mapping
from dataclasses import replace

import xarray as xr

from ..results import Results, require
from ..section import Section
from ..text import count
from . import controls, recipe, scenes, voices
from .claims import claims
from .plots import POSITIONS, plots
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


def _material(study: Study) -> str:
    """What the networks were trained on, or for saved ones what they were tested on."""
    shared, focus = study.shared, study.focus
    if study.on_corpus:
        if focus.overlap:
            return "trained earlier and tested on a corpus"
        hours, talkers = shared.attrs["training_hours"], shared.attrs["training_talkers"]
        return f"trained on {hours:,.2f} hours of speech from {count(talkers, 'talker')}"
    names = " ({} and {})".format(*shared["talker"].values) if "pair" in focus.point else ""
    if focus.overlap:
        return f"trained earlier and tested on the talkers SP1 and SP2{names}"
    require(shared, "/attention", "voice", "training_clips")
    clips = " and ".join(f"{clips:,}" for clips in shared["training_clips"].values)
    return f"trained on {clips} clips of the talkers SP1 and SP2{names}"


def _summary(study: Study, judged: Variant | None, departures: list[str]) -> str:
    focus, shared = study.focus, study.shared
    added = len(study.tested) - len(study.plain)
    networks = count(len(study.plain), "variant") + (f" and {count(added, 'control')}" if added else "")
    sentences = [
        f"{networks}, {_material(study)}. {focus.name} is shown in "
        f"detail, with {count(focus.trials, 'test trial')} and {count(focus.seeds, 'training seed')}.",
        "An interval from one seed covers the choice of trials, but not the luck of training."
        if focus.seeds == 1
        else "Intervals are taken over seeds, and widened for the choice of trials.",
    ]
    if study.on_corpus:
        sentences.append(
            "The paper trained and tested on one pair of talkers, so its numbers are no standard for these. "
            + POSITIONS
        )
    sentences += (
        _left_out(shared) + recipe.overlap_sentences(study.tested) + recipe.sentences(departures, study.whole)
    )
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
    """The paper's own, after any on a corpus's talkers and on scenes, and before any on controls.

    The results are those of one point, and `swept` has that point's values by their keys in the sweep.
    """
    empty = Section(
        "attention", "Attention in a deep network", "Kuo et al. 2022", "No trial has a result yet."
    )
    study = read_study(results, variant, pair)
    if study is None:
        return [empty]
    judged = choose(study.plain) if study.focus.is_control else study.focus
    departures, caveats = [], study.marks()
    if study.on_corpus:
        caveats += ("many talkers, not the paper's pair",)
    elif study.focus.overlap:
        caveats += ("saved network, whose recipe may not be the paper's",)
    else:
        departures = recipe.departures(results["/"].attrs["sweep"], swept or {})
    caveats += recipe.marks(departures, study.whole, study.focus.point)
    paper = replace(
        empty,
        summary=_summary(study, judged, departures),
        claims=claims(judged, study.plain, study.shared, caveats) if judged else [],
        plots=plots(study),
        tables=tables(study),
    )
    return [*voices.sections(study), *scenes.sections(study, results), paper, *controls.sections(study)]
