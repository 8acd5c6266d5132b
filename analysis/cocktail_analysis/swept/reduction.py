"""Reduces a study's results to one point, so that they read as if that point had been run alone."""

from itertools import zip_longest

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from ..results import Results
from .grid import Point, groups_of

#: Dimensions whose labels can differ between points. The file then holds them all, and pads with NaN.
PADDED = (
    *("feature_step", "cue_step", "clean_step", "mixture_step", "profile_step", "validation_step"),
    *("repeat", "trial", "word", "listener", "permutation", "time", "frequency", "attended", "contrast"),
    *("sheet", "answer"),
)
#: A point without a value along one of these is unfinished, and keeps it.
ESSENTIAL = ("repeat", "trial", "word")


def _has_value(array: xr.DataArray) -> xr.DataArray:
    return array.notnull() & (array != "") if array.dtype.kind in "OU" else array.notnull()


def _selected(group: xr.Dataset, point: Point) -> xr.Dataset:
    """Attributes that differ between points are stored as datasets or scales, and become attributes again."""
    data = group.sel({name: label for name, label in point.items() if name in group.dims}, drop=True)
    stored = {str(name): array.item() for name, array in data.items() if array.attrs.get("is_attribute")}
    return data.drop_vars(stored).assign_attrs(point | data.attrs | stored)


def _used_labels(groups: Results, dimension: str) -> NDArray[np.bool_]:
    """Where along it any dataset has a value. A group may have only the start of the scale that all share."""
    used = [
        _has_value(array).any(set(array.dims) - {dimension}).values
        for group in groups.values()
        for array in group.data_vars.values()
        if dimension in array.dims
    ]
    return np.array([any(place) for place in zip_longest(*used)], dtype=bool)


def _without_padding(group: xr.Dataset, dimension: str, used: NDArray[np.bool_]) -> xr.Dataset:
    if dimension not in group.dims:
        return group
    if not used.any():
        return group if dimension in ESSENTIAL else group.drop_dims(dimension)
    group = group.isel({dimension: used[: group.sizes[dimension]]})
    return group if group[dimension].dtype.kind in "OU" else group.sortby(dimension)


def _without_unfinished(data: xr.Dataset) -> xr.Dataset:
    """Masking's section needs unfinished datasets to be absent. Those of one shape finish together."""
    finished = {array.dims for array in data.data_vars.values() if _has_value(array).any()}
    return data.drop_vars([name for name, array in data.items() if array.dims not in finished])


def _relabelled(group: xr.Dataset) -> xr.Dataset:
    """Times or frequencies that differ between points are numbered, and their labels stored beside them."""
    labels = {str(name): f"{name}_label" for name in group.dims if f"{name}_label" in group}
    return group.assign_coords({name: group[stored].variable for name, stored in labels.items()}).drop_vars(
        labels.values()
    )


def at_point(results: Results, study: str, point: Point) -> Results:
    groups = {path: _selected(group, point) for path, group in groups_of(results, study).items()}
    # Attention's `attended` is its two talkers, which every point has.
    for dimension in (name for name in PADDED if (study, name) != ("attention", "attended")):
        used = _used_labels(groups, dimension)
        groups = {path: _without_padding(group, dimension, used) for path, group in groups.items()}
    groups = {path: _relabelled(group) for path, group in groups.items()}
    if study == "masking" and not results["/"].attrs["complete"]:
        groups["/masking"] = _without_unfinished(groups["/masking"])
    return results | groups
