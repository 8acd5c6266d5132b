"""Figures 6 to 8, and the null distributions."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..estimates import ALPHA
from ..results import labels
from ..style import GREY, GUIDE, PALE, WIDTH, legend_above, panels, title_panels
from ..text import p_value, setting
from .measures import MEASURE_COLOURS, MEASURES, search_line

AXIS_LABELS = {"lc_db": "Local criterion (dB)", "window_ms": "Window (ms)", "channels": "Channels"}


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
