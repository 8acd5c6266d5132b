"""The points that a study's swept settings span, and the option that picks among them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from ..gdmm.readings import DEFAULTS as READING_AXES
from ..results import InputError, Results
from ..section import Marks
from ..text import setting

Label = str | float
#: A label for each swept setting, by the name of its dimension.
Point = dict[str, Label]


def groups_of(results: Results, study: str) -> Results:
    return {path: group for path, group in results.items() if path.split("/")[1] == study}


@dataclass(frozen=True)
class Grid:
    study: str
    #: Each dimension's key in the sweep, such as attention.training.batch.
    keys: dict[str, str]
    labels: dict[str, list[Label]]

    def points(self) -> list[Point]:
        """The last setting changes fastest."""
        return [dict(zip(self.labels, chosen, strict=True)) for chosen in product(*self.labels.values())]


def read_grid(results: Results, study: str) -> Grid:
    """It has no settings if none is swept. The GDMM's readings have their own figures, and are left out."""
    groups = groups_of(results, study).values()
    keys = dict(line.split("=", 1) for line in results[f"/{study}"].attrs.get("axes", "").splitlines())
    labels = {
        name: group[name].values.tolist()
        for name in keys
        for group in groups
        if name in group.coords and not (study == "gdmm" and name in READING_AXES)
    }
    return Grid(study, {name: keys[name] for name in labels}, labels)


def describe(point: Point) -> Marks:
    return tuple(f"{name.replace('_', ' ')} = {setting(label)}" for name, label in point.items())


def matches(point: Point, wanted: Mapping[str, Label]) -> bool:
    return all(point[name] == label for name, label in wanted.items())


def _label(name: str, text: str, labels: list[Label]) -> Label:
    """A number may be given to the six digits that the report prints."""
    found: list[Label]
    if isinstance(labels[0], str):
        found = [label for label in labels if label in (text, text.lower())]
    else:
        try:
            number = float(text.replace("−", "-"))
        except ValueError:
            number = math.nan
        near = [label for label in labels if math.isclose(float(label), number, rel_tol=5e-6)]
        found = [label for label in near if label == number] or near
    if not found:
        raise InputError(f"--at gives {name} as '{text}'; the results hold {', '.join(map(setting, labels))}")
    return found[0]


def read_wanted(options: Sequence[str], grids: Sequence[Grid]) -> dict[str, Point]:
    """For each study, the labels that options such as "batch=4" fix. The name may also be the whole key."""
    wanted: dict[str, Point] = {grid.study: {} for grid in grids}
    for option in options:
        given, equals, text = (part.strip() for part in option.partition("="))
        found = [(grid, name) for grid in grids for name, key in grid.keys.items() if given in (name, key)]
        if not (equals and found):
            names = ", ".join(name for grid in grids for name in grid.keys)
            advice = f"give NAME=VALUE for one of {names}" if names else "the results hold no setting to pick"
            raise InputError(f"--at is '{option}'; {advice}")
        for grid, name in found:
            label = _label(given, text, grid.labels[name])
            if wanted[grid.study].setdefault(name, label) != label:
                raise InputError(f"--at gives two values of {name}; a report shows one")
    return wanted
