"""Figures 3 to 5: one network's correlations, with attention at all stages and stage by stage."""

import math
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..style import GREY, GUIDE, PALE, draw_estimates, legend_above, new_figure, panels, reaches, title_panels
from ..text import p_value
from .trial_figure import TALKER_COLOURS
from .variants import FAMILIES, PAPER_AMI, RIVAL, TALKERS, Curve, Variant, baseline

TALKER_MARKERS = {"sp1": "o", "sp2": "^"}
#: What each cloud of points shows: its condition, attended talker, colour and marker.
CLOUDS = {"No attention": ("none", "sp1", PALE, "s")} | {
    f"Attending to {t.upper()}": ("", t, TALKER_COLOURS[t], TALKER_MARKERS[t]) for t in TALKERS
}


def _draw_scatter(panel: Axes, variant: Variant, condition: str, size: float) -> None:
    for label, (fixed, attended, colour, marker) in CLOUDS.items():
        x, y = (variant.r(attended, source, fixed or condition).ravel() for source in TALKERS)
        panel.plot(x, y, marker, color=colour, markersize=size, markeredgewidth=0, alpha=0.75, label=label)
    limits = (min(0.0, float(variant.data["correlation"].min())) - 0.04, 1)
    panel.plot(limits, limits, **GUIDE)
    panel.set(xlim=limits, ylim=limits, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter("{x:g}")


def _draw_bars(panel: Axes, variant: Variant, shared: xr.Dataset) -> None:
    for shift, attended in zip((-0.19, 0.19), TALKERS, strict=True):
        bars = [variant.mean(variant.r(attended, source)) for source in TALKERS]
        look: dict[str, Any] = {"color": TALKER_COLOURS[attended], "error_kw": {"linewidth": 0.7}}
        panel.bar([shift, 1 + shift], [bar.value for bar in bars], 0.36, yerr=reaches(bars), **look)
    for x, source in enumerate(TALKERS):
        mixture = baseline(shared, "mixture_correlation", source=source)
        panel.plot([x - 0.44, x + 0.44], [mixture] * 2, "k--", linewidth=0.7, label="Unprocessed mixture")
        gain = variant.mean(variant.r(source, source) - variant.r(RIVAL[source], source))
        panel.plot(x + np.array([-0.19, -0.19, 0.19, 0.19]), [1, 1.02, 1.02, 1], "k", linewidth=0.6)
        panel.text(x, 1.04, p_value(gain.p), ha="center", size=6)
    panel.set_xticks([0, 1], ["with SP1", "with SP2"])
    panel.set(ylabel="Mean correlation, r", ylim=(None, 1.12))


def _draw_histogram(panel: Axes, variant: Variant, shared: xr.Dataset) -> None:
    ami = variant.ami()
    panel.hist(ami[np.isfinite(ami)], bins="sturges", color=PALE, edgecolor="white")
    panel.axvline(0, **GUIDE)
    panel.axvline(variant.mean(ami).value, color="black", label="Mean AMI")
    if not variant.on_corpus:
        panel.axvline(PAPER_AMI, color=GREY, linestyle=":", label="The paper's mean")
    panel.axvline(baseline(shared, "perfect_ami"), color=GREY, linestyle="-.", label="Perfect recovery")
    panel.locator_params(axis="y", integer=True)
    panel.set(xlabel="AMI", ylabel="Trials" if variant.seeds == 1 else "Trials × seeds")


def draw_selection(variant: Variant, shared: xr.Dataset) -> Figure:
    figure, axes = panels(1, 3, 2.65)
    scatter, bars, histogram = axes[0]
    _draw_scatter(scatter, variant, "all", 3.2)
    example = variant.data["correlation"].sel(condition="all").values[0, 0]
    scatter.plot(*example.T, "ko", fillstyle="none", markersize=6, label="Example trial")
    scatter.set(xlabel="Correlation with SP1, r", ylabel="Correlation with SP2, r")
    _draw_bars(bars, variant, shared)
    _draw_histogram(histogram, variant, shared)
    title_panels(axes.flat, ["Each trial", "Means", "Attentional modulation index"])
    legend_above(figure, axes.flat)
    return figure


def draw_curve(panel: Axes, curve: Curve, shift: float = 0, **look: Any) -> None:
    """Means with their intervals, and the fit unless it failed."""
    x = np.array(curve.stages) + shift
    draw_estimates(panel, x, curve.points, linestyle="none", **look)
    panel.plot(x, [point.value for point in curve.points], color=look["color"], linewidth=0.5, alpha=0.35)
    if not curve.fit.failure:
        dense = np.linspace(curve.stages[0], curve.stages[-1], 200)
        panel.plot(dense + shift, curve.fit(dense), ":", color=look["color"])
    panel.set_xticks(curve.stages, [f"S{stage}" for stage in curve.stages])


def draw_family(variant: Variant, family: str) -> Figure:
    members = variant.families[family]
    rows = math.ceil(len(members) / 6)
    columns = max(4, math.ceil(len(members) / rows))
    scatter_height = 6.6 / columns + 0.2
    figure = new_figure(rows * scatter_height + 3)
    grid = figure.add_gridspec(2, height_ratios=[rows * scatter_height + 0.3, 2.5])
    above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
    scatters = [above.add_subplot(rows, columns, index + 1) for index in range(len(members))]
    for index, (panel, condition) in enumerate(zip(scatters, members.values(), strict=True)):
        _draw_scatter(panel, variant, condition, 2.2)
        if index % columns:
            panel.tick_params(labelleft=False)
        else:
            panel.set_ylabel("r with SP2")
        panel.set_xlabel("r with SP1")

    curves = [below.add_subplot(1, 2, 1), below.add_subplot(1, 2, 2)]
    curves[1].sharey(curves[0])
    for panel, attended in zip(curves, TALKERS, strict=True):
        for source, colour, role in (
            (attended, TALKER_COLOURS[attended], "target"),
            (RIVAL[attended], GREY, "masker"),
        ):
            curve = variant.r_curve(family, attended, source)
            marker = TALKER_MARKERS[attended] if role == "target" else "D"
            draw_curve(panel, curve, color=colour, marker=marker, label=f"With the {role}: {curve.fit}")
        panel.set(xlabel=FAMILIES[family], ylabel="Mean correlation, r")
        panel.margins(y=0.3)
        panel.legend(loc="upper right")
    every = "All gates" if variant.is_control else f"S1–S{variant.n}"
    names = [every if name == "all" else name.replace("-", "–") for name in members.values()]
    title_panels([*scatters, *curves], [*names, "Attending to SP1", "Attending to SP2"])
    legend_above(figure, scatters[:1])
    return figure
