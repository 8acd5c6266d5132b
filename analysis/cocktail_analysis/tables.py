"""Writes tables as tidy CSV."""

import csv
from pathlib import Path

import pandas as pd
import xarray as xr

from .section import Table


def tidy(data: xr.Dataset) -> pd.DataFrame:
    """One row for each combination of labels, in the order of the widest variable's dimensions."""
    widest = max(data.data_vars.values(), key=lambda variable: variable.ndim)
    return data.to_dataframe(list(dict.fromkeys([*widest.dims, *data.dims]))).reset_index()


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def write_table(table: Table, folder: Path) -> None:
    rows = table.rows.assign(caveats="; ".join(table.marks)) if table.marks else table.rows.copy()
    for column in rows.select_dtypes(exclude=["number", "bool"]):
        rows[column] = rows[column].map(_as_text)
    rows.to_csv(folder / f"{table.name}.csv", index=False, quoting=csv.QUOTE_NONNUMERIC)
