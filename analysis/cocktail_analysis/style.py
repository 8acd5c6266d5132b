"""The one style of all figures, and how they are saved."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from .estimates import Estimate
from .section import Plot

#: Two journal columns, in inches.
WIDTH = 7.1

# Okabe and Ito's colours, which stay apart in the common kinds of colour blindness.
BLUE, RED, GREEN, ORANGE, PURPLE, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, RED, GREEN, ORANGE, PURPLE, SKY)
GREY, PALE = "#666666", "#BBBBBB"
MARKERS = "os^Dv<"
#: For lines that guide the eye and are not data.
GUIDE: dict[str, Any] = {"color": PALE, "linewidth": 0.6, "zorder": 0}


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def panels(rows: int, columns: int, height: float, width: float = WIDTH, **shared: Any) -> tuple[Figure, Any]:
    """A figure and its (row, column) array of axes."""
    figure = new_figure(height, width)
    return figure, figure.subplots(rows, columns, squeeze=False, **shared)


def title_panels(axes: Iterable[Axes], titles: Iterable[str]) -> None:
    """Letters and titles, in reading order."""
    for index, (panel, title) in enumerate(zip(axes, titles, strict=True)):
        letter = ascii_uppercase[index % 26] * (1 + index // 26)
        # The fixed height spares the layout a search for a free one.
        heading = panel.set_title(" " * (3 + 2 * len(letter)) + title, y=1)
        panel.text(0, 1, letter, transform=heading.get_transform(), weight="bold", size=8, in_layout=False)


def legend_above(figure: Figure, axes: Iterable[Axes], title: str = "") -> None:
    """One legend for the labels of all the given panels."""
    entries = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    rows = math.ceil(len(entries) / (figure.get_figwidth() // 1.15))
    if rows:
        columns = math.ceil(len(entries) / rows)
        figure.legend(
            entries.values(), entries.keys(), loc="outside upper center", ncols=columns, title=title
        )


def reaches(estimates: Sequence[Estimate]) -> ArrayLike:
    """The lengths of error bars, as matplotlib takes them."""
    return np.abs([[e.value - e.low for e in estimates], [e.high - e.value for e in estimates]])


def draw_estimates(panel: Axes, x: ArrayLike, estimates: Sequence[Estimate], **look: Any) -> None:
    panel.errorbar(x, [e.value for e in estimates], reaches(estimates), elinewidth=0.7, **look)


def write_plot(plot: Plot, folder: Path) -> None:
    with matplotlib.style.context(["default", Path(__file__).parent / "templates/figures.mplstyle"]):
        figure = plot.draw()
        if marks := textwrap.fill("; ".join(plot.marks), round(20 * figure.get_figwidth())):
            figure.supxlabel(marks[0].upper() + marks[1:], x=0.995, ha="right", color=GREY, size=6)
        # Laying out once serves both formats.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(folder / f"{plot.name}.png", pil_kwargs={"compress_level": 3})
        figure.savefig(folder / f"{plot.name}.pdf", metadata={"Title": plot.title, "CreationDate": None})
