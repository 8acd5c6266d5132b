"""The claims of Marchegiani et al. about listeners, judged on this run."""

import math

import xarray as xr

from ..estimates import ALPHA, Estimate
from ..results import labels
from ..section import Claim, Marks, Verdict, judge
from ..text import interval, number, p_value
from .measures import MEASURES, start_correlation

#: r at the start of the search, and at its end.
PAPER_R = {
    ("undirected", "temporal"): (-0.35, -0.59),
    ("undirected", "spectral"): (-0.31, -0.43),
    ("directed", "temporal"): (0.23, -0.20),
    ("directed", "spectral"): (0.34, -0.03),
}
PAPER_P = {("undirected", "temporal"): " (p = 0.0007)", ("undirected", "spectral"): " (p = 0.031)"}
PAPER_CONTRAST = "undirected - directed"


def _verdict(test: xr.Dataset, expects_effect: bool) -> Verdict:
    """By the corrected test. Finding no effect never shows that there is none."""
    p = float(test.get("p_value", math.nan))
    if math.isnan(p):
        return Verdict.NO_DATA
    if p <= ALPHA and test["minimum_correlation"] < 0:
        return Verdict.HOLDS if expects_effect else Verdict.CONTRADICTED
    if expects_effect and start_correlation(test).low > 0:
        return Verdict.CONTRADICTED
    return Verdict.INCONCLUSIVE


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
    corrected, uncorrected = (
        p_value(float(test.get(name, math.nan))) for name in ("p_value", "p_uncorrected")
    )
    context = f"After the search r is {number(float(test['search_correlation'][-1]))}"
    return Claim(
        f"In {listening} listening, words with more {measure} overlap are {heard}",
        "r at the start of the search; the verdict follows the test of the whole grid, corrected for "
        "searching",
        paper,
        f"{interval(start_correlation(test))}; corrected {corrected}",
        _verdict(test, expects_effect),
        f"{context}, and the paper's uncorrected test gives {uncorrected}.",
        marks,
    )


def _contrast_claim(data: xr.Dataset, measure: str, marks: Marks) -> Claim:
    row = data.sel(contrast=PAPER_CONTRAST, measure=measure)
    difference = Estimate(*(float(row[f"difference{part}"]) for part in ("", "_low", "_high", "_p")))
    return Claim(
        f"{measure.capitalize()} overlap matters less in directed listening",
        "r at the start, undirected less directed; the claim needs it below 0",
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
    if PAPER_CONTRAST in labels(data, "contrast"):
        found += [_contrast_claim(data, measure, marks) for measure in MEASURES]
    return found
