"""The GDMM's figures."""

import math

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from ..estimates import mean
from ..style import BLUE, GUIDE, ORANGE, RED, WIDTH, draw_estimates, legend_above, panels, title_panels
from ..text import setting
from .readings import at_paper_fraction, gaps, main_reading, swept_axes

ATTENTIONS = {
    "strong": ("Strong attention (directed)", BLUE, "o"),
    "weak": ("Weak attention (undirected)", RED, "s"),
}
AXIS_LABELS = {
    "beta": "Weak attention's β",
    "gamma": "Weak attention's γ (1/nat)",
    "rotation_deg": "Rotation (degrees)",
    "mixing_mode": "Mixing mode",
}


def draw_errors(reading: xr.Dataset) -> Figure:
    reading = reading.sortby("mixing_fraction")
    fractions = reading["mixing_fraction"].values
    figure, axes = panels(1, 2, 2.7)
    for panel, name in zip(axes[0], ("relative_error", "error"), strict=True):
        for attention, (label, colour, marker) in ATTENTIONS.items():
            points = [mean(repeats) for repeats in reading[name].sel(attention=attention).values.T]
            draw_estimates(panel, fractions, points, color=colour, marker=marker, label=label)
        panel.axhline(0, **GUIDE)
        panel.locator_params(axis="x", steps=[1, 2, 5, 10])
        panel.set_xlabel("Mixing fraction, f")
    axes[0, 0].set_ylabel("R(f) = (E(f) − E(0)) / (0.5 − E(0))")
    axes[0, 1].set_ylabel("E(f), share of decisions")
    title_panels(axes.flat, ["Relative excess error", "Error"])
    legend_above(figure, axes.flat)
    return figure


def draw_readings(data: xr.Dataset) -> Figure:
    swept, mixed = swept_axes(data), at_paper_fraction(data)
    figure, axes = panels(1, len(swept), 2.5, min(WIDTH, 3.4 * len(swept)), sharey=True)
    for panel, axis in zip(axes[0], swept, strict=True):
        relative, absolute = gaps(main_reading(mixed, keep=axis))
        # Evenly spaced, since an axis may hold names or infinity.
        x, every = np.arange(len(relative)), math.ceil(len(relative) / 7)
        draw_estimates(panel, x - 0.08, relative, color=BLUE, marker="o", linestyle="none", label="Relative")
        draw_estimates(
            panel, x + 0.08, absolute, color=ORANGE, marker="s", linestyle="none", label="Absolute"
        )
        names = [setting(value) for value in data[axis].values[::every].tolist()]
        panel.set_xticks(x[::every], names, rotation=30 if len(swept) > 2 else 0)
        panel.axhline(0, **GUIDE)
        panel.set(xlabel=AXIS_LABELS[axis], xlim=(-0.5, len(x) - 0.5))
    axes[0, 0].set_ylabel(
        f"Rise in error at f = {setting(mixed['mixing_fraction'].item())},\nweak minus strong"
    )
    title_panels(axes.flat, swept)
    legend_above(figure, axes.flat)
    figure.align_xlabels()
    return figure
