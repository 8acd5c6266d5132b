"""Figures 4 to 8, and the null distributions."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..estimates import ALPHA, Floats
from ..results import labels
from ..style import BLUE, GREY, GUIDE, PALE, RED, WIDTH, legend_above, panels, title_panels
from ..text import interval, number, p_value, setting
from .measures import MEASURES, search_line, start_cell, start_correlation, start_partial_correlation

MEASURE_COLOURS = {"temporal": BLUE, "spectral": RED}
AXIS_LABELS = {"lc_db": "Local criterion (dB)", "window_ms": "Window (ms)", "channels": "Channels"}
#: Beyond this many words, their numbers would hide the points.
MOST_NUMBERED = 60
#: The rough size of a panel of words, and where a number may sit beside its point.
PANEL_PT = np.array([190, 145])
SIDES_PT = np.array([(6.5, 0), (-6.5, 0), (0, 5), (0, -6), (5.5, 4), (-5.5, 4), (5.5, -5), (-5.5, -5)])


def _number_points(panel: Axes, points: Floats) -> None:
    """Puts each number on the side of its point that is furthest from other points and numbers."""
    given = np.flatnonzero(np.isfinite(points).all(axis=1))
    if not 0 < given.size <= MOST_NUMBERED:
        return
    spans = np.ptp(points[given], axis=0)
    places = points[given] / np.where(spans > 0, spans, 1) * PANEL_PT
    taken = places
    for index, word in enumerate(given):
        others = np.delete(taken, index, axis=0)
        distances = np.linalg.norm(places[index] + SIDES_PT[:, None] - others, axis=2)
        side = SIDES_PT[distances.min(axis=1, initial=10).argmax()]
        taken = np.vstack([taken, places[index] + side])
        look: dict[str, Any] = {"size": 5.5, "color": GREY, "ha": "center", "va": "center"}
        panel.annotate(str(word + 1), points[word], side, textcoords="offset points", **look)


def draw_words(data: xr.Dataset, listening: str) -> Figure:
    figure, axes = panels(1, 2, 3, sharex=True)
    titles = []
    for panel, measure in zip(axes[0], MEASURES, strict=True):
        test = data.sel(listening=listening, measure=measure)
        heard = test.get("score", test["heard"]).values
        overlap = 100 * test["overlap"].sel(start_cell(data)).values
        for story, fill in ((1, "black"), (2, "white")):
            own = test["word_story"].values == story
            look: dict[str, Any] = {"markerfacecolor": fill, "markeredgewidth": 0.7, "markersize": 3.5}
            panel.plot(heard[own], overlap[own], "ko", label=f"Story {story}", **look)
        _number_points(panel, np.column_stack([heard, overlap]))
        panel.margins(0.07)
        panel.set(
            xlabel=f"Times heard per occurrence, {listening}", ylabel=f"{measure.capitalize()} overlap (%)"
        )
        plain, partial = start_correlation(test), start_partial_correlation(test)
        titles.append(f"r = {number(plain.value)}; within strata {interval(partial)}")
    title_panels(axes.flat, titles)
    legend_above(figure, axes.flat)
    return figure


def _each_test(
    data: xr.Dataset, draw: Callable[[Axes, xr.Dataset], None], x_label: str, y_label: str
) -> Figure:
    """A column for each kind of listening, and a row for each measure."""
    listenings = labels(data, "listening")
    width = max(min(WIDTH, 3.6 * len(listenings)), 1.7 * len(listenings))
    figure, axes = panels(2, len(listenings), 3.7, width, sharex=True, sharey=True)
    for row, measure in zip(axes, MEASURES, strict=True):
        row[0].set_ylabel(y_label)
        for panel, listening in zip(row, listenings, strict=True):
            draw(panel, data.sel(listening=listening, measure=measure))
    for panel in axes[-1]:
        panel.set_xlabel(x_label)
    title_panels(axes.flat, [f"{listening}, {measure}" for measure in MEASURES for listening in listenings])
    legend_above(figure, axes.flat)
    return figure


def draw_search(data: xr.Dataset, axis: str) -> Figure:
    def draw(panel: Axes, test: xr.Dataset) -> None:
        line, step = search_line(test, axis), test.sel(step=axis)
        panel.plot(
            line[axis].values,
            line.values,
            "o-",
            color=MEASURE_COLOURS[test["measure"].item()],
            markersize=2.5,
        )
        partial = search_line(test, axis, "partial_correlation")
        panel.plot(partial[axis].values, partial.values, "--", color=GREY, label="Within strata")
        chosen = step[f"search_{axis}"].item(), step["search_correlation"].item()
        panel.plot(*chosen, "ko", fillstyle="none", markersize=7, label="Chosen by the search")
        panel.axhline(0, **GUIDE)
        panel.margins(y=0.1)
        values = line[axis].values
        if axis != "lc_db":
            ticks = values[:: 1 + values.size // 9]
            panel.set_xscale("log")
            panel.set_xticks(ticks, [setting(tick) for tick in ticks.tolist()])
            panel.minorticks_off()
        # Undefined cells at the ends stay in view, as gaps.
        panel.update_datalim([(values[0], 0), (values[-1], 0)])

    return _each_test(data, draw, AXIS_LABELS[axis], "Correlation, r")


def _draw_null(panel: Axes, test: xr.Dataset) -> None:
    null = test["null_minimum"].dropna("permutation").values
    if null.size:
        counts, edges = np.histogram(null, np.arange(np.floor(50 * null.min()), 50 * null.max() + 1.01) / 50)
        panel.stairs(100 * counts / null.size, edges, fill=True, color=PALE, label="Shuffled answers")
        panel.axvline(np.quantile(null, ALPHA), color=GREY, linestyle=":", label="5th percentile")
    panel.axvline(test["minimum_correlation"].item(), color="black", label="Observed")
    panel.text(1, 1, p_value(test["p_value"].item()), transform=panel.transAxes, ha="right", va="top")


def draw_nulls(data: xr.Dataset) -> Figure:
    return _each_test(data, _draw_null, "Lowest partial r on the grid", "Shuffles (%)")
