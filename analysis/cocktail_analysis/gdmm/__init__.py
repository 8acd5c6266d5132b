"""The top-down attention model of Marchegiani et al. (2011)."""

from functools import partial
from itertools import product

import pandas as pd
import xarray as xr

from ..estimates import mean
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
    main_reading,
    swept_axes,
    weak_less_strong,
)

CALIBRATED = ("baselines calibrated, not reproduced",)
#: The page shows the table of readings up to this length.
MOST_SHOWN = 40


def _gaps(data: xr.Dataset) -> pd.DataFrame:
    mixed, swept = at_paper_fraction(data), swept_axes(data)
    points = product(*(data[axis].values.tolist() for axis in swept))
    relative = weak_less_strong(mixed["relative_error"])
    absolute = weak_less_strong(mixed["error"] - mixed["baseline_error"])
    return pd.DataFrame(
        {
            **dict(zip(swept, point, strict=True)),
            "mixing_fraction": mixed["mixing_fraction"].item(),
            **gap.columns("gap"),
            **rise.columns("absolute_gap"),
            "verdict": judge(gap).value,
        }
        for point, gap, rise in zip(points, relative, absolute, strict=True)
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


def _confounder_claim(reading: xr.Dataset, gaps: pd.DataFrame) -> Claim:
    mixed = at_paper_fraction(reading)
    (gap,) = weak_less_strong(mixed["relative_error"])
    (rise,) = weak_less_strong(mixed["error"] - mixed["baseline_error"])
    context = f"In absolute error, the difference between the rises is {interval(rise, 3)}."
    if len(gaps) > 1:
        context += f" The claim holds in {(gaps['verdict'] == Verdict.HOLDS).sum()} of {len(gaps)} readings."
    else:
        context += " This is one reading of the paper, and others can reverse the sign."
    return Claim(
        "A confounder hurts weak attention more",
        f"Relative excess error at f = {setting(mixed['mixing_fraction'].item())}, weak less strong; "
        "the claim needs it above 0",
        "Weak above strong in its figure 3",
        interval(gap, 3),
        judge(gap),
        context,
        ("one training seed",) if reading.sizes["repeat"] == 1 else (),
    )


def section(data: xr.Dataset) -> Section:
    require(data, "/gdmm", "error", "relative_error", "baseline_error", "noise_features", *DEFAULTS)
    reading, gaps, swept = main_reading(data), _gaps(data), swept_axes(data)
    plots = []
    if reading["error"].notnull().any():
        caption = "Means over repeats, with 95% intervals. R is the share of the way from E(0) to chance."
        title = "Figure 3: error under a confounder"
        plots.append(Plot("gdmm_fig3_confounder", title, caption, partial(draw_errors, reading), CALIBRATED))
    if swept and gaps["gap"].notna().any():
        caption = (
            "Each swept axis in turn, with the others as in figure 3. The claim holds where the 95% interval "
            "is above 0. Values are evenly spaced, in the sweep's order."
        )
        plots.append(
            Plot("gdmm_readings", "Other readings", caption, partial(draw_readings, data), CALIBRATED)
        )
    shown = tuple(gaps) if 1 < len(gaps) <= MOST_SHOWN else ()
    return Section(
        "gdmm",
        "Top-down attention model",
        "Marchegiani et al. 2011",
        f"{count(data.sizes['repeat'], 'repeat')}, each with its own data and model. The paper leaves its "
        "generator and mixing partly open, and its claim depends on that reading. The one judged here is "
        f"{describe(reading)}.",
        [*(_baseline_claim(reading, name) for name in PAPER_BASELINES), _confounder_claim(reading, gaps)],
        plots,
        [
            Table("gdmm_gaps", "Weak less strong attention in each reading.", gaps, CALIBRATED, shown),
            Table(
                "gdmm_errors", "Every repeat at every point.", tidy(data[list(data.data_vars)]), CALIBRATED
            ),
        ],
    )
