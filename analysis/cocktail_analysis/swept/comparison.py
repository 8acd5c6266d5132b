"""The section that compares the points of a study."""

from collections.abc import Sequence
from functools import partial

from ..section import Marks, Plot, Section, Table
from ..text import count
from .figures import Scores, draw_scores, table_of
from .grid import Grid, Point, describe

#: A longer table is only in its CSV file.
MOST_SHOWN = 60
TITLES = {"attention": "attention", "masking": "masking", "gdmm": "the top-down model"}


def comparison(
    grid: Grid,
    scores: Sequence[Scores],
    titles: dict[str, str],
    shown: Point,
    *,
    why: str,
    caption: str,
    marks: Marks,
    best: Point | None = None,
) -> Section:
    """`titles` names the measures, `caption` explains them, and `why` says how the shown point was picked."""
    name, rows = f"{grid.study}_settings", table_of(scores)
    rows["note"] = [
        ", ".join(note for note, point in (("best", best), ("shown", shown)) if row.point == point)
        for row in scores
    ]
    plot = Plot(
        name,
        "Each swept setting",
        f"{caption} Rings mark the point shown. Other swept settings that the legend does not name are held "
        "at that point.",
        partial(draw_scores, scores, titles, grid, shown),
        marks,
    )
    columns = (*grid.labels, *scores[0].series, *titles, "note") if len(rows) <= MOST_SHOWN else ()
    return Section(
        name,
        f"Swept settings of {TITLES[grid.study]}",
        "beyond the paper",
        f"The sweep has {count(len(grid.points()), 'point')}. This study's other results are those of "
        f"{', '.join(describe(shown))}. {why} The option --at NAME=VALUE picks another point.",
        plots=[plot],
        tables=[Table(name, "The scores of every point.", rows, marks, columns, "note", tuple(grid.labels))],
    )
