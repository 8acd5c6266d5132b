"""Figure 6, and the other figures that compare variants."""

from typing import Any

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..style import COLOURS, GREY, GUIDE, MARKERS, WIDTH, legend_above, panels, reaches, title_panels
from .correlation_figures import draw_curve
from .variants import FAMILIES, PAPER_AMI, Variant, baseline


def _look(variant: Variant, variants: list[Variant]) -> dict[str, Any]:
    """Colour shows k, and the marker m."""
    k = sorted({other.k for other in variants}).index(variant.k)
    m = sorted({other.m for other in variants if other.k == variant.k}).index(variant.m)
    colour = COLOURS[k % len(COLOURS)]
    return {"color": colour, "marker": MARKERS[m % len(MARKERS)], "markerfacecolor": colour if m else "white"}


def _describe_fits(panel: Axes, variants: list[Variant], family: str) -> None:
    fits = {variant.name: variant.ami_curves[family].fit for variant in variants}
    good = [fit for fit in fits.values() if not fit.failure]
    lines = [f"{name}: {fit}" for name, fit in fits.items() if fit.failure or len(good) == 1]
    if len(good) > 1:
        worst = min(good, key=lambda fit: fit.r_squared)
        lines.insert(0, f"Worst drawn: {worst}")
    panel.text(1, 1, "\n".join(lines), transform=panel.transAxes, ha="right", va="top", size=5.5, color=GREY)


def draw_stage_curves(variants: list[Variant]) -> Figure:
    """The variants must all have the same families."""
    families, depths = list(variants[0].families), sorted({variant.n for variant in variants})
    width = min(WIDTH, 0.6 + 3.2 * len(depths))
    figure, axes = panels(len(families), len(depths), 0.4 + 2.1 * len(families), width, sharey=True)
    for row, family in zip(axes, families, strict=True):
        row[0].set_ylabel("Mean AMI")
        for panel, n in zip(row, depths, strict=True):
            group = [variant for variant in variants if variant.n == n]
            for index, variant in enumerate(group):
                shift = 0.3 * (index - (len(group) - 1) / 2) / len(group)
                look = _look(variant, variants) | {
                    "label": f"k = {variant.k}, m = {variant.m}",
                    "markersize": 3,
                }
                draw_curve(panel, variant.ami_curves[family], shift, **look)
            _describe_fits(panel, group, family)
            panel.axhline(0, **GUIDE)
            panel.margins(y=0.1)
            panel.set_xlabel(FAMILIES[family])
    title_panels(axes.flat, [f"{family.capitalize()}, n = {n}" for family in families for n in depths])
    legend_above(figure, axes.flat)
    return figure


def draw_overview(variants: list[Variant], shared: xr.Dataset) -> Figure:
    measures = {"Mean AMI": [variant.mean(variant.ami()) for variant in variants]}
    if any("single" in variant.families for variant in variants):
        measures["Single-stage AMI, lower half less upper half"] = [v.early_advantage for v in variants]
    figure, axes = panels(
        1, len(measures), 1.1 + 0.14 * len(variants), WIDTH / 2 * len(measures), sharey=True
    )
    for panel, (label, estimates) in zip(axes[0], measures.items(), strict=True):
        for y, (variant, estimate) in enumerate(zip(variants, estimates, strict=True)):
            panel.errorbar(estimate.value, y, xerr=reaches([estimate]), **_look(variant, variants))
        panel.axvline(0, **GUIDE)
        panel.set_xlabel(label)
    first = axes[0, 0]
    if not variants[0].on_corpus:
        first.axvline(PAPER_AMI, color=GREY, linestyle=":", label="The paper's n6k3m3")
    first.axvline(baseline(shared, "perfect_ami"), color=GREY, linestyle="-.", label="Perfect recovery")
    first.set_yticks(range(len(variants)), [variant.name for variant in variants])
    first.set_ylim(len(variants) - 0.4, -0.6)
    title_panels(axes.flat, ["Attention at all stages", "Early-stage advantage"][: len(measures)])
    legend_above(figure, [first])
    return figure
