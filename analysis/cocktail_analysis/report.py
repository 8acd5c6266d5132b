"""Puts the report together: figures, tables and the page."""

import base64
import tempfile
from dataclasses import asdict, replace
from pathlib import Path

import jinja2
import pandas as pd

from . import attention, gdmm, masking, provenance
from .report_folder import PAGE, check_room, put_in_place
from .results import InputError, Results
from .section import Section, Table
from .style import write_plot
from .tables import write_table
from .text import cell


def build_sections(results: Results, variant: str | None = None, pair: str | None = None) -> list[Section]:
    """One for each study in the results."""
    sections = []
    if "/attention" in results:
        sections += attention.sections(results, variant, pair)
    elif variant or pair:
        option = f"--variant is '{variant}'" if variant else f"--pair is '{pair}'"
        raise InputError(f"{option}, but the results hold no attention study")
    if "/masking" in results:
        sections.append(masking.section(results["/masking"], results.get("/masking/power")))
    if "/gdmm" in results:
        sections.append(gdmm.section(results["/gdmm"]))
    return sections if results["/"].attrs["complete"] else [_unfinished(section) for section in sections]


def _unfinished(section: Section) -> Section:
    mark = ("unfinished sweep",)
    return replace(
        section,
        claims=[replace(claim, marks=claim.marks + mark) for claim in section.claims],
        plots=[replace(plot, marks=plot.marks + mark) for plot in section.plots],
        tables=[replace(table, marks=table.marks + mark) for table in section.tables],
        players=[replace(player, marks=player.marks + mark) for player in section.players],
    )


def _claims_table(sections: list[Section]) -> Table:
    rows = [
        {"study": section.name, **asdict(claim), "marks": "; ".join(claim.marks)}
        for section in sections
        for claim in section.claims
    ]
    return Table(
        "claims", "The claims and their verdicts.", pd.DataFrame(rows).rename(columns={"marks": "caveats"})
    )


def write_report(results: Results, folder: Path, variant: str | None = None, pair: str | None = None) -> Path:
    """Returns the path of the page."""
    facts = provenance.facts(results)
    sections = build_sections(results, variant, pair)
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
    templates.filters["png"] = lambda name: (folder / f"figures/{name}.png").read_bytes()
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.get_template("page.html").stream(contents).dump(str(folder / PAGE), encoding="utf-8")
