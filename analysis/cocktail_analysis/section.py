"""What a study contributes to the report."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

import pandas as pd
from matplotlib.figure import Figure

from .estimates import Estimate

#: Caveats that travel with a result, such as "simulated listeners".
Marks = tuple[str, ...]


class Verdict(StrEnum):
    HOLDS = "Holds"
    INCONCLUSIVE = "Inconclusive"
    CONTRADICTED = "Contradicted"
    CALIBRATED = "Calibrated, not reproduced"
    RELATIVE_ONLY = "Relative error only"
    SIMULATED = "Simulated"
    NO_DATA = "No data"
    # For an effect that people show, and a network may.
    SHOWN = "Shown"
    OPPOSITE = "Opposite"
    UNDECIDED = "Undecided"


def judge(estimate: Estimate, threshold: float = 0, *, below: bool = False) -> Verdict:
    """The verdict on a claim that the quantity is above the threshold, or below it."""
    if math.isnan(estimate.value):
        return Verdict.NO_DATA
    if estimate.low > threshold or estimate.high < threshold:
        return Verdict.HOLDS if (estimate.value < threshold) == below else Verdict.CONTRADICTED
    return Verdict.INCONCLUSIVE


@dataclass(frozen=True)
class Claim:
    statement: str
    #: The quantity that `paper` and `here` give.
    measure: str
    paper: str
    here: str
    verdict: Verdict
    #: What else is needed to read `here`.
    context: str = ""
    marks: Marks = ()


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]
    marks: Marks = ()


@dataclass(frozen=True)
class Table:
    name: str
    caption: str
    rows: pd.DataFrame
    marks: Marks = ()
    #: The columns that the page shows too.
    shown: tuple[str, ...] = ()
    #: A shown column whose text the page highlights.
    highlighted: str = ""
    #: Shown columns that hold settings, which the page does not round as it does results.
    settings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Player:
    title: str
    caption: str
    #: WAV files, by their labels.
    sounds: dict[str, bytes]
    marks: Marks = ()


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    paper: str
    summary: str
    claims: list[Claim] = field(default_factory=list)
    plots: list[Plot] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    players: list[Player] = field(default_factory=list)

    def marked(self, marks: Marks) -> "Section":
        """With these further caveats on all of its results."""
        return replace(
            self,
            claims=[replace(claim, marks=claim.marks + marks) for claim in self.claims],
            plots=[replace(plot, marks=plot.marks + marks) for plot in self.plots],
            tables=[replace(table, marks=table.marks + marks) for table in self.tables],
            players=[replace(player, marks=player.marks + marks) for player in self.players],
        )
