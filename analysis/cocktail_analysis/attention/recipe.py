"""How far a run's training can speak for the paper's."""

from collections.abc import Mapping

import xarray as xr
import yaml

from ..estimates import proportion
from ..results import labels
from ..section import Marks
from ..text import setting
from .points import Point, at
from .variants import Variant

#: The authors' settings of `attention.training`, from their public code.
PAPER_RECIPE = {
    "batch": 10,
    "clean_steps": 6480,
    "mixture_steps": 6480,
    "optimiser": "adam",
    "learning_rate": 1e-3,
    "schedule": "constant",
}


def departures(sweep: str, swept: Mapping[str, str | float]) -> list[str]:
    """Each setting of the resolved sweep that is not the paper's, as in "batch 4 (the paper has 10)".

    `swept` has the shown point's value for each key that the sweep gives a list or a range.
    """
    training = yaml.load(sweep, yaml.BaseLoader)["attention"]["training"]
    training |= {key.removeprefix("attention.training."): setting(label) for key, label in swept.items()}
    return [
        f"{key} {training[key]} (the paper has {paper})"
        for key, paper in PAPER_RECIPE.items()
        if key in training and (training[key] if isinstance(paper, str) else float(training[key])) != paper
    ]


def at_chance(whole: xr.Dataset, point: Point) -> bool:
    """Whether FeatureNet has been tested, and named the talkers no better than a coin would."""
    shared = at(whole, point)
    if "feature_accuracy" not in shared or shared["feature_accuracy"].isnull():
        return False
    return proportion(float(shared["feature_accuracy"]), int(shared["trial_offset"].count())).low <= 0.5


def marks(changed: list[str], whole: xr.Dataset, point: Point) -> Marks:
    recipe = ("not the paper's training recipe",) if changed else ()
    return recipe + (("FeatureNet at chance",) if at_chance(whole, point) else ())


def overlap_sentences(variants: list[Variant]) -> list[str]:
    """Whether saved networks may have been trained on the test clips."""
    sentences = {
        "excluded": "No test clip comes from a part of a recording that trained {}.",
        "unchecked": "It could not be checked whether the test clips were used to train {}, because model "
        "files of that age do not record what they were trained on. If they were, the scores are too high.",
    }
    names = {overlap: [v.name for v in variants if v.overlap == overlap] for overlap in sentences}
    return [sentences[overlap].format(", ".join(found)) for overlap, found in names.items() if found]


def sentences(changed: list[str], whole: xr.Dataset) -> list[str]:
    found = []
    if changed:
        found.append(
            f"The training recipe was not the paper's: {', '.join(changed)}. Which stages carry attention "
            "can depend on it."
        )
    pairs = [f" of {pair}" for pair in labels(whole, "pair") if at_chance(whole, {"pair": pair})]
    if pairs or ("pair" not in whole.dims and at_chance(whole, {})):
        found.append(
            f"FeatureNet names the talkers{' and'.join(pairs)} no better than chance. Either one person "
            "is both talkers, or it needs more steps or test clips."
        )
    return found
