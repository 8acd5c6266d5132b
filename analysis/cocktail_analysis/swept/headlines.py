"""Compares the points of the masking study and of the GDMM. Neither has a best point."""

import xarray as xr

from .. import gdmm, masking
from ..estimates import Estimate, mean
from ..gdmm.readings import PAPER_BASELINES, at_paper_fraction, gaps, main_reading
from ..masking.measures import MEASURES, start_partial_correlation
from ..results import Results, labels
from ..section import Section
from .comparison import comparison
from .figures import Scores
from .grid import Grid, Point
from .reduction import at_point

MASKING_TITLES = {
    "start_partial_r": "r at the start",
    "minimum_correlation": "Lowest r",
    "p_value": "Corrected p",
}
MASKING_CAPTION = (
    "The correlation of overlap with times heard within strata: at the start of the search, with its 95% "
    "interval, and the lowest on the grid. Each p is corrected for searching the grid, but not for trying "
    "several settings."
)
GDMM_TITLES = {
    "strong_baseline": "E(0), strong",
    "weak_baseline": "E(0), weak",
    "gap": "Relative gap",
    "absolute_gap": "Absolute gap",
}
GDMM_CAPTION = (
    "Each attention's error without a confounder, and the gaps that the claim is judged on: weak minus "
    "strong attention's rise in error. Bars are 95% intervals over repeats."
)


def _masking_estimates(data: xr.Dataset, series: dict[str, str]) -> dict[str, Estimate]:
    if "correlation" not in data:
        return dict.fromkeys(MASKING_TITLES, Estimate())
    test = data.sel(series)
    plain = {name: Estimate(float(test.get(name, "nan"))) for name in ("minimum_correlation", "p_value")}
    return {"start_partial_r": start_partial_correlation(test), **plain}


def _masking_scores(data: xr.Dataset, point: Point) -> list[Scores]:
    rows = [{"listening": name, "measure": m} for name in labels(data, "listening") for m in MEASURES]
    return [Scores(point, _masking_estimates(data, series), series) for series in rows]


def _gdmm_scores(data: xr.Dataset, point: Point) -> list[Scores]:
    reading = main_reading(data)
    (gap,), (absolute,) = gaps(at_paper_fraction(reading))
    errors = reading["baseline_error"]
    baselines = {f"{name}_baseline": mean(errors.sel(attention=name).values) for name in PAPER_BASELINES}
    return [Scores(point, baselines | {"gap": gap, "absolute_gap": absolute})]


def compare(results: Results, grid: Grid, shown: Point, picked: bool) -> Section | None:
    """None until there are scores. `picked` says whether --at had a say in the point."""
    path = f"/{grid.study}"
    if grid.study == "masking":
        scores_of, titles, caption = _masking_scores, MASKING_TITLES, MASKING_CAPTION
    else:
        scores_of, titles, caption = _gdmm_scores, GDMM_TITLES, GDMM_CAPTION
    groups = [(point, at_point(results, grid.study, point)[path]) for point in grid.points()]
    scores = [row for point, data in groups for row in scores_of(data, point)]
    if not scores:
        return None
    why = f"That is the first point{' that --at allows' if picked else ''}. This study calls no point best."
    each = [masking.marks_of(data) if grid.study == "masking" else gdmm.CALIBRATED for _, data in groups]
    marks = tuple(dict.fromkeys(mark for marks in each for mark in marks))
    return comparison(grid, scores, titles, shown, why=why, caption=caption, marks=marks)
