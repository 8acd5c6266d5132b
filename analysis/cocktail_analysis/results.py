"""Opens results.h5, and refuses any other file."""

from pathlib import Path
from typing import BinaryIO

import h5py
import numpy as np
import xarray as xr

FORMAT_VERSION = 1

#: Each group by its path, such as "/" or "/attention/n6k3m3".
Results = dict[str, xr.Dataset]


class InputError(Exception):
    """A mistake that the user can put right."""


def read_results(path: Path) -> Results:
    if not path.is_file():
        problem = "is not a file" if path.exists() else "does not exist"
        raise InputError(f"'{path}' {problem}; give the results.h5 that `cocktail run` wrote")
    try:
        # Given an open file, HDF5 takes no lock. Some network file systems have none.
        with path.open("rb") as stream:
            _check_format(path, stream)
            stream.seek(0)
            groups = xr.open_groups(stream, engine="h5netcdf", decode_timedelta=False)
            results = {name: group.load() for name, group in groups.items()}
            for group in groups.values():
                group.close()
    except (OSError, ValueError) as error:
        raise InputError(f"'{path}' cannot be read as HDF5 results: {error}") from error
    return results


def _check_format(path: Path, stream: BinaryIO) -> None:
    with h5py.File(stream) as file:
        name, version = file.attrs.get("format"), file.attrs.get("format_version")
    if str(name) != "cocktail" or not isinstance(version, np.integer):
        raise InputError(f"'{path}' is an HDF5 file, but not the results.h5 that `cocktail run` writes")
    if version > FORMAT_VERSION:
        raise InputError(
            f"'{path}' has format version {version}, and this program reads up to {FORMAT_VERSION}; "
            "use the cocktail-report that came with the newer cocktail"
        )


def require(group: xr.Dataset, path: str, *names: str) -> None:
    """Refuses a group that lacks what even an unfinished sweep writes."""
    missing = [name for name in names if name not in group.variables and name not in group.attrs]
    if missing:
        raise InputError(
            f"the results are damaged: {path} lacks {', '.join(missing)}; "
            "remove the file, and `cocktail run` writes it afresh"
        )


def labels(group: xr.Dataset, dimension: str) -> list[str]:
    """A scale's labels, or none if the group lacks the scale."""
    return [str(label) for label in group[dimension].values] if dimension in group.coords else []
