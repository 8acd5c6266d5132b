"""The losses during training, and the scores on validation clips."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from ..estimates import Floats
from ..style import COLOURS, WIDTH, legend_above, panels, title_panels
from .variants import Variant

PHASES = {
    "feature_loss": "FeatureNet",
    "cue_loss": "Cue encoder",
    "clean_loss": "Clean clips",
    "mixture_loss": "Mixtures",
}
LINE_STYLES = ("-", "--", ":", "-.")
CURVES_CAPTION = (
    "Means over seeds while training on mixtures. The training loss is a running mean over a fiftieth of the "
    "phase, and validation clips are never trained on."
)


def _draw_loss(panel: Axes, loss: Floats, **look: Any) -> None:
    smooth = uniform_filter1d(loss, max(1, loss.size // 50), mode="reflect")
    panel.plot(np.arange(1, loss.size + 1), smooth, linewidth=0.7, **look)


def draw_training(variants: list[Variant], shared: xr.Dataset) -> Figure:
    groups = [shared, *(variant.data for variant in variants)]
    phases = [name for name in PHASES if any(name in group for group in groups)]
    depths = sorted({variant.n for variant in variants})
    figure, axes = panels(1, len(phases), 2.3, min(WIDTH, 3.2 * len(phases)))
    for panel, phase in zip(axes[0], phases, strict=True):
        panel.set_xlabel("Training step")
        if phase in shared:
            _draw_loss(panel, shared[phase].values, color="black")
            panel.set_ylabel("Cross-entropy (nats)")
            continue
        for variant in variants:
            colour = COLOURS[depths.index(variant.n) % len(COLOURS)]
            for loss in variant.data[phase].values:
                _draw_loss(panel, loss, color=colour, alpha=0.8, label=f"n = {variant.n}")
        panel.set(ylabel="Mean squared error (bel²)", ylim=(0, None))
    title_panels(axes.flat, [PHASES[phase] for phase in phases])
    legend_above(figure, axes.flat)
    return figure


def _over_seeds(data: xr.Dataset, name: str, steps: str) -> xr.DataArray:
    """At the steps that were measured."""
    return data[name].mean("repeat").dropna(steps).sortby(steps)


def draw_validation(curves: Mapping[str, xr.Dataset], legend_title: str = "", styles: int = 1) -> Figure:
    """One line for each variant's group. So many `styles` of line in a row share a colour."""
    figure, axes = panels(1, 3, 2.7, sharex=True)
    training, loss, ami = axes[0]
    loss.sharey(training)
    for index, (label, data) in enumerate(curves.items()):
        cycle, colour = divmod(index // styles, len(COLOURS))
        style = LINE_STYLES[(cycle * styles + index % styles) % len(LINE_STYLES)]
        look = {"color": COLOURS[colour], "linestyle": style}
        if "mixture_loss" in data:
            _draw_loss(training, _over_seeds(data, "mixture_loss", "mixture_step").values, **look)
        for panel, name in ((loss, "validation_loss"), (ami, "validation_ami")):
            curve = _over_seeds(data, name, "validation_step")
            panel.plot(curve["validation_step"], curve, marker="o", markersize=1.5, label=label, **look)
    for panel in axes.flat:
        panel.set_xlabel("Training step")
    training.set(ylabel="Mean squared error (bel²)", ylim=(0, None))
    ami.set_ylabel("Mean AMI")
    title_panels(axes.flat, ["Training loss", "Validation loss", "Validation AMI"])
    legend_above(figure, [loss], legend_title)
    return figure
