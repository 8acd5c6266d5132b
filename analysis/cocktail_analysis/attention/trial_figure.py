"""Figure 2: the spectrograms of one trial."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy.ndimage import gaussian_filter

from ..style import BLUE, RED, panels, title_panels
from .variants import TALKERS, Variant

TALKER_COLOURS = {"sp1": RED, "sp2": BLUE}
#: A contour encloses this share of its spectrogram.
CONTOUR_SHARE = 0.15


def _draw_contours(panel: Axes, clean: xr.DataArray) -> None:
    for talker in TALKERS:
        smooth = gaussian_filter(clean.sel(source=talker).values, 1.5)
        level = np.quantile(smooth, 1 - CONTOUR_SHARE)
        x, y = clean["time"].values, clean["frequency"].values / 1000
        panel.contour(x, y, smooth, [level], colors=TALKER_COLOURS[talker], linewidths=0.5)


def draw_trial(variant: Variant, shared: xr.Dataset) -> Figure:
    clean, recovered = shared["example_clean"], variant.data["example_recovered"]
    images = {
        "SP1": clean.sel(source="sp1"),
        "SP2": clean.sel(source="sp2"),
        "Mixture": shared["example_mixture"],
        "Energy contours": None,
        "No attention": recovered.sel(attention="nobody"),
        "Attending to SP1": recovered.sel(attention="sp1"),
        "Attending to SP2": recovered.sel(attention="sp2"),
    }
    figure, axes = panels(2, 4, 3.7, sharex=True, sharey=True)
    time, frequency = shared["time"].values, shared["frequency"].values / 1000
    loudest_db = 10 * float(shared["example_mixture"].max())
    for panel, image in zip(axes.flat, images.values(), strict=False):
        if image is None:
            _draw_contours(panel, clean)
        else:
            drawn = panel.pcolormesh(
                time, frequency, 10 * image.values, vmin=0, vmax=loudest_db, rasterized=True
            )
    title_panels(axes.flat[:-1], images)
    for panel in axes[:, 0]:
        panel.set_ylabel("Frequency (kHz)")
    for panel in axes[1]:
        panel.set_xlabel("Time (s)")
    axes[0, 3].tick_params(labelbottom=True)

    key = axes[1, 3]
    key.set_axis_off()
    contours = [Patch(fill=False, color=TALKER_COLOURS[t], label=f"Contour of {t.upper()}") for t in TALKERS]
    key.legend(handles=contours, loc="upper center")
    bar = key.inset_axes((0.08, 0.3, 0.84, 0.07))
    figure.colorbar(drawn, cax=bar, orientation="horizontal", label="Level (dB above floor)")
    return figure
