"""Two kinds of figure, in which each point is the mean of a (repeat, trial) table."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ...estimates import Floats, Talkers, mean, repeat_means
from ...style import COLOURS, GREY, GUIDE, MARKERS, WIDTH, legend_above, panels, reaches, title_panels

Looks = dict[str, dict[str, Any]]
PERFECT, FIXED, MIXTURE = "Perfect recovery", "Fixed gain", "Unprocessed mixture"
STAGE = "Stage"
#: A quantity so far from 0 that its axis leaves that out.
R_TARGET = "r with the attended talker"
LINE_STYLES = {PERFECT: "-.", FIXED: "--", MIXTURE: ":"}
#: For a series that the others are compared with.
REFERENCE = {"color": GREY, "marker": "o", "markerfacecolor": "white"}
#: In inches. Taller figures exhaust memory, and no page holds them.
TALLEST = 40


@dataclass(frozen=True)
class Panel:
    title: str
    #: What the values are.
    label: str
    #: Each series by its label, with its values by their place on the other axis.
    series: Mapping[str, Mapping[Any, Floats]]
    #: Values to draw a line at, by a label of `LINE_STYLES`.
    lines: dict[str, float] = field(default_factory=dict)
    note: str = ""


def _grid(contents: list[Panel], columns: int, row_height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(len(contents) / columns)
    height = min(TALLEST, 0.35 + rows * row_height)
    figure, axes = panels(rows, columns, height, min(WIDTH, 0.9 + 2.7 * columns), **shared)
    for spare in axes.flat[len(contents) :]:
        spare.remove()
    title_panels(figure.axes, [content.title for content in contents])
    return figure, figure.axes


def _looks(contents: list[Panel], given: Looks | None) -> Looks:
    labels = dict.fromkeys(label for content in contents for label in content.series)
    usual = (label for label in labels if label not in (given or {}))
    return (given or {}) | {
        label: {"color": COLOURS[i % len(COLOURS)], "marker": MARKERS[i % len(MARKERS)]}
        for i, label in enumerate(usual)
    }


def _draw_series(
    panel: Axes, places: list[float], tables: list[Floats], talkers: Talkers, sideways: bool, **look: Any
) -> None:
    order = -1 if sideways else 1
    estimates = [mean(table, talkers) for table in tables]
    bars: dict[str, Any] = {"xerr" if sideways else "yerr": reaches(estimates), "elinewidth": 0.7}
    x, y = (places, [estimate.value for estimate in estimates])[::order]
    panel.errorbar(x, y, linewidth=0.7, markersize=3, **bars, **look)
    seeds = [repeat_means(table) for table in tables]
    dots = [(place, x) for place, own in zip(places, seeds, strict=True) for x in own if own.size > 1]
    if dots:
        panel.plot(
            *np.transpose(dots)[::order], ".", color="black", markersize=3, markeredgewidth=0, zorder=3
        )


def draw_curves(
    contents: list[Panel], talkers: Talkers, axis: str = STAGE, looks: Looks | None = None
) -> Figure:
    """Series along a numeric axis. Panels that show the same quantity share its scale."""
    columns = math.ceil(len(contents) / math.ceil(len(contents) / 4))
    figure, axes = _grid(contents, columns, 2.2 if columns < 3 else 1.75)
    scales: dict[str, Axes] = {}
    looks = _looks(contents, looks)
    for index, (panel, content) in enumerate(zip(axes, contents, strict=True)):
        if scales.setdefault(content.label, panel) is not panel:
            panel.sharey(scales[content.label])
        places = sorted({place for series in content.series.values() for place in series})
        for rank, (label, series) in enumerate(content.series.items()):
            shift = 0.16 * (rank - (len(content.series) - 1) / 2) if axis == STAGE else 0
            own = sorted(series)
            tables = [series[place] for place in own]
            _draw_series(panel, [x + shift for x in own], tables, talkers, False, label=label, **looks[label])
        for label, value in content.lines.items():
            panel.axhline(value, color=GREY, linestyle=LINE_STYLES[label], linewidth=0.7, label=label)
        if content.label != R_TARGET:
            panel.axhline(0, **GUIDE)
        panel.text(1, 1, content.note, transform=panel.transAxes, ha="right", va="top", size=6, color=GREY)
        if axis == STAGE:
            panel.set_xticks(places, [f"S{x}" if len(places) < 10 else str(x) for x in places])
        elif len(places) < 8 and min(np.diff(places), default=0) >= np.ptp(places) / 8:
            panel.set_xticks(places)
        labelled = index % columns == 0 or contents[index - 1].label != content.label
        panel.set(xlabel=axis, ylabel=content.label if labelled else "")
        panel.tick_params(labelleft=labelled)
        panel.margins(x=0.08)
    if any(content.note for content in contents):
        for panel in scales.values():
            low, high = panel.get_ylim()
            panel.set_ylim(low, high + 0.2 * (high - low))
    legend_above(figure, axes)
    return figure


def draw_rows(contents: list[Panel], talkers: Talkers, looks: Looks | None = None) -> Figure:
    """A row for each name, which are the same in every series."""
    names = list(next(iter(contents[0].series.values())))
    figure, axes = _grid(contents, min(2, len(contents)), 0.8 + 0.17 * len(names), sharey=True)
    looks = _looks(contents, looks)
    for panel, content in zip(axes, contents, strict=True):
        for label, series in content.series.items():
            rows, tables = [float(row) for row in range(len(names))], [series[name] for name in names]
            _draw_series(panel, rows, tables, talkers, True, label=label, linestyle="none", **looks[label])
        for label, value in content.lines.items():
            panel.axvline(value, color=GREY, linestyle=LINE_STYLES[label], linewidth=0.7, label=label)
        if content.label != R_TARGET:
            panel.axvline(0, **GUIDE)
        panel.set_yticks(range(len(names)), names)
        panel.set(xlabel=content.label, ylim=(len(names) - 0.4, -0.6))
    legend_above(figure, axes)
    return figure
