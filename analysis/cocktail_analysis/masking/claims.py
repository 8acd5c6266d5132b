"""The claims of Marchegiani et al. about listeners, judged on this run."""

import math
from dataclasses import replace

import xarray as xr

from ..estimates import ALPHA, Estimate
from ..results import labels
from ..section import Claim, Marks, Verdict, judge
from ..text import interval, number, p_value
from .measures import AXIS_NOUNS, MEASURES, grid_edges, in_listening
from .predictors import held_out_claims

#: r at the start of the search, and at its end.
PAPER_R = {
    ("undirected", "temporal"): (-0.35, -0.59),
    ("undirected", "spectral"): (-0.31, -0.43),
    ("directed", "temporal"): (0.23, -0.20),
    ("directed", "spectral"): (0.34, -0.03),
}
PAPER_P = {("undirected", "temporal"): " (p = 0.0007)", ("undirected", "spectral"): " (p = 0.031)"}
PAPER_CONTRAST = "undirected - directed"


def _corrected_test(test: xr.Dataset, expects_effect: bool) -> tuple[str, Verdict]:
    """An extreme r with its own p, and their verdict. Finding no effect never shows that there is none."""
    lowest, highest = float(test["minimum_correlation"]), float(test["partial_correlation"].max())
    p, two_sided = (float(test.get(name, math.nan)) for name in ("p_value", "p_two_sided"))
    here = f"lowest r {number(lowest)}; corrected {p_value(p)}"
    if math.isnan(p):
        return here, Verdict.NO_DATA
    if p <= ALPHA and lowest < 0:
        return here, Verdict.HOLDS if expects_effect else Verdict.CONTRADICTED
    if expects_effect and two_sided <= ALPHA and highest > -lowest:
        return f"highest r {number(highest)}; corrected two-sided {p_value(two_sided)}", Verdict.CONTRADICTED
    return here, Verdict.INCONCLUSIVE


def _context(test: xr.Dataset) -> str:
    start, searched = map(number, test["search_correlation"].values[[0, -1]])
    sentences = [
        f"The paper's method gives r = {start} at the start and {searched} after the search, with an "
        f"uncorrected {p_value(float(test.get('p_uncorrected', math.nan)))}."
    ]
    for cell, what in (("search", "The search ends"), ("minimum", "The lowest r is")):
        if edges := grid_edges(test, cell):
            sentences.append(f"{what} at the grid's edge in {', '.join(AXIS_NOUNS[a] for a in edges)}.")
    return " ".join(sentences)


def _correlation_claim(data: xr.Dataset, listening: str, measure: str, marks: Marks) -> Claim:
    test = data.sel(listening=listening, measure=measure)
    expects_effect = listening != "directed"
    paper = "Not studied"
    if (listening, measure) in PAPER_R:
        start, searched = map(number, PAPER_R[listening, measure])
        paper = (
            f"{start}; {searched} after the search{PAPER_P.get((listening, measure), ' (not significant)')}"
        )
    heard = "heard less" if expects_effect else "not heard less"
    return Claim(
        in_listening(listening, f"words with more {measure} overlap are {heard}"),
        "The most extreme r within strata on the whole grid, with a p that is corrected for searching",
        paper,
        *_corrected_test(test, expects_effect),
        _context(test),
        marks,
    )


def _contrast_claim(data: xr.Dataset, measure: str, marks: Marks) -> Claim:
    row = data.sel(contrast=PAPER_CONTRAST, measure=measure)
    difference = Estimate(*(float(row[f"difference{part}"]) for part in ("", "_low", "_high", "_p")))
    return Claim(
        f"{measure.capitalize()} overlap matters less in directed listening",
        "r at the start of the search, undirected minus directed; the claim needs it below 0",
        f"{number(PAPER_R['undirected', measure][0] - PAPER_R['directed', measure][0])}, not tested",
        interval(difference),
        judge(difference, below=True),
        f"Bootstrap over listeners and words, {p_value(difference.p)}.",
        marks,
    )


def claims(data: xr.Dataset, marks: Marks) -> list[Claim]:
    found = [
        _correlation_claim(data, listening, measure, marks)
        for listening in labels(data, "listening")
        for measure in MEASURES
    ]
    if "difference" in data and PAPER_CONTRAST in labels(data, "contrast"):
        found += [_contrast_claim(data, measure, marks) for measure in MEASURES]
    found += held_out_claims(data, marks)
    if not data.attrs["simulated_listeners"]:
        return found
    # A simulation finds what was put into it, so it can neither support a claim nor contradict it.
    return [c if c.verdict is Verdict.NO_DATA else replace(c, verdict=Verdict.SIMULATED) for c in found]
