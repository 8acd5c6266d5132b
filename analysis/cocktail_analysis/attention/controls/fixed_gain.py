"""The baseline without a network: one gain for each frequency and talker."""

from functools import partial

import xarray as xr
from matplotlib.figure import Figure

from ...section import Plot, Table
from ...style import GUIDE, WIDTH, legend_above, panels
from ...tables import tidy
from ...text import interval
from ..claims import at_equal_levels
from ..study import Study
from ..trial_figure import TALKER_COLOURS
from .common import Findings, above_zero


def draw_gains(gains: xr.DataArray) -> Figure:
    figure, axes = panels(1, 1, 2.3, 0.7 * WIDTH)
    panel = axes[0, 0]
    for (talker, colour), style in zip(TALKER_COLOURS.items(), ("-", "--"), strict=True):
        label = f"Attending to {talker.upper()}"
        panel.plot(gains["frequency"] / 1000, gains.sel(attended=talker), style, color=colour, label=label)
    panel.axhline(0, **GUIDE)
    panel.set(xlabel="Frequency (kHz)", ylabel="Gain (dB)")
    legend_above(figure, [panel])
    return figure


def findings(study: Study) -> Findings:
    focus, shared = study.focus, study.shared
    if "fixed_gain" not in shared or shared["fixed_gain"].isnull().all():
        return
    ami, r = study.baseline("fixed_gain_ami"), study.baseline("fixed_gain_correlation")
    claim = above_zero(
        focus,
        "Attention does more than a fixed gain for each frequency",
        f"The AMI that attention adds in {focus.name}, minus that of the best such gain",
        focus.effect() - ami,
        study.marks([focus], ("pair", "tmr_db")),
        f"The gain's AMI is {interval(focus.mean(ami), 3)}. In r with the target, the network minus the "
        f"gain is {interval(focus.mean(focus.r_target() - r), 3)}.",
    )
    yield at_equal_levels(claim, focus)
    yield Plot(
        "attention_fixed_gain",
        "The fixed gains",
        "The cut at each frequency that brings the training mixtures nearest to a talker. It is what an "
        "equaliser can do without any network.",
        partial(draw_gains, shared["fixed_gain"]),
        study.marks(fixed=["pair"]),
    )
    gains = tidy(study.whole[["fixed_gain"]])
    rows = gains.rename(columns={"frequency": "frequency_hz", "fixed_gain": "gain_db"})
    yield Table(
        "attention_fixed_gain", "The fixed gain for each talker and frequency.", rows, study.marks(fixed=())
    )
