"""What the report reads from the masking study's correlations."""

import xarray as xr

from ..estimates import Estimate, correlation

MEASURES = ("temporal", "spectral")
#: In the order of the search.
AXES = ("lc_db", "window_ms", "channels")


def start_cell(data: xr.Dataset) -> dict[str, float]:
    return {axis: data.attrs[f"start_{axis}"] for axis in AXES}


def start_correlation(test: xr.Dataset) -> Estimate:
    """For one listening and measure. This cell was chosen beforehand, so an ordinary interval is valid."""
    return correlation(float(test["correlation"].sel(start_cell(test))), int(test["heard"].count()))


def search_line(test: xr.Dataset, axis: str) -> xr.DataArray:
    """r along one axis, with the others where the search had them when it came to this one."""
    held = {other: test[f"search_{other}"].sel(step=axis).item() for other in AXES if other != axis}
    return test["correlation"].sel(held).sortby(axis)


def followed_and_ignored(data: xr.Dataset) -> xr.Dataset:
    """The datasets of words that listeners followed or ignored, named as those of whole conditions are."""
    names = {
        str(name): str(name).removeprefix("attended_") for name in data if str(name).startswith("attended_")
    }
    return data[list(names)].rename({**names, "attended": "listening"})
