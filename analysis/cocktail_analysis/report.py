"""Puts the report together: figures, tables and the page."""

import base64
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import jinja2
import pandas as pd

from . import attention, gdmm, masking, provenance
from .report_folder import PAGE, check_room, put_in_place
from .results import InputError, Results
from .section import Section, Table
from .style import write_plot
from .swept import choose_point
from .swept.grid import Grid, Point, describe, read_grid, read_wanted
from .swept.reduction import at_point
from .tables import write_table
from .text import cell, setting

STUDIES = ("attention", "masking", "gdmm")


def _sections_at(
    results: Results, grid: Grid, point: Point, variant: str | None, pair: str | None
) -> list[Section]:
    if point:
        results = at_point(results, grid.study, point)
    if grid.study == "attention":
        return attention.sections(results, variant, pair, {grid.keys[name]: point[name] for name in point})
    if grid.study == "masking":
        return [masking.section(results["/masking"], results.get("/masking/power"))]
    return [gdmm.section(results["/gdmm"])]


def build_sections(
    results: Results, variant: str | None = None, pair: str | None = None, at: Sequence[str] = ()
) -> list[Section]:
    """Those of each study in the results. `at` holds options such as "batch=4"."""
    if "/attention" not in results and (variant or pair):
        option = f"--variant is '{variant}'" if variant else f"--pair is '{pair}'"
        raise InputError(f"{option}, but the results hold no attention study")
    grids = [read_grid(results, study) for study in STUDIES if f"/{study}" in results]
    wanted = read_wanted(at, grids)
    sections = []
    for grid in grids:
        point, comparison = choose_point(results, grid, wanted[grid.study], variant, pair)
        sections += [comparison] if comparison else []
        sections += [s.marked(describe(point)) for s in _sections_at(results, grid, point, variant, pair)]
    # A corpus's test talkers lead the page, even before the swept settings.
    sections.sort(key=lambda section: section.name != "voices")
    return sections if results["/"].attrs["complete"] else [s.marked(("unfinished sweep",)) for s in sections]


def _claims_table(sections: list[Section]) -> Table:
    rows = [
        {"study": section.name, **asdict(claim), "marks": "; ".join(claim.marks)}
        for section in sections
        for claim in section.claims
    ]
    return Table(
        "claims", "The claims and their verdicts.", pd.DataFrame(rows).rename(columns={"marks": "caveats"})
    )


def write_report(
    results: Results,
    folder: Path,
    variant: str | None = None,
    pair: str | None = None,
    at: Sequence[str] = (),
) -> Path:
    """Returns the path of the page."""
    facts = provenance.facts(results)
    sections = build_sections(results, variant, pair, at)
    closing_tables = [*provenance.tables(results), _claims_table(sections)]
    plots = [plot for section in sections for plot in section.plots]
    tables = [table for section in sections for table in section.tables] + closing_tables
    figure_files = [f"figures/{plot.name}.{kind}" for plot in plots for kind in ("pdf", "png")]
    check_room(folder, [PAGE, *figure_files, *(f"tables/{table.name}.csv" for table in tables)])

    if not folder.exists():
        folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(prefix=".report-", dir=folder) as name:
        draft = Path(name)
        (draft / "figures").mkdir()
        (draft / "tables").mkdir()
        for plot in plots:
            write_plot(plot, draft / "figures")
        for table in tables:
            write_table(table, draft / "tables")
        _write_page(
            draft, sections=sections, facts=facts, closing_tables=closing_tables, root=results["/"].attrs
        )
        put_in_place(draft, folder)
    return folder / PAGE


def _write_page(folder: Path, **contents: object) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("cocktail_analysis"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["cell"] = cell
    templates.filters["setting"] = setting
    templates.filters["png"] = lambda name: (folder / f"figures/{name}.png").read_bytes()
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.get_template("page.html").stream(contents).dump(str(folder / PAGE), encoding="utf-8")
