"""Figures 4 and 5: how often each word was heard, against its overlap."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.special import stdtrit

from ..estimates import ALPHA, Floats
from ..style import GREY, legend_above, panels, title_panels
from ..text import interval, number
from .measures import (
    MEASURE_COLOURS,
    MEASURES,
    single_trials,
    start_cell,
    start_correlation,
    start_partial_correlation,
)

#: Of more words than this, only the MOST_UNUSUAL furthest from the middle are named.
MOST_NAMED = 60
MOST_UNUSUAL = 16
LONGEST_NAME = 18
#: In points: the rough size of a panel, the names' font, and the size of a letter, a dot and a bit of line.
PANEL_PT = np.array([212, 185])
FONT_PT = 5.5
LETTER_PT = np.array([3.2, 6])
DOT_PT = np.array([4, 4])
LINE_PT = np.array([3, 0.7])
#: Where a name may sit: a direction from its point, and a gap in points. The nearest come first.
SIDES = np.array([(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)])
GAPS_PT = (2.5, 7, 12, 18, 25)


def _outcome(test: xr.Dataset) -> tuple[Floats, str]:
    """What the tests use, or a multiple of it, with its axis label."""
    if single_trials(test):
        shares = test["ticks"].sum("listener", min_count=1) / test["presentations"].sum("listener")
        return 100 * shares.values, "Listeners who heard it (%)"
    return test.get("score", test["heard"]).values, "Times heard per occurrence"


def _draw_fit(panel: Axes, x: Floats, y: Floats, colour: str) -> Floats:
    """The least-squares line, with its 95% band. Returns points along it."""
    if x.size < 3 or np.ptp(x) == 0:
        return np.empty((0, 2))
    line = np.polynomial.Polynomial.fit(x, y, 1)
    along = np.linspace(x.min(), x.max())
    leverage = 1 / x.size + (along - x.mean()) ** 2 / np.sum((x - x.mean()) ** 2)
    reach = stdtrit(x.size - 2, 1 - ALPHA / 2) * np.sqrt(leverage * np.sum((y - line(x)) ** 2) / (x.size - 2))
    panel.fill_between(along, line(along) - reach, line(along) + reach, color=colour, alpha=0.15, linewidth=0)
    panel.plot(along, line(along), color=colour, zorder=1.5)
    return np.column_stack([along, line(along)])


def _to_name(places: Floats) -> list[int]:
    if len(places) <= MOST_NAMED:
        return list(range(len(places)))
    spread = places.std(axis=0)
    distances = np.linalg.norm((places - places.mean(axis=0)) / np.where(spread > 0, spread, 1), axis=1)
    return [int(index) for index in np.argsort(-distances, kind="stable")[:MOST_UNUSUAL]]


def _name_points(panel: Axes, points: Floats, names: list[str], line: Floats) -> None:
    """Puts each name within the panel, where it covers least of the points, the line and other names."""
    low, high = np.transpose([panel.get_xlim(), panel.get_ylim()])
    centres = (np.vstack([points, line]) - low) / (high - low) * PANEL_PT
    places = centres[: len(points)]
    sizes = np.repeat([DOT_PT, LINE_PT], [len(points), len(line)], axis=0)
    gaps, sides = np.repeat(GAPS_PT, len(SIDES)), np.tile(SIDES, (len(GAPS_PT), 1))
    steps = gaps[:, None] * sides / np.linalg.norm(sides, axis=1, keepdims=True)
    for index in _to_name(places):
        name = names[index] if len(names[index]) <= LONGEST_NAME else names[index][: LONGEST_NAME - 1] + "…"
        size = LETTER_PT * (len(name), 1)
        options = places[index] + steps + sides * size / 2
        depths = (size + sizes) / 2 - np.abs(options[:, None] - centres)
        covered = np.clip(depths, 0, np.minimum(size, sizes)).prod(axis=2).sum(axis=1)
        outside = np.clip(np.abs(options - PANEL_PT / 2) + (size - PANEL_PT) / 2, 0, None).sum(axis=1)
        best = np.argmin(covered + 20 * outside + 0.2 * gaps)
        centres, sizes = np.vstack([centres, options[best]]), np.vstack([sizes, size])
        across, up = sides[best] + 1
        look: dict[str, Any] = {
            "ha": ("right", "center", "left")[across],
            "va": ("top", "center", "bottom")[up],
        }
        look |= {"textcoords": "offset points", "in_layout": False, "size": FONT_PT, "color": GREY}
        panel.annotate(name, points[index], steps[best], **look)
        if gaps[best] > GAPS_PT[0]:
            end = low + (places[index] + steps[best]) / PANEL_PT * (high - low)
            panel.plot(*np.transpose([points[index], end]), color=GREY, linewidth=0.3, zorder=1.6)


def _draw_points(panel: Axes, test: xr.Dataset, points: Floats) -> None:
    look: dict[str, Any] = {"markeredgewidth": 0.7, "markersize": 3.5}
    if single_trials(test):
        if len(points) > MOST_NAMED:
            look = {"markersize": 2.5, "markeredgewidth": 0, "alpha": 0.45}
        panel.plot(*points.T, "ko", **look)
        return
    for story, fill in ((1, "black"), (2, "white")):
        own = points[test["word_story"].values == story]
        panel.plot(*own.T, "ko", label=f"Story {story}", markerfacecolor=fill, **look)


def draw_words(data: xr.Dataset, listening: str) -> Figure:
    own = data.sel(listening=listening)
    own = own.isel(word=own["heard"].notnull().values)
    heard, heard_label = _outcome(own)
    names = [
        str(text or word)
        for text, word in zip(own.get("word_text", own["word"]).values, own["word"].values, strict=True)
    ]
    figure, axes = panels(1, 2, 3.5, sharey=True)
    titles, drawn = [], []
    for panel, measure in zip(axes[0], MEASURES, strict=True):
        test = own.sel(measure=measure)
        overlap = 100 * test["overlap"].sel(start_cell(data)).values
        points = np.column_stack([overlap, heard])
        _draw_points(panel, test, points)
        drawn.append((points, _draw_fit(panel, overlap, heard, MEASURE_COLOURS[measure])))
        panel.margins(0.07)
        panel.set_xlabel(f"{measure.capitalize()} overlap (%)")
        plain, partial = start_correlation(test), start_partial_correlation(test)
        titles.append(f"r = {number(plain.value)}; within strata {interval(partial)}")
    for panel, (points, line) in zip(axes[0], drawn, strict=True):
        panel.set(xlim=panel.get_xlim(), ylim=panel.get_ylim())  # The names are placed within these.
        _name_points(panel, points, names, line)
    axes[0, 0].set_ylabel(heard_label if data.sizes["listening"] == 1 else f"{heard_label}, {listening}")
    title_panels(axes.flat, titles)
    legend_above(figure, axes.flat)
    return figure
