"""How well each listener tells the stories' words from the foils."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import ndtri
from scipy.stats import hypergeom

from ..estimates import ALPHA
from ..section import Marks, Table
from ..tables import tidy
from ..text import count


def _counts(data: xr.Dataset) -> pd.DataFrame:
    """For each listening and listener: the words and foils on all of their sheets, and the ticks of each."""
    words = data["presentations"].sum("word")
    # Without the count of foils, each sheet is taken to hold them in the study's overall proportion.
    foils = data.get("foil_presentations", (words * data.sizes.get("foil", 0) / data.sizes["word"]).round())
    counts = {
        "hits": data["ticks"].sum("word"),
        "words": words,
        "false_alarms": (data["false_alarm_rate"].fillna(0) * foils).round(),
        "foils": foils.where(data["false_alarm_rate"].notnull(), 0),
    }
    rates = data[["hit_rate", "false_alarm_rate"]]
    return tidy(xr.Dataset(counts).astype(int).merge(rates)).query("words > 0").reset_index(drop=True)


def _z(rate: pd.Series, items: pd.Series) -> pd.Series:
    """Rates of 0 and 1 move in by half a tick, which keeps d′ finite."""
    return pd.Series(ndtri(rate.clip(0.5 / items, 1 - 0.5 / items)))


def listener_table(data: xr.Dataset, marks: Marks) -> Table:
    rows = _counts(data)
    hits, words, false_alarms, foils = (rows[name] for name in ("hits", "words", "false_alarms", "foils"))
    hit_rate, false_alarm_rate = rows["hit_rate"], rows["false_alarm_rate"]
    # Ticking everything, or nothing, tells no word from a foil.
    rows["d_prime"] = (_z(hit_rate, words) - _z(false_alarm_rate, foils)).mask(
        hit_rate == false_alarm_rate, 0
    )
    # Fisher's exact test: the chance of as many hits, had the listener's ticks fallen anywhere on the sheets.
    p = np.where(foils > 0, hypergeom.sf(hits - 1, words + foils, words, hits + false_alarms), np.nan)
    below = (foils > 0) & (hypergeom.cdf(hits, words + foils, words, hits + false_alarms) <= ALPHA)
    rows["p_guessing"], rows["note"] = p, np.select([below, p > ALPHA], ["below chance", "at chance"], "")
    guessing = rows.loc[rows["note"] == "at chance", "listener"].nunique()
    reversing = rows.loc[below, "listener"].nunique()
    caption = (
        "Each listener's hits among the words, false alarms among the foils, and d′. “At chance” marks those "
        "whose hits are not significantly more frequent than their false alarms: "
        f"{count(guessing, 'listener')}."
    )
    if reversing:
        caption += (
            " “Below chance” marks those whose false alarms are significantly more frequent, as when 0 and 1 "
            f"are swapped: {count(reversing, 'listener')}."
        )
    return Table("masking_listeners", caption, rows, marks, tuple(rows.drop(columns="p_guessing")), "note")
