"""The table for mixed models: every answer, with all that is known of it and of its word."""

import re

import pandas as pd
import xarray as xr

from ..results import labels
from .measures import single_trials

#: A leading zero or many digits mark a name, such as a listener's, and not a number.
NUMBER = re.compile(r"[-+]?((0|[1-9]\d{0,14})([.,]\d*)?|[.,]\d+)([eE][-+]\d+)?")
#: The comma in "1,234" may mark decimals or thousands.
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
MISSING = ("", "NA", "N/A", "NaN")


def _typed(cells: pd.Series) -> pd.Series:
    """A column of the user's, as numbers if it holds nothing else."""
    given = cells.mask(cells.isin(MISSING))
    distinct = list(given.dropna().unique())
    commas = [cell for cell in distinct if "," in cell]
    if not all(map(NUMBER.fullmatch, distinct)) or (commas and all(map(AMBIGUOUS.fullmatch, commas))):
        return cells.mask(cells == "")
    return pd.to_numeric(given.map(lambda cell: cell.replace(",", "."), na_action="ignore")).convert_dtypes()


def _own_columns(data: xr.Dataset) -> pd.DataFrame:
    sheets = data["answer_sheet"].values.astype(int)
    names = ("listener", "listening", "stimulus", "presentation", "attended", "count")
    rows = pd.DataFrame({name: data[f"sheet_{name}"].values[sheets] for name in names})
    counts = rows.pop("count").astype(int)
    return rows.assign(
        presentation=_typed(rows["presentation"]),
        attended=rows["attended"].astype("Int64").mask(rows["attended"] == 0),
        word=data["answer_word"].values,
        heard=counts * data["answer_heard"].values.astype(int),
        presentations=counts,
    )


def _details(data: xr.Dataset) -> pd.DataFrame:
    columns = labels(data, "detail")
    return pd.DataFrame(
        {name: _typed(pd.Series(data["answer_detail"].sel(detail=name).values)) for name in columns}
    )


def _joined_counts(rows: pd.DataFrame) -> pd.DataFrame:
    """A row of counts is stored as two sheets: of those who heard the word, and of those who did not."""
    keys = ["listener", "listening", "stimulus", "presentation"]
    totals = rows.groupby(keys, dropna=False, sort=False)[["heard", "presentations"]].transform("sum")
    return rows.assign(**totals).drop_duplicates(keys)


def answer_rows(data: xr.Dataset, words: pd.DataFrame) -> pd.DataFrame:
    """`words` has a row for each word of the stories, or for each trial."""
    rows = _own_columns(data).merge(words, on=["stimulus", "word"], how="left")
    rows.insert(rows.columns.get_loc("word") + 1, "foil", rows["number"].isna().astype(int))
    whole = [name for name in ("number", "story", "occurrences") if name in rows]
    rows[whole] = rows[whole].astype("Int64")
    if single_trials(data):
        rows = _joined_counts(rows) if data.attrs["counted_answers"] else rows
        unused = ["attended", "foil", "word", "text", "story", "occurrences"]
        rows = rows.drop(columns=unused, errors="ignore").rename(columns={"stimulus": "trial"})
    rows.insert(rows.columns.get_loc("heard") + 1, "ticks", rows["heard"])
    return rows.join(_details(data), rsuffix="_given")
