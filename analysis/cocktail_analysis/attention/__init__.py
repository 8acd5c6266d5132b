"""The attention study: Kuo et al. (2022)."""

from dataclasses import replace
from functools import partial

import xarray as xr

from ..results import Results, require
from ..section import Marks, Plot, Section
from ..text import count
from .claims import claims, seed_marks
from .correlation_figures import draw_family, draw_selection
from .model_figure import draw_model
from .tables import tables
from .trial_figure import CONTOUR_SHARE, draw_trial
from .variant_figures import draw_overview, draw_stage_curves, draw_training
from .variants import Variant, choose, read_variants

FITS = (
    "Bars are 95% intervals, and faint lines join the means. Dotted lines are sigmoid fits with four "
    "parameters, so R² says little at few degrees of freedom (df), and nothing at 0. A fit that failed is "
    "named and not drawn."
)


def _detail_plots(focus: Variant, shared: xr.Dataset) -> list[Plot]:
    plots = [
        Plot(
            "attention_model",
            f"The network {focus.name}",
            f"Encoder stages (blue) have k = {focus.k} further ResBlocks and decoder stages (green) "
            f"m = {focus.m}. Each box gives its stage's channels and frequency × time. Attention multiplies "
            "a stage's output (orange), which feeds the next stage and the skip connection (grey).",
            partial(draw_model, focus),
        )
    ]
    if "example_clean" in shared and focus.data["example_recovered"].notnull().any():
        caption = (
            f"The first test trial: the two talkers, their mixture, and what {focus.name} recovers from it. "
            f"Contours enclose the loudest {CONTOUR_SHARE:.0%} of each talker's smoothed spectrogram."
        )
        plots.append(
            Plot("attention_fig2_trial", "Figure 2: one trial", caption, partial(draw_trial, focus, shared))
        )
    caption = (
        f"{focus.name} with attention at all stages. A: each recovered spectrogram's correlation with either "
        "talker. B: means with 95% intervals and paired t-tests. C: the AMI of each trial, beside the "
        "paper's mean on its own talkers and the mean for perfect recovery of these."
    )
    plots.append(
        Plot(
            "attention_fig3_selection",
            "Figure 3: selective recovery",
            caption,
            partial(draw_selection, focus, shared),
        )
    )
    for figure, family, title in ((4, "cumulative", "a stage and all above it"), (5, "single", "one stage")):
        if family in focus.families:
            plots.append(
                Plot(
                    f"attention_fig{figure}_{family}",
                    f"Figure {figure}: attention at {title}",
                    f"{focus.name}. Above, each trial under each condition; below, the means. {FITS}",
                    partial(draw_family, focus, family),
                )
            )
    return plots


def _comparison_plots(variants: list[Variant], shared: xr.Dataset) -> list[Plot]:
    plots = []
    most = max(len(variant.families) for variant in variants)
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


def section(results: Results, chosen: str | None) -> Section:
    shared = results["/attention"]
    require(shared, "/attention", "voice", "training_clips")
    trained = read_variants(results)
    tested = [variant for variant in trained if variant.trials]
    focus = choose(tested, chosen)
    empty = Section(
        "attention", "Attention in a deep network", "Kuo et al. 2022", "No trial has a result yet."
    )
    if focus is None:
        return empty

    voices: Marks = ("synthetic voices",) if any(shared["voice"].values) else ()
    caption = "The loss of each variant and seed, as a running mean over a fiftieth of the phase."
    training = Plot("attention_training", "Training", caption, partial(draw_training, trained, shared))
    plots = [*_detail_plots(focus, shared), *_comparison_plots(tested, shared)]
    if "feature_loss" in shared or {"clean_loss", "mixture_loss"} & set(focus.data):
        plots.append(training)
    clips = " and ".join(f"{clips:,}" for clips in shared["training_clips"].values)
    return replace(
        empty,
        summary=f"{count(len(tested), 'variant')}, trained on {clips} clips of the talkers SP1 and SP2. "
        f"{focus.name} is shown in detail, with {count(focus.trials, 'test trial')} and "
        f"{count(focus.seeds, 'training seed')}. An interval from one seed covers the choice of trials, but "
        "not the luck of training. Figures are numbered as in the paper.",
        claims=claims(focus, tested, shared, voices),
        plots=[plots[0], *(replace(plot, marks=voices) for plot in plots[1:])],
        tables=tables(focus, tested, shared, seed_marks(tested) + voices),
    )
