"""The scores on a corpus's test talkers, with a row for each network or talker."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ...style import BLUE, GREY, GUIDE, RED, legend_above, panels, reaches, title_panels
from ..controls.panels import PERFECT, TALLEST
from .scores import ALL, DIFFERENT_SEX, SAME_SEX, Scores

#: Each panel's score, with its title, its axis's label, and the value that no attention would give.
PANELS = {
    "ami": ("Selection", "Mean AMI", 0),
    "wrong_talker": ("Wrong talker picked", "Share of trials", 0.5),
    "si_sdr_improvement_db": ("Separation", "SI-SDR improvement (dB)", 0),
}
LOOKS = {
    ALL: ("All trials", "black", "o"),
    SAME_SEX: ("Same sex", RED, "s"),
    DIFFERENT_SEX: ("Different sex", BLUE, "^"),
}


def draw_scores(rows: Mapping[str, Mapping[str, Scores]]) -> Figure:
    """Each row has the scores of the same groups of trials."""
    groups = list(next(iter(rows.values())))
    figure, axes = panels(1, len(PANELS), min(TALLEST, 1.2 + 0.15 * len(rows) * len(groups)), sharey=True)
    for rank, group in enumerate(groups):
        label, colour, marker = LOOKS[group]
        y = np.arange(len(rows)) + 0.26 * (rank - (len(groups) - 1) / 2)
        for panel, name in zip(axes[0], PANELS, strict=True):
            found = [row[group][name] for row in rows.values()]
            x, label = [estimate.value for estimate in found], label if len(groups) > 1 else ""
            panel.errorbar(x, y, xerr=reaches(found), fmt=marker, color=colour, elinewidth=0.7, label=label)
        ceilings = [row[group]["perfect_ami"].value for row in rows.values()]
        axes[0, 0].plot(ceilings, y, "|", color=GREY, markersize=6, markeredgewidth=1, label=PERFECT)
    for panel, (_, label, chance) in zip(axes[0], PANELS.values(), strict=True):
        panel.axvline(chance, **GUIDE)
        panel.set_xlabel(label)
    axes[0, 0].set_yticks(range(len(rows)), list(rows))
    axes[0, 0].set_ylim(len(rows) - 0.4, -0.6)
    axes[0, 1].set_xlim(left=-0.02)
    axes[0, 1].xaxis.set_major_formatter(PercentFormatter(1, 0))
    title_panels(axes.flat, [title for title, _, _ in PANELS.values()])
    legend_above(figure, axes.flat[::-1])
    return figure
