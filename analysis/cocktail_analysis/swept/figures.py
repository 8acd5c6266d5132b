"""Scores against each swept setting."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..estimates import Estimate, Floats
from ..style import COLOURS, MARKERS, WIDTH, draw_estimates, panels, title_panels
from ..text import setting
from .grid import Grid, Label, Point, matches

MOST_TICKS = 6
#: Lines are set this share of the axis apart, so that their bars do not hide each other.
APART = 0.025


@dataclass(frozen=True)
class Scores:
    point: Point
    #: By the names of the table's columns.
    estimates: dict[str, Estimate]
    #: What tells apart the rows of one point, such as the kind of listening.
    series: dict[str, str] = field(default_factory=dict)
    #: Each training seed's own value of the estimates.
    seeds: dict[str, Floats] = field(default_factory=dict)


def table_of(scores: Sequence[Scores]) -> pd.DataFrame:
    rows = [
        row.point
        | row.series
        | {k: x for name, e in row.estimates.items() for k, x in e.columns(name).items()}
        for row in scores
    ]
    return pd.DataFrame(rows)


def is_logarithmic(values: Sequence[float]) -> bool:
    """Whether they span a factor of four, and are spaced more evenly on a log scale than on a linear one."""
    ordered = np.sort(values)
    if len(ordered) < 3 or ordered[0] <= 0 or ordered[-1] < 4 * ordered[0]:
        return False
    linear, logarithmic = (steps.std() / steps.mean() for steps in np.diff([ordered, np.log(ordered)]))
    return bool(logarithmic < linear)


def _place_labels(panel: Axes, labels: list[Label]) -> dict[Label, float]:
    """Sets up the x axis, and returns each label's place on it."""
    numbers = sorted(label for label in labels if not isinstance(label, str) and math.isfinite(label))
    places: dict[Label, float] = {number: number for number in numbers}
    if len(numbers) < len(labels):
        places = {label: index for index, label in enumerate(labels)}
    elif is_logarithmic(numbers):
        panel.set_xscale("log")
        panel.minorticks_off()
    ticks = list(places)[:: math.ceil(len(places) / MOST_TICKS)]
    names = [setting(float(f"{tick:.3g}") if isinstance(tick, float) else tick) for tick in ticks]
    slant: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if len("".join(names)) > 14 else {}
    )
    panel.set_xticks([places[tick] for tick in ticks], names, **slant)
    panel.margins(x=0.15)
    return places


def _lines(scores: Sequence[Scores], name: str, shown: Point) -> tuple[str, dict[str, list[Scores]]]:
    """A legend's title, and lines along a setting. Other settings are held if they make too many."""
    others = [other for other in shown if other != name]

    def grouped(varied: list[str]) -> dict[str, list[Scores]]:
        lines: dict[str, list[Scores]] = {}
        for row in scores:
            if matches(row.point, {other: shown[other] for other in others if other not in varied}):
                labels = [*(setting(row.point[other]) for other in varied), *row.series.values()]
                lines.setdefault(", ".join(labels), []).append(row)
        return lines

    varied = others if len(grouped(others)) <= len(COLOURS) else []
    return ", ".join([*varied, *scores[0].series]), grouped(varied)


def _shifted(panel: Axes, places: dict[Label, float], share: float) -> dict[Label, float]:
    """Moved by a share of the axis, whether that is linear or logarithmic."""
    scale = panel.xaxis.get_transform()
    x = scale.transform(np.array(list(places.values()), dtype=float))
    return dict(zip(places, scale.inverted().transform(x + share * np.ptp(x)).tolist(), strict=True))


def _draw_line(panel: Axes, line: list[tuple[float, Scores]], measure: str, **look: Any) -> None:
    """Each seed is a dot where seeds are given, since the interval of a few would dwarf the differences."""
    x, rows = zip(*sorted(line, key=lambda entry: entry[0]), strict=True)
    estimates = [
        Estimate(row.estimates[measure].value) if row.seeds else row.estimates[measure] for row in rows
    ]
    draw_estimates(panel, x, estimates, **look)
    for place, row in line:
        if len(seeds := row.seeds.get(measure, ())) > 1:
            panel.scatter([place] * len(seeds), seeds, 3, look["color"], alpha=0.5, linewidths=0)


def draw_scores(scores: Sequence[Scores], titles: dict[str, str], grid: Grid, shown: Point) -> Figure:
    """A row of panels for each setting, and a column for each of the measures that `titles` names."""
    width = min(WIDTH, 1 + 2.1 * len(titles))
    figure, axes = panels(len(grid.labels), len(titles), 0.3 + 1.9 * len(grid.labels), width, sharey="col")
    for row, (name, labels) in zip(axes, grid.labels.items(), strict=True):
        legend_title, lines = _lines(scores, name, shown)
        joined = "none" if isinstance(labels[0], str) else "-"
        for panel, measure in zip(row, titles, strict=True):
            places = _place_labels(panel, labels)
            for index, (label, line) in enumerate(lines.items()):
                x = _shifted(panel, places, APART * (index - (len(lines) - 1) / 2))
                look = {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}
                placed = [(x[found.point[name]], found) for found in line]
                _draw_line(panel, placed, measure, label=label, linestyle=joined, **look)
                for y in (found.estimates[measure].value for found in line if found.point == shown):
                    panel.scatter(x[shown[name]], y, 60, "none", edgecolors="black", linewidths=0.6)
            panel.set_xlabel(name)
        if legend_title:
            row[-1].legend(
                title=legend_title.replace(", ", ",\n"), loc="center left", bbox_to_anchor=(1, 0.5)
            )
    title_panels(axes.flat, list(titles.values()) * len(axes))
    return figure
