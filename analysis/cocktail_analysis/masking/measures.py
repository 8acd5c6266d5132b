"""What the report reads from the masking study's correlations."""

import numpy as np
import xarray as xr

from ..estimates import Estimate, correlation
from ..style import BLUE, RED

MEASURES = ("temporal", "spectral")
MEASURE_COLOURS = {"temporal": BLUE, "spectral": RED}
#: In the order of the search.
AXES = ("lc_db", "window_ms", "channels")
AXIS_NOUNS = {"lc_db": "local criterion", "window_ms": "window", "channels": "number of channels"}
#: What a table of trials without the column `listener` or `listening` has in its place.
ALL_LISTENERS, ALL_LISTENING = "(all)", "all"


def single_trials(data: xr.Dataset) -> bool:
    return bool(data.attrs.get("single_trials", 0))


def in_listening(listening: str, statement: str) -> str:
    if listening == ALL_LISTENING:
        return statement[0].upper() + statement[1:]
    return f"In {listening} listening, {statement}"


def _start(data: xr.Dataset, axis: str) -> float:
    """A swept start is stored as it was typed, and stands for the nearest cell of the grid."""
    typed: float = data.attrs[f"start_{axis}"]
    cells = data[axis].values.tolist() if axis in data.coords else [typed]
    return min(cells, key=lambda cell: abs(cell - typed))


def start_cell(data: xr.Dataset) -> dict[str, float]:
    return {axis: _start(data, axis) for axis in AXES}


def start_correlation(test: xr.Dataset) -> Estimate:
    """For one listening and measure. This cell was chosen beforehand, so an ordinary interval is valid."""
    return correlation(float(test["correlation"].sel(start_cell(test))), int(test["heard"].count()))


def start_partial_correlation(test: xr.Dataset) -> Estimate:
    """The same within strata. Results that do not name each word's stratum give no interval."""
    r = float(test["partial_correlation"].sel(start_cell(test)))
    if "stratum" not in test:
        return Estimate(r)
    return correlation(r, int(test["stratum"].count()), int(test["stratum"].max()))


def keeps_stories_apart(data: xr.Dataset) -> bool:
    """Whether the results show that no stratum holds words of both stories."""
    if "stratum" not in data:
        return False
    first = data["word_story"].values == 1
    return not any(np.isin(strata[first], strata[~first]).any() for strata in data["stratum"].values)


def grid_edges(test: xr.Dataset, cell: str) -> list[str]:
    """The axes with several values on which the cell, "search" or "minimum", is the first or the last."""
    ended = test.isel(step=-1)
    return [
        axis
        for axis in AXES
        if test.sizes[axis] > 1 and ended[f"{cell}_{axis}"].item() in test[axis].values[[0, -1]]
    ]


def search_line(test: xr.Dataset, axis: str, name: str = "correlation") -> xr.DataArray:
    """r along one axis, with the others where the search had them when it came to this one."""
    held = {other: test[f"search_{other}"].sel(step=axis).item() for other in AXES if other != axis}
    return test[name].sel(held).sortby(axis)


def followed_and_ignored(data: xr.Dataset) -> xr.Dataset:
    """The datasets of words that listeners followed or ignored, named as those of whole conditions are."""
    names = {
        str(name): str(name).removeprefix("attended_") for name in data if str(name).startswith("attended_")
    }
    return data[list(names)].rename({**names, "attended": "listening"})
