"""A reading is one point on the GDMM's optional axes: one way to fill in what the paper leaves open."""

import numpy as np
import xarray as xr

from ..estimates import Estimate, mean
from ..text import setting

DEFAULTS: dict[str, float | str] = {"beta": 0.2, "gamma": 0.33, "rotation_deg": 22.0, "mixing_mode": "all"}
PAPER_FRACTION = 0.2
PAPER_BASELINES = {"strong": 0.08, "weak": 0.23}


def swept_axes(data: xr.Dataset) -> list[str]:
    return [axis for axis in DEFAULTS if axis in data["error"].dims]


def _nearest(scale: xr.DataArray, wanted: float | str) -> int:
    distance = scale.values != wanted if isinstance(wanted, str) else np.abs(scale.values - wanted)
    return int(np.argmin(distance))


def main_reading(data: xr.Dataset, *, keep: str = "") -> xr.Dataset:
    """The reading nearest to the defaults, along every axis but `keep`."""
    return data.isel({axis: _nearest(data[axis], value) for axis, value in DEFAULTS.items() if axis != keep})


def at_paper_fraction(data: xr.Dataset) -> xr.Dataset:
    """At the mixing fraction nearest to the paper's largest; at 0 only if there is no other."""
    fractions = data["mixing_fraction"]
    index = _nearest(fractions.where(fractions > 0, np.inf), PAPER_FRACTION)
    return data.isel(mixing_fraction=index)


def _weak_minus_strong(values: xr.DataArray) -> list[Estimate]:
    """For each reading, in the order of its dimensions. Both attentions share a repeat's model and rows."""
    difference = values.sel(attention="weak") - values.sel(attention="strong")
    return [
        mean(row) for row in difference.transpose(..., "repeat").values.reshape(-1, values.sizes["repeat"])
    ]


def gaps(mixed: xr.Dataset) -> tuple[list[Estimate], list[Estimate]]:
    """Weak minus strong attention's rise in error for each reading: relative, and absolute."""
    rise = mixed["error"] - mixed["baseline_error"]
    return _weak_minus_strong(mixed["relative_error"]), _weak_minus_strong(rise)


def describe(reading: xr.Dataset) -> str:
    settings = [f"{axis} = {setting(reading[axis].item())}" for axis in DEFAULTS]
    return ", ".join([*settings, f"noise_features = {reading.attrs['noise_features']}"])
