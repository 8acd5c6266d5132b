"""Each stage's Shapley share of the AMI."""

from functools import partial

from ...section import Plot
from ...text import number
from ..points import AXES
from ..study import Study
from ..variants import Variant
from .common import MEASURES, Findings, Row, above_zero, advantage_note, means
from .panels import REFERENCE, Panel, draw_curves


def _panel(variant: Variant) -> Panel:
    shares = variant.by_stage("shapley")
    alone = {stage: ami - variant.ami("none") for stage, ami in variant.by_stage("single").items()}
    series = {MEASURES["shapley"]: shares, "Stage alone": alone}
    return Panel(variant.name, "AMI added", series, note=advantage_note(variant, shares))


def _rows(variant: Variant) -> list[Row]:
    shares = variant.by_stage("shapley")
    parts = {f"S{stage}": share for stage, share in shares.items()}
    parts |= {"sum": variant.effect(), "early less late": variant.early_less_late(shares)}
    return [{"stage": part, **means(variant, shapley=values)} for part, values in parts.items()]


def findings(study: Study) -> Findings:
    focus = study.focus
    if not focus.has("shapley"):
        return
    shares = focus.by_stage("shapley")
    largest = max(shares, key=lambda stage: focus.mean(shares[stage]).value)
    yield above_zero(
        focus,
        "Early stages have the larger Shapley shares",
        f"Mean share in {focus.name}, early less late",
        focus.early_less_late(shares),
        study.marks([focus]),
        f"S{largest} has the largest mean: {number(focus.mean(shares[largest]).value, 3)} of "
        f"{number(focus.mean(focus.effect()).value, 3)}.",
    )
    drawn = [variant for variant in study.tested if variant is focus or not variant.is_control]
    yield Plot(
        "attention_shapley",
        "Shapley shares",
        "The AMI that a stage adds, averaged over all orders in which the stages could get attention, beside "
        "what it adds alone. The shares sum to the AMI of all stages less that of none, and early less late "
        "is that of the shares.",
        partial(
            draw_curves,
            [_panel(variant) for variant in drawn],
            focus.talkers,
            looks={"Stage alone": REFERENCE},
        ),
        study.marks(drawn),
    )
    caption = "Each stage's Shapley share, their sum, and early less late."
    yield study.table("attention_shapley", caption, _rows, over=AXES)
