"""Which of the paper's figures the results allow, and their captions."""

from dataclasses import replace
from functools import partial

import xarray as xr

from ..section import Marks, Plot
from .correlation_figures import draw_family, draw_selection
from .model_figure import draw_model
from .study import Study
from .training_figures import CURVES_CAPTION, PHASES, draw_training, draw_validation
from .trial_figure import CONTOUR_SHARE, draw_trial
from .variant_figures import draw_overview, draw_stage_curves
from .variants import Variant

POSITIONS = "SP1 and SP2 are the first and second talker of each trial, and not two people."
FITS = (
    "Bars are 95% intervals, and faint lines join the means. Dotted lines are sigmoid fits with four "
    "parameters, so R² says little at few degrees of freedom (df), and nothing at 0. A fit that failed is "
    "named and not drawn."
)


def _control_marks(variant: Variant) -> Marks:
    return ("a control, not the paper's network",) if variant.is_control else ()


def _detail_plots(study: Study) -> list[Plot]:
    focus, shared, control = study.focus, study.shared, _control_marks(study.focus)
    skip = " and the skip connection (grey)" if focus.data.attrs.get("skips", True) else ""
    plots = [
        Plot(
            "attention_model",
            f"The network {focus.name}",
            f"Encoder stages (blue) have k = {focus.k} further ResBlocks and decoder stages (green) "
            f"m = {focus.m}. Each box gives its stage's channels and frequency × time. Attention multiplies "
            f"a stage's output (orange), which feeds the next stage{skip}.",
            partial(draw_model, focus),
            control,
        )
    ]
    if "example_clean" in shared and focus.has("example_recovered"):
        caption = (
            f"The first test trial: the two talkers, their mixture, and what {focus.name} recovers from it. "
            f"Contours enclose the loudest {CONTOUR_SHARE:.0%} of each talker's smoothed spectrogram."
        )
        marks = control + study.marks(fixed=("pair", "unattended"))
        draw = partial(draw_trial, focus, shared)
        plots.append(Plot("attention_fig2_trial", "Figure 2: one trial", caption, draw, marks))
    papers = "" if study.on_corpus else "the paper's mean on its own talkers and "
    positions = f" {POSITIONS}" if study.on_corpus else ""
    caption = (
        f"{focus.name} with attention at all stages. A: each recovered spectrogram's correlation with either "
        "talker. B: means with 95% intervals and paired t-tests. C: the AMI of each trial, beside "
        f"{papers}the mean for perfect recovery of these talkers.{positions}"
    )
    plots.append(
        Plot(
            "attention_fig3_selection",
            "Figure 3: selective recovery",
            caption,
            partial(draw_selection, focus, shared),
            control + study.marks(),
        )
    )
    for figure, family, title in ((4, "cumulative", "a stage and all above it"), (5, "single", "one stage")):
        if family in focus.families:
            plots.append(
                Plot(
                    f"attention_fig{figure}_{family}",
                    f"Figure {figure}: attention at {title}",
                    f"{focus.name}. Above, each trial under each condition; below, the means. "
                    + FITS
                    + positions,
                    partial(draw_family, focus, family),
                    control + study.marks(),
                )
            )
    return plots


def _comparison_plots(variants: list[Variant], shared: xr.Dataset) -> list[Plot]:
    plots = []
    most = max((len(variant.families) for variant in variants), default=0)
    if most:
        staged = [variant for variant in variants if len(variant.families) == most]
        caption = f"Mean AMI by stage, with variants set slightly apart. {FITS}"
        plots.append(
            Plot(
                "attention_fig6_variants",
                "Figure 6: all variants",
                caption,
                partial(draw_stage_curves, staged),
            )
        )
    if len(variants) > 1:
        caption = "Each variant's mean, with its 95% interval. Colour shows k, and the marker m."
        plots.append(
            Plot(
                "attention_overview",
                "The variants side by side",
                caption,
                partial(draw_overview, variants, shared),
            )
        )
    return plots


def _training_plots(study: Study) -> list[Plot]:
    if not set(PHASES) & {*study.whole, *study.focus.data}:
        return []
    variants = [variant for variant in study.trained if not variant.is_control] or [study.focus]
    caption = "The loss of each variant and seed, as a running mean over a fiftieth of the phase."
    marks = _control_marks(variants[0]) + study.marks(fixed=["pair"])
    plots = [
        Plot("attention_training", "Training", caption, partial(draw_training, variants, study.shared), marks)
    ]
    if curves := {variant.name: variant.data for variant in variants if variant.has("validation_loss")}:
        draw = partial(draw_validation, curves)
        plots.append(Plot("attention_validation", "Validation", CURVES_CAPTION, draw, marks))
    return plots


def plots(study: Study) -> list[Plot]:
    comparisons = [
        replace(plot, marks=study.marks()) for plot in _comparison_plots(study.plain, study.shared)
    ]
    return [*_detail_plots(study), *comparisons, *_training_plots(study)]
