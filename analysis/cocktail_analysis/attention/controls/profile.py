"""The stage profile at several points during training."""

from functools import partial

from matplotlib import colormaps

from ...estimates import Floats
from ...section import Plot
from ..claims import everywhere
from ..study import Study
from ..variants import ByStage, Variant, conditions_of, left_out, spanning
from .common import Findings, Row, means
from .panels import Looks, Panel, draw_curves

#: The profile is measured on the plain mixtures, whatever the target-to-masker ratios.
AXES = ("pair", "unattended")
ALL = "All stages"


def _steps(variant: Variant) -> list[int]:
    return [int(step) for step in variant.data["profile_step"].values]


def _ami(variant: Variant, step: int, condition: str) -> Floats:
    return variant.values("profile_ami", profile_step=step, profile_condition=condition)


def _single(variant: Variant, step: int) -> ByStage:
    """The condition of a network's only gate is named `all`."""
    stages = variant.gated_stages
    return {stage: _ami(variant, step, f"S{stage}" if len(stages) > 1 else "all") for stage in stages}


def _left_out(variant: Variant, step: int) -> ByStage:
    """The AMI lost without each stage."""
    conditions = conditions_of(variant.data["profile_gated"]) if "profile_gated" in variant.data else {}
    rest = left_out(conditions, variant.gated_stages)
    return {stage: _ami(variant, step, "all") - _ami(variant, step, name) for stage, name in rest.items()}


def _parts(variant: Variant, step: int) -> dict[str, Floats]:
    return {ALL: _ami(variant, step, "all")} | {f"S{s}": ami for s, ami in _single(variant, step).items()}


def _panel(variant: Variant) -> Panel:
    series: dict[str, dict[int, Floats]] = {}
    for step in _steps(variant):
        for label, ami in _parts(variant, step).items():
            series.setdefault(label, {})[step] = ami
    return Panel(variant.name, "Mean AMI", series)


def _looks(stages: int) -> Looks:
    colours = colormaps["viridis"]
    return {ALL: {"color": "black", "marker": "s", "markerfacecolor": "white"}} | {
        f"S{stage + 1}": {"color": colours(0.9 * stage / (stages - 1)), "marker": "o^"[stage % 2]}
        for stage in range(stages)
    }


def _rows(variant: Variant) -> list[Row]:
    rows = []
    for step in _steps(variant):
        parts = _parts(variant, step) | {"early less late": variant.early_less_late(_single(variant, step))}
        rows += [{"step": step, "stage": part} | means(variant, ami=ami) for part, ami in parts.items()]
    return rows


def findings(study: Study) -> Findings:
    focus = study.focus
    drawn = [variant for variant in study.tested if variant.has("profile_ami")]
    if not drawn:
        return
    early, lost = (
        {f"step {step:,}": focus.mean(focus.early_less_late(by_stage(focus, step))) for step in _steps(focus)}
        for by_stage in (_single, _left_out)
    )
    judged = {step: spanning(early[step], lost[step]) for step in early}
    measure = f"Single-stage AMI of {focus.name}, early less late"
    marks = study.marks([focus], AXES)
    yield everywhere(
        "Early stages dominate throughout training", measure, "step", early, marks, judged=judged
    )
    looks = _looks(max(variant.n for variant in drawn))
    yield Plot(
        "attention_profile",
        "The stages during training",
        "The AMI with attention at all stages and at each alone, after some steps on mixtures. The weights "
        "are those of one run in progress, and not of shorter runs.",
        partial(draw_curves, [_panel(variant) for variant in drawn], focus.talkers, "Training step", looks),
        study.marks(drawn, AXES),
    )
    caption = "The AMI of all stages and of each alone during training, and early less late."
    yield study.table("attention_profile", caption, _rows, over=AXES)
