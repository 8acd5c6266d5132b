"""A gain of 1 at the stages without attention, against the talkers' mean gain."""

from dataclasses import replace
from functools import partial

from ...section import Plot, judge
from ..study import Study
from ..variants import Variant
from .common import MEASURES, Findings, Row, above_zero, advantages, best_measure, means, shown_advantage
from .panels import R_TARGET, Panel, draw_curves

GAINS = {"one": "Gain of 1", "mean": "Mean gain"}
OTHER_AXES = ("pair", "tmr_db")


def _panels(views: dict[str, Variant]) -> list[Panel]:
    one = views["one"]
    contents = [
        Panel(title, "AMI", {GAINS[gain]: view.by_stage(measure) for gain, view in views.items()})
        for measure, title in MEASURES.items()
        if one.by_stage(measure)
    ]
    if single := one.members("single"):
        recovery = {
            GAINS[gain]: {stage: view.r_target(name) for stage, name in single.items()}
            for gain, view in views.items()
        }
        contents.append(Panel("Single-stage recovery", R_TARGET, recovery))
    return contents


def _rows(variant: Variant) -> list[Row]:
    return [means(variant, r_without_attention=variant.r_target("none")) | advantages(variant)]


def findings(study: Study) -> Findings:
    if "unattended" not in study.whole.dims:
        return
    focus, measure = study.focus, best_measure(study.focus)
    views = {gain: focus.moved({"unattended": gain}) for gain in GAINS}
    marks = study.marks(views.values(), OTHER_AXES)
    yield above_zero(
        focus,
        "A gain of 1 damages the network",
        f"r of {focus.name} with the talkers when no stage gets attention, with the mean gain less with 1",
        views["mean"].r_target("none") - views["one"].r_target("none"),
        marks,
    )
    if by_stage := views["mean"].by_stage(measure):
        claim = above_zero(
            focus,
            "Early stages dominate when the others get the mean gain",
            f"{MEASURES[measure]} of {focus.name}, early less late",
            focus.early_less_late(by_stage),
            marks,
        )
        yield replace(claim, verdict=judge(views["mean"].dominance(measure)))
    if contents := _panels(views):
        gains = (
            "a gain of 1, or the mean of the training talkers' gains"
            if study.on_corpus or focus.overlap
            else "a gain of 1, which it never met in training, or the mean of the two talkers' gains"
        )
        caption = (
            f"{focus.name} when stages without attention get {gains}. Cumulative is attention at a "
            "stage and all above it."
        )
        yield Plot(
            "attention_unattended",
            "The unattended gain",
            caption,
            partial(draw_curves, contents, focus.talkers),
            marks,
        )
    yield study.table(
        "attention_unattended",
        "With either unattended gain: r without attention, and whether the early stages dominate.",
        _rows,
        over=["unattended"],
        fixed=OTHER_AXES,
        shown=("r_without_attention", *shown_advantage(focus)),
    )
