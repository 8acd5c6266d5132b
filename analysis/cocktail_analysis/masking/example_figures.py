"""Figures 1 and 2: the masks of one word, and how they overlap."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from ..style import panels, title_panels
from .measures import single_trials, start_cell

RANGE_DB = 60


def _draw_units(
    panel: Axes, data: xr.Dataset, values: ArrayLike, limits: tuple[float, float], colours: str
) -> QuadMesh:
    """`values` is (time, channel). Channels are evenly spaced, and labelled with their centres."""
    image, time = np.transpose(values), data["time"].values
    hop_s = start_cell(data)["window_ms"] / 2000
    edges = np.append(time, time[-1] + hop_s) - hop_s / 2, np.arange(len(image) + 1) - 0.5
    ticks = (
        np.unique(np.linspace(0, len(image) - 1, 5).round().astype(int))
        if len(image) > 1
        else np.array([], int)
    )
    panel.set_yticks(ticks, [f"{centre:.0f}" for centre in data["frequency"].values[ticks]])
    panel.spines[:].set_visible(True)
    return panel.pcolormesh(*edges, image, vmin=limits[0], vmax=limits[1], cmap=colours, rasterized=True)


def _draw_mask(panel: Axes, data: xr.Dataset, mask: ArrayLike) -> None:
    _draw_units(panel, data, mask, (0, 1), "binary")


def draw_mask(data: xr.Dataset) -> Figure:
    story = int(data.attrs["example_story"])
    energy = data["example_energy"].sel(signal=[f"story {story}", "noise"]).values
    tiny = np.finfo(energy.dtype).tiny
    level_db = 10 * np.log10(np.maximum(energy / max(energy.max(), tiny), tiny))
    figure, axes = panels(1, 3, 2.7, sharex=True, sharey=True)
    for panel, levels in zip(axes[0, :2], level_db, strict=True):
        drawn = _draw_units(panel, data, levels, (-RANGE_DB, 0), "magma")
    figure.colorbar(drawn, ax=axes[0, :2], location="top", shrink=0.5, label="Energy (dB re peak)")
    _draw_mask(axes[0, 2], data, data["example_mask"].sel(story=story).values)
    for panel in axes.flat:
        panel.set_xlabel("Time (s)")
    axes[0, 0].set_ylabel("Centre frequency (Hz)")
    word = data.attrs["example_word"]
    said = data["word_text"].sel(word=word).item() if "word_text" in data else ""
    title_panels(axes.flat, [f"“{said or word}”", "Speech-shaped noise", "Ideal binary mask"])
    return figure


def draw_overlap(data: xr.Dataset) -> Figure:
    masks = data["example_mask"].values.astype(bool)
    active = masks.any(axis=2, keepdims=True)
    figure, axes = panels(2, 3, 2.8, sharex=True, sharey="row", height_ratios=[8, 1])
    for row, stories in zip(axes, (masks, active), strict=True):
        for panel, mask in zip(row, (*stories, stories.all(axis=0)), strict=True):
            _draw_mask(panel, data, mask)
    for panel in axes[1]:
        panel.set_xlabel("Time (s)")
    axes[0, 0].set_ylabel("Centre frequency (Hz)")
    spectral = masks.all(axis=0).mean()
    both, either = active.all(axis=0).sum(), active.any(axis=0).sum()
    names = ["target", "masker"] if single_trials(data) else ["story 1", "story 2"]
    titles = [*(f"Mask of {name}" for name in names), f"Both: {spectral:.0%} of units"]
    titles += [*(f"{name.capitalize()} active" for name in names), f"Both: {both} of {either} active frames"]
    title_panels(axes.flat, titles)
    return figure
