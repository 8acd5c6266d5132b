"""The masking study's tables. Each holds what the file has so far."""

import numpy as np
import pandas as pd
import xarray as xr

from ..results import labels
from ..section import Marks, Table
from ..tables import tidy
from .answers import answer_rows
from .measures import (
    AXES,
    MEASURES,
    followed_and_ignored,
    grid_edges,
    start_cell,
    start_correlation,
    start_partial_correlation,
)
from .predictors import predictor_tables

UNIT_SUFFIXES = {"s": "_s", "dB": "_db"}


def _with_dimensions(data: xr.Dataset, *dimensions: str) -> xr.Dataset:
    return data[[name for name in data if data[name].dims == dimensions]]


def _words(data: xr.Dataset) -> xr.Dataset:
    words = xr.Dataset({"number": ("word", np.arange(1, data.sizes["word"] + 1))})
    for name, values in _with_dimensions(data, "word").items():
        words[str(name).removeprefix("word_") + UNIT_SUFFIXES.get(values.attrs.get("units", ""), "")] = values
    for measure in MEASURES if "overlap" in data else ():
        words[f"{measure}_overlap"] = data["overlap"].sel({**start_cell(data), "measure": measure}, drop=True)
    for name in labels(data, "predictor") if "predictor_value" in data else ():
        words[name] = data["predictor_value"].sel(predictor=name, drop=True)
    return words


def _test_row(test: xr.Dataset) -> dict[str, object]:
    return {
        **{name: test[name].item() for name in ("listening", "measure")},
        **start_correlation(test).columns("start_r"),
        **start_partial_correlation(test).columns("start_partial_r"),
        **{f"{cell}_at_edge": " ".join(grid_edges(test, cell)) for cell in ("search", "minimum")},
    }


def _tests(data: xr.Dataset) -> pd.DataFrame:
    starts = pd.DataFrame(
        _test_row(data.sel(listening=name, measure=measure))
        for name in labels(data, "listening")
        for measure in MEASURES
    )
    searched = data[[f"search_{name}" for name in ("correlation", *AXES)]].isel(step=-1, drop=True)
    tests = _with_dimensions(data, "listening", "measure")
    tests = tests.drop_vars([name for name in tests if str(name).startswith("held_out_")])
    return starts.merge(tidy(searched.merge(tests)))


def tables(data: xr.Dataset, voices: Marks, marks: Marks) -> list[Table]:
    words = _words(data)
    caption = "The words, with their overlaps at the start of the search, and their other predictors."
    found = [Table("masking_words", caption, tidy(words), voices)]

    def add(name: str, caption: str, rows: pd.DataFrame, shown: tuple[str, ...] = ()) -> None:
        found.append(Table(f"masking_{name}", caption, rows, marks, tuple(c for c in shown if c in rows)))

    if "correlation" in data and "search_correlation" in data:
        parts = [data, followed_and_ignored(data)] if "attended_correlation" in data else [data]
        shown = (
            "listening",
            "measure",
            "start_r",
            "search_correlation",
            *(f"search_{axis}" for axis in AXES),
        )
        caption = (
            "The paper's search and its uncorrected p, then the lowest r within strata and its corrected p."
        )
        add(
            "tests",
            caption,
            pd.concat(map(_tests, parts)),
            (*shown, "search_at_edge", "p_uncorrected", "minimum_correlation", "p_value"),
        )
        cells = _with_dimensions(data, *map(str, data["correlation"].dims))
        found += predictor_tables(parts, marks)
        add("grid", "The correlation in every cell of the grid.", tidy(cells))
    if "difference" in data:
        caption = "Differences in r between kinds of listening, with bootstrap intervals."
        add("contrasts", caption, tidy(_with_dimensions(data, "contrast", "measure")))
    if "heard" in data:
        add(
            "heard",
            "Each word's times-heard score.",
            tidy(data[["heard"]].merge(words)).dropna(subset="heard"),
        )
        if "answer_heard" in data and data["answer_heard"].notnull().all():
            caption = (
                "Each listener, presentation and listed word, with the word's properties, for mixed models."
            )
            add("answers", caption, answer_rows(data, tidy(words)))
        else:
            answers = tidy(data[["ticks", "presentations"]].merge(words)).dropna(subset="ticks")
            add("answers", "Listener × word, with each word's properties, for mixed models.", answers)
    return found
