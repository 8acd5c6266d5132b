"""The effects that people show in the scenes, each as one or two differences that are above zero."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...estimates import Estimate, mean
from ...section import Verdict
from ...text import setting
from ..claims import judge_all
from .listeners import CONFUSED, SCORE, Listener

VERDICTS = {Verdict.HOLDS: Verdict.SHOWN, Verdict.CONTRADICTED: Verdict.OPPOSITE}
SEXES = ("same_sex", "different_sex")
#: Scenes and ratios, over which a measure is averaged.
Cells = tuple[Sequence[str], Sequence[float]]


@dataclass(frozen=True)
class Difference:
    label: str
    measure: str
    first: Cells
    second: Cells

    def of(self, listener: Listener) -> Estimate:
        """Paired by trial, since a trial has the same target in every scene and at every ratio."""
        if self.first == self.second:
            return Estimate()
        first, second = (listener.values(self.measure, *cells) for cells in (self.first, self.second))
        return mean(first - second, listener.talkers([*self.first[0], *self.second[0]]))


def _one_talker(scenes: Sequence[str]) -> list[str]:
    """The two scenes by sex together stand in for one_talker."""
    return list(SEXES) if "one_talker" not in scenes and set(SEXES) <= set(scenes) else ["one_talker"]


def effects(listener: Listener) -> dict[str, list[Difference]]:
    """Each effect by its statement, for a listener's scenes and ratios."""
    scenes, ratios = listener.scenes, listener.ratios
    one, two, four, noise = _one_talker(scenes), ["two_talkers"], ["four_talkers"], ["noise"]
    speech = (scene for scene in (*SEXES, *two, *four, "babble") if scene in scenes)
    # The trend is taken in the scene with the fewest masking talkers.
    trend = one if set(one) <= set(scenes) else [next(speech, *one)]
    where = "one talker" if trend == one else trend[0].replace("_", " ")
    low, high = (trend, [min(ratios)]), (trend, [max(ratios)])
    lowest, highest = (f"{setting(float(ratio))} dB" for ratio in (min(ratios), max(ratios)))
    same, different = (([scene], ratios) for scene in SEXES)
    return {
        "A higher ratio gives better scores and fewer confusions": [
            Difference(f"Score with {where}, at {highest} minus at {lowest}", SCORE, high, low),
            Difference(f"Confusions with {where}, at {lowest} minus at {highest}", CONFUSED, low, high),
        ],
        "Talkers of the same sex are confused more than talkers of different sex": [
            Difference("Confusions over all ratios, same sex minus different sex", CONFUSED, same, different)
        ],
        "At −9 dB, one masking talker is easier than two, and two are easier than four": [
            Difference("Score at −9 dB, one talker minus two", SCORE, (one, [-9]), (two, [-9])),
            Difference("Score at −9 dB, two talkers minus four", SCORE, (two, [-9]), (four, [-9])),
        ],
        "One talker is easier than steady noise at −9 dB, and harder at 0 dB": [
            Difference("Score at −9 dB, one talker minus noise", SCORE, (one, [-9]), (noise, [-9])),
            Difference("Score at 0 dB, noise minus one talker", SCORE, (noise, [0]), (one, [0])),
        ],
    }


def verdict(differences: list[Estimate]) -> Verdict:
    """An effect is shown only if all its differences are."""
    if all(math.isnan(difference.value) for difference in differences):
        return Verdict.NO_DATA
    return VERDICTS.get(judge_all(differences), Verdict.UNDECIDED)
