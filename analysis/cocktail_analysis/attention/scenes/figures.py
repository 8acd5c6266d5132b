"""Scores against the target-to-masker ratio, with a line for each scene."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...style import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    GUIDE,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    draw_estimates,
    legend_above,
    panels,
    title_panels,
)
from .listeners import CONFUSED, SCORE, Listener

LOOKS = {
    "one_talker": ("black", "o"),
    "same_sex": (RED, "s"),
    "different_sex": (BLUE, "^"),
    "two_talkers": (GREEN, "D"),
    "four_talkers": (ORANGE, "v"),
    "babble": (PURPLE, "<"),
    "noise": (SKY, ">"),
}
#: Lines are set this share of the axis apart, so that their bars do not hide each other.
APART = 0.012
RATIO = "Target-to-masker ratio (dB)"


def _look(scene: str, scenes: Sequence[str]) -> dict[str, Any]:
    if scene in LOOKS:
        return dict(zip(("color", "marker"), LOOKS[scene], strict=True))
    own, colours = [other for other in scenes if other not in LOOKS].index(scene), (GREY, *COLOURS)
    return {"color": colours[own % len(colours)], "marker": "x", "linestyle": "--"}


def _draw_scenes(panel: Axes, listener: Listener, measure: str, scenes: Sequence[str]) -> None:
    ratios = np.array(listener.ratios)
    for rank, scene in enumerate(scenes):
        found = listener.by_ratio(measure, scene) if scene in listener.scenes else []
        if known := [index for index, estimate in enumerate(found) if np.isfinite(estimate.value)]:
            x = ratios[known] + APART * (np.ptp(ratios) or 1) * (rank - (len(scenes) - 1) / 2)
            look = _look(scene, scenes) | {"label": scene.replace("_", " ").strip()}
            draw_estimates(panel, x, [found[index] for index in known], linewidth=0.8, markersize=3, **look)
    if len(ratios) < 8:
        panel.set_xticks(ratios)


def draw_beside_people(people: Listener, listeners: Mapping[str, Listener], scenes: Sequence[str]) -> Figure:
    """A column for people, and one for each of the other listeners."""
    columns = {"People": people, **listeners}
    figure, axes = panels(2, len(columns), 4.9)
    for (score, confused), listener in zip(axes.T, columns.values(), strict=True):
        _draw_scenes(score, listener, SCORE, scenes)
        _draw_scenes(confused, listener, CONFUSED, scenes)
        score.set_ylabel("Words of the target named" if listener is people else "r with the target")
        confused.set_ylabel("Words of a masker named" if listener is people else "Trials nearer to a masker")
        confused.set(xlabel=RATIO, ylim=(-0.03, 1.03))
        confused.yaxis.set_major_formatter(PercentFormatter(1, 0))
    axes[0, 0].set_ylim(-0.03, 1.03)
    axes[0, 0].yaxis.set_major_formatter(PercentFormatter(1, 0))
    for panel in axes[0, 2:]:
        panel.sharey(axes[0, 1])
    axes[0, 1].autoscale(axis="y")
    title_panels(axes.flat, [*columns, *columns])
    legend_above(figure, axes[0, 1:])
    return figure


def draw_benefits(benefits: Listener, titles: Mapping[str, tuple[str, str]], scenes: Sequence[str]) -> Figure:
    """A panel for each measure, for which `titles` has a title and the axis's label."""
    figure, axes = panels(1, len(titles), 2.9)
    for panel, (measure, (_, label)) in zip(axes[0], titles.items(), strict=True):
        _draw_scenes(panel, benefits, measure, scenes)
        panel.axhline(0, **GUIDE)
        panel.set(xlabel=RATIO, ylabel=label)
    title_panels(axes.flat, [title for title, _ in titles.values()])
    legend_above(figure, axes.flat)
    return figure
