"""Compares the points of the attention study, and picks the best on validation clips."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..attention.study import Study
from ..attention.training_figures import CURVES_CAPTION, draw_validation
from ..attention.variants import Variant
from ..estimates import Estimate, Floats, mean, repeat_means
from ..section import Plot, Section
from ..text import setting
from .comparison import comparison
from .figures import Scores
from .grid import Grid, Point, matches

VALIDATION = {"validation_loss": "Validation loss", "validation_ami": "Validation AMI"}
TEST = {"test_loss": "Test loss", "test_ami": "Test AMI"}
#: Points that differ in one of these are validated on different clips.
SPLITS = ("attention.validation_clips", "attention.test_clips")
#: With more points, curves are drawn only for those that differ from the shown one in a single setting.
MOST_CURVES = 12


def _last(view: Variant, name: str) -> Floats:
    """Each seed's value after the point's own last step."""
    if not view.has(name):
        return np.empty(0)
    measured = view.data[name].dropna("validation_step", how="all").sortby("validation_step")
    return measured.isel(validation_step=-1).values.astype(np.float64)


def _scores(view: Variant, point: Point, validated: bool) -> Scores:
    validation = {name: _last(view, name) for name in VALIDATION if validated}
    loss = view.data["squared_error"].sel(condition="all").mean("attended", skipna=False)
    test = {"test_loss": loss.values, "test_ami": view.ami()}
    estimates = {name: mean(seeds) for name, seeds in validation.items()}
    estimates |= {name: view.mean(values) for name, values in test.items()}
    return Scores(point, estimates, seeds=validation | {name: repeat_means(x) for name, x in test.items()})


def _best(scores: list[Scores], grid: Grid) -> Point | None:
    """The point with the lowest validation loss, if the points can be compared."""
    if any(key in SPLITS for key in grid.keys.values()):
        return None
    losses = [(row.estimates.get("validation_loss", Estimate()).value, row.point) for row in scores]
    known = [(loss, point) for loss, point in losses if math.isfinite(loss)]
    return min(known, key=lambda entry: entry[0])[1] if known else None


def _verdict(grid: Grid, focus: Variant, best: Point | None) -> str:
    if best:
        return (
            f"The best point is the one where {focus.name} ends with the lowest validation loss, averaged "
            "over seeds. Test clips play no part in that choice."
        )
    if splits := [name for name, key in grid.keys.items() if key in SPLITS]:
        reason = f"sweeping {' and '.join(splits)} gives the points different clips"
    elif "validation_loss" in focus.whole:
        reason = "none has finished with a validation loss"
    else:
        reason = "the sweep sets no attention.validation_clips, and a choice on test clips would flatter it"
    return f"No point is called best, because {reason}."


def _curves(study: Study, grid: Grid, shown: Point) -> Plot:
    points, caption = grid.points(), f"{study.focus.name} at each point. {CURVES_CAPTION}"
    last = len(list(grid.labels.values())[-1])
    if len(points) > MOST_CURVES and len(shown) > 1:
        points = [point for point in points if sum(point[name] != shown[name] for name in shown) <= 1]
        caption += " Only points that differ from the one shown in a single setting are drawn."
        last = 1
    curves = {", ".join(map(setting, point.values())): study.focus.moved(point).data for point in points}
    draw = partial(draw_validation, curves, ", ".join(shown), styles=last if len(shown) > 1 else 1)
    return Plot(
        "attention_settings_curves", "Learning at each point", caption, draw, study.marks(fixed=["pair"])
    )


def compare(study: Study, grid: Grid, wanted: Point) -> tuple[Point, Section]:
    """The point to show, and the section. `study` still has all the swept dimensions."""
    focus = study.focus
    validated = "validation_loss" in focus.whole
    views = [(point, focus.moved(point)) for point in grid.points()]
    scores = [_scores(view, point, validated) for point, view in views]
    finished = [row for row, (_, view) in zip(scores, views, strict=True) if view.trials]
    allowed = [row for row in finished if matches(row.point, wanted)]
    best, best_allowed = _best(finished, grid), _best(allowed, grid)
    first = next(row.point for row in [*allowed, *scores] if matches(row.point, wanted))
    shown = best_allowed or first

    picked = "the best point" if best_allowed else "the first point"
    why = f"That is {picked}{' that --at allows' if wanted else ''}. {_verdict(grid, focus, best)}"
    caption = (
        f"{focus.name} at the end of training, with attention at all stages. The loss is the mean squared "
        "error. Where there are several seeds, each is a small dot. The table's file has the 95% intervals."
    )
    marks = study.marks(view for _, view in views)
    titles = (VALIDATION if validated else {}) | TEST
    section = comparison(grid, scores, titles, shown, why=why, caption=caption, marks=marks, best=best)
    if validated:
        section = replace(section, plots=[*section.plots, _curves(study, grid, shown)])
    return shown, section
