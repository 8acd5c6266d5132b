"""Swept settings: the report shows one point in full, and compares all points in a further section."""

from ..attention.study import read_study
from ..results import Results
from ..section import Section
from . import attention, headlines
from .grid import Grid, Point, matches


def choose_point(
    results: Results, grid: Grid, wanted: Point, variant: str | None, pair: str | None
) -> tuple[Point, Section | None]:
    """The point to show, which agrees with `wanted`, and the section that compares it with the others."""
    first = next(point for point in grid.points() if matches(point, wanted))
    if not grid.labels:
        return first, None
    if grid.study != "attention":
        return first, headlines.compare(results, grid, first, bool(wanted))
    study = read_study(results, variant, pair)
    return attention.compare(study, grid, wanted) if study else (first, None)
