"""The standard predictors of intelligibility, and whether overlap does better on held-out words."""

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..estimates import Estimate
from ..results import labels
from ..section import Claim, Marks, Plot, Table, judge
from ..style import GUIDE, panels, reaches, title_panels
from ..tables import tidy
from ..text import count, interval, number, p_value
from .measures import MEASURE_COLOURS, MEASURES, in_listening, start_partial_correlation

COMPARED = ("words", "overlap", "rival", "difference", "low", "high", "p")
NAMES = {"snr": "SNR", "glimpses": "glimpses", "stoi": "STOI", "estoi": "ESTOI"}


def _estimate(data: xr.Dataset, prefix: str, value: str) -> Estimate:
    return Estimate(*(float(data[f"{prefix}_{part}"]) for part in (value, "low", "high", "p")))


def _held_out_claim(test: xr.Dataset, marks: Marks) -> Claim:
    """For one listening and measure."""
    difference = _estimate(test, "held_out", "difference")
    context = "There are too few words to hold some out, or nothing varies among them."
    if np.isfinite(difference.value):
        choice = test["held_out_choice"]
        words, overlap, rival, negative = (
            float(test[f"held_out_{name}"]) for name in ("words", "overlap", "rival", "negative")
        )
        direction, share = ("fewer", negative) if negative >= 0.5 else ("more", 1 - negative)
        context = (
            f"On {count(int(words), 'word')}, r is {number(overlap)} for overlap and {number(rival)} for the "
            f"best rival, {p_value(difference.p)}. That was {NAMES[choice.idxmax().item()]} in "
            f"{float(choice.max()):.0%} of the splits. More overlap meant {direction} words heard in "
            f"{share:.0%} of them."
        )
    return Claim(
        in_listening(
            test["listening"].item(),
            f"{test['measure'].item()} overlap predicts what is heard better than the standard predictors",
        ),
        "r on held-out words: the best cell of the grid minus the best of SNR, glimpses, STOI and ESTOI",
        "Not studied",
        interval(difference),
        judge(difference),
        context,
        marks,
    )


def held_out_claims(data: xr.Dataset, marks: Marks) -> list[Claim]:
    return [
        _held_out_claim(data.sel(listening=listening, measure=measure), marks)
        for listening in (labels(data, "listening") if "held_out_choice" in data else [])
        for measure in MEASURES
    ]


def _draw_rows(panel: Axes, rows: dict[str, tuple[Estimate, str]]) -> None:
    """Each row has its estimate and colour."""
    for place, (estimate, colour) in enumerate(rows.values()):
        panel.errorbar(estimate.value, place, xerr=reaches([estimate]), fmt="o", color=colour, elinewidth=0.9)
    panel.set_yticks(range(len(rows)), [name[0].upper() + name[1:] for name in rows])
    panel.set_ylim(len(rows) - 0.5, -0.5)
    panel.axvline(0, **GUIDE)


def draw_predictors(data: xr.Dataset) -> Figure:
    listenings = labels(data, "listening")
    figure, axes = panels(len(listenings), 2, 0.4 + 1.8 * len(listenings), sharex="col")
    titles = []
    for (each, held_out), listening in zip(axes, listenings, strict=True):
        own = data.sel(listening=listening)
        tests = {measure: own.sel(measure=measure) for measure in MEASURES}
        rows = {f"{m} overlap": (start_partial_correlation(tests[m]), MEASURE_COLOURS[m]) for m in MEASURES}
        for key, name in NAMES.items():
            rows[name] = _estimate(own.sel(predictor=key), "predictor", "partial_correlation"), "black"
        _draw_rows(each, rows)
        _draw_rows(
            held_out,
            {
                f"{m} overlap": (_estimate(tests[m], "held_out", "difference"), MEASURE_COLOURS[m])
                for m in MEASURES
            },
        )
        titles += [in_listening(listening, title) for title in ("all words", "held-out words")]
    axes[-1, 0].set_xlabel("r with words heard, within strata")
    axes[-1, 1].set_xlabel("r of overlap minus r of the best rival")
    title_panels(axes.flat, titles)
    return figure


def predictor_plot(data: xr.Dataset, marks: Marks) -> Plot:
    caption = (
        "Left: each predictor's r with its 95% interval. Overlap is at the start of the search, and should "
        "correlate negatively, the others positively. Right: the mask setting, the best rival and their "
        "signs are chosen on four fifths of the words, and predict the rest. Overlap is the better predictor "
        "if its interval lies above 0."
    )
    return Plot(
        "masking_predictors", "Overlap and its rivals", caption, partial(draw_predictors, data), marks
    )


def _rows(data: xr.Dataset, prefix: str, names: tuple[str, ...]) -> pd.DataFrame:
    return tidy(data[[f"{prefix}_{name}" for name in names]].rename({f"{prefix}_{n}": n for n in names}))


def _held_out_rows(data: xr.Dataset) -> pd.DataFrame:
    rows = _rows(data, "held_out", (*COMPARED, "negative"))
    shares = data["held_out_choice"].transpose("listening", "measure", "predictor")
    return rows.assign(**{f"chose_{key}": shares.sel(predictor=key).values.ravel() for key in NAMES})


def predictor_tables(parts: list[xr.Dataset], marks: Marks) -> list[Table]:
    """`parts` are the kinds of listening, and perhaps the followed and ignored words."""
    found = []
    if "predictor_p" in parts[0]:
        names = ("words", "correlation", "partial_correlation", "low", "high", "p")
        rows = pd.concat(_rows(part, "predictor", names) for part in parts)
        caption = "Each rival predictor's r, then its r within strata with a 95% interval and a two-sided p."
        found.append(Table("masking_predictors", caption, rows, marks, tuple(rows)))
    if "held_out_choice" in parts[0]:
        rows = pd.concat(map(_held_out_rows, parts))
        caption = (
            "r on held-out words for overlap and the best rival, and their difference with its interval."
        )
        found.append(Table("masking_held_out", caption, rows, marks, ("listening", "measure", *COMPARED)))
    return found
