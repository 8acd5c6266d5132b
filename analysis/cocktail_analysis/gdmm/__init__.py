"""The top-down attention model of Marchegiani et al. (2011)."""

from functools import partial
from itertools import product

import pandas as pd
import xarray as xr

from ..estimates import Estimate, mean
from ..results import require
from ..section import Claim, Plot, Section, Table, Verdict, judge
from ..tables import tidy
from ..text import count, interval, number, setting
from .figures import draw_errors, draw_readings
from .readings import (
    DEFAULTS,
    PAPER_BASELINES,
    at_paper_fraction,
    describe,
    gaps,
    main_reading,
    swept_axes,
)

CALIBRATED = ("baselines calibrated, not reproduced",)
#: The page shows the table of readings up to this length.
MOST_SHOWN = 40


def _verdict(relative: Estimate, absolute: Estimate) -> Verdict:
    """Weak attention starts nearer to chance, so equal rises in error are enough for a relative gap."""
    verdict = judge(relative)
    if verdict is Verdict.HOLDS and judge(absolute) is not Verdict.HOLDS:
        return Verdict.RELATIVE_ONLY
    return verdict


def _readings(data: xr.Dataset) -> pd.DataFrame:
    mixed, swept = at_paper_fraction(data), swept_axes(data)
    points = product(*(data[axis].values.tolist() for axis in swept))
    return pd.DataFrame(
        {
            **dict(zip(swept, point, strict=True)),
            "mixing_fraction": mixed["mixing_fraction"].item(),
            **gap.columns("gap"),
            **rise.columns("absolute_gap"),
            "verdict": _verdict(gap, rise).value,
        }
        for point, gap, rise in zip(points, *gaps(mixed), strict=True)
    )


def _baseline_claim(reading: xr.Dataset, attention: str) -> Claim:
    error = mean(reading["baseline_error"].sel(attention=attention).values)
    return Claim(
        f"The error of {attention} attention without a confounder",
        "E(0)",
        number(PAPER_BASELINES[attention]),
        interval(error, 3),
        Verdict.NO_DATA if judge(error) is Verdict.NO_DATA else Verdict.CALIBRATED,
        "The default generator was fitted to the paper's value, so agreement is no evidence.",
    )


def _confounder_claim(reading: xr.Dataset, readings: pd.DataFrame) -> Claim:
    mixed = at_paper_fraction(reading)
    (gap,), (rise,) = gaps(mixed)
    verdict = _verdict(gap, rise)
    context = "This is one reading of the paper, and others can reverse the sign."
    if len(readings) > 1:
        relative = readings["gap_low"] > 0
        context = (
            f"Of {len(readings)} readings, the relative gap is above 0 in {relative.sum()}, and both gaps "
            f"are in {(readings['verdict'] == Verdict.HOLDS).sum()}."
        )
    if verdict is Verdict.RELATIVE_ONLY:
        context = (
            "Weak attention's error is not shown to rise more. Its relative error does, since it starts "
            f"nearer to chance. {context}"
        )
    return Claim(
        "A confounder hurts weak attention more",
        f"The rise in error at f = {setting(mixed['mixing_fraction'].item())}, weak minus strong: relative "
        "to the way left to chance, as in the paper, and absolute. The claim needs both above 0",
        "Weak above strong in its figure 3",
        f"relative {interval(gap, 3)}; absolute {interval(rise, 3)}",
        verdict,
        context,
        ("one training seed",) if reading.sizes["repeat"] == 1 else (),
    )


def section(data: xr.Dataset) -> Section:
    require(data, "/gdmm", "noise_features", *DEFAULTS)
    if not data.data_vars:
        return Section(
            "gdmm", "Top-down attention model", "Marchegiani et al. 2011", "No point has a result yet."
        )
    require(data, "/gdmm", "error", "relative_error", "baseline_error")
    reading, readings, swept = main_reading(data), _readings(data), swept_axes(data)
    plots = []
    if reading["error"].notnull().any():
        caption = "Means over repeats, with 95% intervals. R is the share of the way from E(0) to chance."
        title = "Figure 3: error under a confounder"
        plots.append(Plot("gdmm_fig3_confounder", title, caption, partial(draw_errors, reading), CALIBRATED))
    if swept and readings["gap"].notna().any():
        caption = (
            "Each swept axis in turn, with the others as in figure 3. The claim holds where both 95% "
            "intervals are above 0. Values are evenly spaced, in the sweep's order."
        )
        plots.append(
            Plot("gdmm_readings", "Other readings", caption, partial(draw_readings, data), CALIBRATED)
        )
    shown = tuple(readings) if 1 < len(readings) <= MOST_SHOWN else ()
    return Section(
        "gdmm",
        "Top-down attention model",
        "Marchegiani et al. 2011",
        f"{count(data.sizes['repeat'], 'repeat')}, each with its own data and model. The paper leaves its "
        "generator and mixing partly open, and its claim depends on that reading. The one judged here is "
        f"{describe(reading)}.",
        [*(_baseline_claim(reading, name) for name in PAPER_BASELINES), _confounder_claim(reading, readings)],
        plots,
        [
            Table("gdmm_gaps", "Weak minus strong attention in each reading.", readings, CALIBRATED, shown),
            Table(
                "gdmm_errors", "Every repeat at every point.", tidy(data[list(data.data_vars)]), CALIBRATED
            ),
        ],
    )
