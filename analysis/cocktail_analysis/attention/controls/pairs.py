"""The pairs of talkers side by side."""

from functools import partial

from ...section import Plot
from ..claims import everywhere
from ..study import Study
from ..variants import Variant
from .common import MEASURES, Findings, Row, advantage_note, advantages, best_measure, means, shown_advantage
from .panels import FIXED, PERFECT, REFERENCE, Panel, draw_curves, draw_rows

OTHER_AXES = ("tmr_db", "unattended")
BASELINES = {FIXED: "fixed_gain_ami", PERFECT: "perfect_ami"}


def _rows(study: Study, view: Variant) -> list[Row]:
    baselines = {name: study.baseline(name, view) for name in BASELINES.values()}
    measures = means(view, ami=view.ami(), r=view.r_target(), **baselines)
    return [{"seeds": view.seeds, "trials": view.trials, **measures, **advantages(view)}]


def _stages(pair: str, view: Variant, measure: str) -> Panel:
    by_stage = view.by_stage(measure)
    return Panel(pair, MEASURES[measure], {view.name: by_stage}, note=advantage_note(view, by_stage))


def findings(study: Study) -> Findings:
    if study.whole.sizes.get("pair", 1) < 2:
        return
    focus, measure = study.focus, best_measure(study.focus)
    views = {str(view.point["pair"]): view for view in focus.across(["pair"])}
    marks = study.marks(views.values(), OTHER_AXES)
    effects = {pair: view.mean(view.effect()) for pair, view in views.items()}
    yield everywhere(
        "Attention selects for every pair", f"The AMI it adds in {focus.name}", "pair", effects, marks
    )
    series = {focus.name: {pair: view.ami() for pair, view in views.items()}} | {
        label: {pair: study.baseline(name, view) for pair, view in views.items()}
        for label, name in BASELINES.items()
    }
    contents = [Panel("Attention at all stages", "Mean AMI", series)]
    if staged := bool(focus.by_stage(measure)):
        early = {pair: view.early_less_late(view.by_stage(measure)) for pair, view in views.items()}
        label = f"{MEASURES[measure]}, early less late"
        contents.append(Panel("Early-stage advantage", label, {focus.name: early}))
        estimates = {pair: view.advantage(measure) for pair, view in views.items()}
        judged = {pair: view.dominance(measure) for pair, view in views.items()}
        yield everywhere(
            "Early stages dominate for every pair", label, "pair", estimates, marks, judged=judged
        )
    yield Plot(
        "attention_pairs",
        "Pairs of talkers",
        "Each pair has its own networks and trials. AMI depends on the talkers, and so do its baselines.",
        partial(draw_rows, contents, focus.talkers, {PERFECT: REFERENCE}),
        marks,
    )
    if staged:
        draw = partial(
            draw_curves,
            [_stages(pair, view, measure) for pair, view in views.items() if view.trials],
            focus.talkers,
        )
        caption = f"What each stage of {focus.name} does for each pair."
        yield Plot("attention_pairs_stages", "Pairs by stage", caption, draw, marks)
    yield study.table(
        "attention_pairs",
        "Each pair with attention at all stages, and whether its early stages dominate.",
        partial(_rows, study),
        over=["pair"],
        fixed=OTHER_AXES,
        shown=("trials", "ami", *BASELINES.values(), *shown_advantage(focus)),
    )
