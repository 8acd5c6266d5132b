"""Who listens to the scenes: a network, people, or nobody, which leaves the unprocessed mixture."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from ...estimates import Estimate, Floats, Talkers, mean, share, talkers_of
from ...results import labels

PEOPLE_FILE = Path(__file__).parents[2] / "data/griffith2026.csv"
PEOPLE_SOURCE = (
    "The people are the 195 listeners in experiment 1 of Griffith, Hess and McDermott (Nature Human "
    "Behaviour, 2026). Most of their values were read from the plots in the authors' public notebooks, to "
    "about 0.01. Their accuracies with the same and with different sex pool English and Mandarin maskers."
)
#: The datasets that stand for people's accuracy and confusions.
SCORE, CONFUSED = "target_correlation", "confused"


@dataclass(frozen=True)
class Listener:
    #: Measures by trial, scene, tmr_db and any repeat. The means of people count as one trial.
    data: xr.Dataset
    #: The group /attention/scenes, if its talkers are a sample from a corpus.
    cast: xr.Dataset | None = None

    @property
    def scenes(self) -> list[str]:
        return labels(self.data, "scene")

    @property
    def ratios(self) -> list[float]:
        return sorted(self.data["tmr_db"].values.tolist())

    def values(self, measure: str, scenes: Collection[str], ratios: Collection[float]) -> Floats:
        """(repeat, trial): the mean over these scenes and ratios, or NaN if one of them is missing."""
        cells = self.data[measure].reindex(scene=list(scenes), tmr_db=list(ratios)).astype(float)
        return np.atleast_2d(cells.mean(["scene", "tmr_db"], skipna=False).transpose(..., "trial").values)

    def talkers(self, scenes: Collection[str]) -> Talkers:
        """Each trial's target, and its maskers in any of these scenes."""
        if self.cast is None:
            return None
        maskers = self.cast["masker_talkers"].sel(scene=self.cast["scene"].isin(list(scenes)))
        trials = zip(
            self.cast["target_talker"].values, maskers.transpose("trial", "scene").values, strict=True
        )
        return talkers_of([{target, *",".join(others).split(",")} for target, others in trials])

    def by_ratio(self, measure: str, scene: str) -> list[Estimate]:
        estimate, talkers = share if measure == CONFUSED else mean, self.talkers([scene])
        table = self.data[measure].sel(scene=scene).sortby("tmr_db").transpose("tmr_db", ..., "trial")
        return [estimate(values, talkers) for values in table.values]


def people() -> Listener:
    table = pd.read_csv(PEOPLE_FILE, comment="#").rename(columns={"accuracy": SCORE, "confusions": CONFUSED})
    data = table[table["scene"] != "none"].set_index(["scene", "tmr_db"]).to_xarray()
    return Listener(data.expand_dims("trial"))
