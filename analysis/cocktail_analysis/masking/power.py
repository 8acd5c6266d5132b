"""Power planning: how many listeners and words an effect needs."""

from functools import partial

import pandas as pd
import xarray as xr
from matplotlib.figure import Figure

from ..estimates import ALPHA, Estimate, proportion
from ..results import labels, require
from ..section import Marks, Plot, Table
from ..style import COLOURS, GUIDE, MARKERS, WIDTH, draw_estimates, legend_above, panels, title_panels
from ..tables import tidy
from ..text import count, setting

WANTED = 0.8
TEST_LABELS = {"undirected": "Undirected test", "difference": "Difference from directed"}
#: How often each test may find an effect where there is none. The difference uses one end of a 95% interval.
LEVELS = {"undirected": ALPHA, "difference": ALPHA / 2}
#: Beyond this many, the figure shows evenly spaced slopes, and the table all.
MOST_SLOPES = 6


def _estimates(power: xr.Dataset, shares: xr.DataArray | pd.Series) -> list[Estimate]:
    return [proportion(share, int(power.attrs["studies"])) for share in shares.to_numpy().tolist()]


def _draw(power: xr.Dataset) -> Figure:
    power = power.isel(slope=slice(None, None, 1 + (power.sizes["slope"] - 1) // MOST_SLOPES))
    tests, slopes = labels(power, "test"), power["slope"].values[::-1].tolist()
    listeners = power["listeners"].values
    width = min(WIDTH, 1.4 + 2 * len(slopes))
    figure, axes = panels(len(tests), len(slopes), 4, width, sharex=True, sharey=True)
    for row, test in zip(axes, tests, strict=True):
        row[0].set_ylabel(f"{TEST_LABELS[test]}\nPower")
        for panel, slope in zip(row, slopes, strict=True):
            for index, words in enumerate(power["words"].values):
                draw_estimates(
                    panel,
                    listeners,
                    _estimates(power, power["power"].sel(test=test, slope=slope, words=words)),
                    color=COLOURS[index % len(COLOURS)],
                    marker=MARKERS[(index + index // len(MARKERS)) % len(MARKERS)],
                    markersize=3,
                    label=f"{words} words a story",
                )
            panel.axhline(WANTED if slope else LEVELS[test], **GUIDE)
    ticks = listeners[:: 1 + listeners.size // 7]
    for panel in axes[-1]:
        panel.set(xscale="log", xlabel="Listeners", ylim=(-0.03, 1.03))
        panel.set_xticks(ticks, [str(tick) for tick in ticks])
        panel.minorticks_off()
    title_panels(axes.flat, [f"slope {setting(slope)}" for _ in tests for slope in slopes])
    legend_above(figure, axes.flat)
    return figure


def _needed(rows: pd.DataFrame) -> pd.DataFrame:
    def fewest(point: pd.DataFrame) -> str:
        for listeners, share in zip(point["listeners"], point["power"], strict=True):
            if not share < WANTED:
                return "unfinished" if pd.isna(share) else str(listeners)
        return f"over {point['listeners'].max()}"

    needed: dict[tuple[object, ...], dict[str, object]] = {}
    for (test, slope, words), point in rows[rows["slope"] < 0].groupby(
        ["test", "slope", "words"], sort=False
    ):
        row = needed.setdefault((test, slope), {"test": test, "slope": slope})
        row[f"listeners_with_{words}_words"] = fewest(point)
    return pd.DataFrame(list(needed.values()))


def power_parts(power: xr.Dataset, marks: Marks) -> tuple[list[Plot], list[Table]]:
    require(
        power, "/masking/power", "power", "mean_correlation", "studies", "presentations", "overlap_measure"
    )
    caption = (
        f"The share of {power.attrs['studies']:,} simulated studies that find an effect of "
        f"{power.attrs['overlap_measure']} overlap, with 95% intervals. Above, the corrected test of "
        "undirected listening; below, its difference from directed listening. The slope is the change in the "
        "log-odds of hearing a word for one standard deviation of overlap. Each listener answers "
        f"{count(int(power.attrs['presentations']), 'list')} for each stimulus and task. Grey lines mark "
        f"{WANTED:.0%}. Where there is no effect they mark each test's level: "
        f"{LEVELS['undirected']:.0%} above and {LEVELS['difference']:.1%} below."
    )
    rows = tidy(power[["power", "mean_correlation"]])
    intervals = pd.DataFrame(estimate.columns("power") for estimate in _estimates(power, rows["power"]))
    rows = rows.drop(columns="power").join(intervals)
    tables = [Table("masking_power", "The power of each test, and the mean r at the start.", rows, marks)]
    if not (needed := _needed(rows)).empty:
        heading = (
            f"The fewest listeners for each stimulus and task, of those tried, that give a power of "
            f"{WANTED:.0%}, by words a story. A counterbalanced experiment needs at least twice as many."
        )
        tables.insert(0, Table("masking_listeners_needed", heading, needed, marks, tuple(needed.columns)))
    return [Plot("masking_power", "Power", caption, partial(_draw, power), marks)], tables
