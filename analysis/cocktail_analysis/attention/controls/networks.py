"""Each control beside its plain network, with which it shares seeds and trials."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from ...estimates import Floats
from ...section import Plot, judge
from ...text import count
from ..claims import everywhere
from ..points import AXES
from ..study import Study
from ..variants import UNKNOWN, Variant
from .common import (
    MEASURES,
    Findings,
    Row,
    above_zero,
    advantage_note,
    advantages,
    best_measure,
    means,
    shown_advantage,
    with_interval,
)
from .panels import FIXED, MIXTURE, PERFECT, R_TARGET, REFERENCE, Panel, draw_curves, draw_rows

PLAIN, CONTROL = "Plain network", "Control"


def _plain(study: Study, variant: Variant) -> Variant | None:
    """What a control is compared with, if the sweep has it. One with the same cue is preferred."""
    named = {other.name: other for other in study.tested if other is not variant}
    same_cue = f"{variant.plain_name}-{variant.data.attrs.get('cue')}"
    return named.get(same_cue) or named.get(variant.plain_name)


def _paired_difference(first: list[Floats], second: list[Floats]) -> Floats:
    """Of the two sides' means, for the seeds that all have. Saved networks may differ in how many that is."""
    seeds = min(len(table) for table in (*first, *second))
    minuend, subtrahend = (np.mean([table[:seeds] for table in side], axis=0) for side in (first, second))
    return np.asarray(minuend - subtrahend)


def _change(study: Study, variant: Variant, measure: Callable[[Variant], Floats]) -> Floats:
    """From the plain network, for each seed and trial."""
    plain = _plain(study, variant)
    return _paired_difference([measure(variant)], [measure(plain)]) if plain else UNKNOWN


def _row(study: Study, variant: Variant) -> Row:
    change = _change(study, variant, Variant.ami)
    return {
        "seeds": variant.seeds,
        **means(variant, ami=variant.ami(), ami_change=change),
        "lowers_ami": judge(variant.mean(change), below=True).value if variant.is_control else "",
        **means(variant, r=variant.r_target(), r_change=_change(study, variant, Variant.r_target)),
        **advantages(variant),
    }


def _overview(study: Study, variants: list[Variant]) -> list[Panel]:
    def series(measure: Callable[[Variant], Floats]) -> dict[str, dict[str, Floats]]:
        kinds = dict.fromkeys(variant.is_control for variant in variants)
        return {
            CONTROL if kind else PLAIN: {
                v.name: measure(v) if v.is_control == kind else UNKNOWN for v in variants
            }
            for kind in kinds
        }

    def lines(names: dict[str, str]) -> dict[str, float]:
        return {
            label: study.focus.mean(study.baseline(name)).value
            for label, name in names.items()
            if name in study.whole
        }

    ami_lines = lines({FIXED: "fixed_gain_ami", PERFECT: "perfect_ami"})
    r_lines = lines({FIXED: "fixed_gain_correlation", MIXTURE: "mixture_correlation"}) | {PERFECT: 1}
    contents = [
        Panel("Attention at all stages", "Mean AMI", series(Variant.ami), ami_lines),
        Panel("Recovery of the target", R_TARGET, series(Variant.r_target), r_lines),
    ]
    if any(_plain(study, variant) for variant in variants):
        for name, measure in (("AMI", Variant.ami), ("r", Variant.r_target)):
            changes = series(partial(_change, study, measure=measure))
            contents.append(Panel(f"Change in {name}", "Control less plain network", changes))
    return contents


def _stages(study: Study, control: Variant) -> Panel:
    measure, plain = best_measure(control), _plain(study, control)
    own = control.by_stage(measure)
    every_stage = {stage: own.get(stage, UNKNOWN) for stage in range(1, control.n + 1)}
    series = ({PLAIN: plain.by_stage(measure)} if plain else {}) | {CONTROL: every_stage}
    return Panel(control.name, MEASURES[measure], series, note=advantage_note(control, own))


def _placement(study: Study, controls: list[Variant]) -> Findings:
    """Compares networks that differ only in whether their gates are all early or all late."""
    groups: dict[tuple[str, int], tuple[list[Variant], list[Variant]]] = {}
    for control in controls:
        stages = control.gated_stages
        if control.plain_name == study.focus.plain_name and len(stages) < control.n:
            early, late = groups.setdefault((control.name.rpartition("-")[0], len(stages)), ([], []))
            if control.is_early(stages[-1]):
                early.append(control)
            elif control.is_late(stages[0]):
                late.append(control)
    for (name, gates), sides in groups.items():
        if all(sides):
            lower, upper = ([variant.effect() for variant in side] for side in sides)
            yield above_zero(
                study.focus,
                f"Trained with {count(gates, 'gate')}, {name} does better if gated early",
                "AMI added with only early gates, less that with only late ones",
                _paired_difference(lower, upper),
                study.marks([*sides[0], *sides[1]]),
                " against ".join(", ".join(variant.name for variant in side) for side in sides) + ".",
            )


def findings(study: Study) -> Findings:
    controls = [variant for variant in study.tested if variant.is_control]
    if not controls:
        return
    compared = [v for v in study.tested if any(v.plain_name == control.plain_name for control in controls)]
    measure, marks = best_measure(study.focus), study.marks(controls)
    effects = {control.name: control.mean(control.effect()) for control in controls}
    yield everywhere("Attention selects in every control", "The AMI that it adds", "control", effects, marks)
    early = {control.name: control.advantage(measure) for control in controls}
    if early := {name: estimate for name, estimate in early.items() if math.isfinite(estimate.value)}:
        statement = "Early stages dominate in every control with gates in both halves"
        judged = {control.name: control.dominance(measure) for control in controls if control.name in early}
        yield everywhere(
            statement, f"{MEASURES[measure]}, early less late", "control", early, marks, judged=judged
        )
    yield from _placement(study, controls)

    looks = {PLAIN: REFERENCE}
    yield Plot(
        "attention_controls",
        "Controls",
        "Each network with attention at all its gates. A control meets the same trials as its plain network, "
        "so any changes are paired by seed and trial.",
        partial(draw_rows, _overview(study, compared), study.focus.talkers, looks),
        study.marks(compared),
    )
    if staged := [_stages(study, control) for control in controls if control.by_stage(measure)]:
        caption = "What each gate of a control does. Early less late is the control's."
        draw = partial(draw_curves, staged, study.focus.talkers, looks=looks)
        yield Plot("attention_controls_stages", "Controls by stage", caption, draw, study.marks(compared))
    yield study.table(
        "attention_controls",
        "Each control, its change from the plain network, and whether its early stages dominate.",
        lambda variant: [_row(study, variant)] if variant in compared else [],
        fixed=AXES,
        shown=("ami", *with_interval("ami_change"), "lowers_ami", *shown_advantage(study.focus)),
    )
