"""A diagram of one network, drawn from its stage table. One unit of x is one stage."""

from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Rectangle

from ..style import BLUE, GREEN, GREY, ORANGE, WIDTH, panels
from .variants import Variant

ATTENTION_Y, ENCODER_Y, DECODER_Y = 2.15, 1.2, 0.0
BOX_WIDTH, BOX_HEIGHT, BAR_HEIGHT = 0.64, 0.72, 0.34

Point = tuple[float, float]


def _box(panel: Axes, centre: Point, size: Point, colour: str, text: str, font_size: float) -> None:
    corner = (centre[0] - size[0] / 2, centre[1] - size[1] / 2)
    panel.add_patch(Rectangle(corner, *size, facecolor=to_rgba(colour, 0.15), edgecolor=colour))
    panel.text(*centre, text, ha="center", va="center", size=font_size, linespacing=1.35)


def _arrow(panel: Axes, start: Point, end: Point, colour: str = "black", gap: float = 0) -> None:
    arrow = FancyArrowPatch(
        start, end, arrowstyle="-|>", mutation_scale=5, shrinkA=0, shrinkB=gap, color=colour
    )
    panel.add_patch(arrow)


def _join(panel: Axes, at: Point, sign: str, colour: str) -> None:
    panel.plot(*at, "o", markersize=6, color=colour, markerfacecolor="white", zorder=3)
    panel.plot(*at, sign, markersize=3, color=colour, zorder=4)


def draw_model(variant: Variant) -> Figure:
    n, edge = variant.n, BOX_WIDTH / 2
    figure, axes = panels(1, 1, 2.3, min(WIDTH, n + 2.0))
    panel = axes[0, 0]
    font_size = min(6.5, 55 / (n + 1.5))
    sizes = variant.data["stage_size"].values
    for stage, (channels, frequency, time) in enumerate(sizes, start=1):
        text = f"\n{channels} ch.\n{frequency}×{time}"
        _box(panel, (stage, ENCODER_Y), (BOX_WIDTH, BOX_HEIGHT), BLUE, f"S{stage}{text}", font_size)
        _box(panel, (stage, DECODER_Y), (BOX_WIDTH, BOX_HEIGHT), GREEN, f"S{stage}′{text}", font_size)
        _arrow(panel, (stage - 1 + edge, ENCODER_Y), (stage - edge, ENCODER_Y))
        _arrow(panel, (stage - edge, DECODER_Y), (stage - 1 + edge, DECODER_Y))
        gate = stage + 0.47
        if stage in variant.gated_stages:
            _arrow(panel, (gate, ATTENTION_Y - BAR_HEIGHT / 2), (gate, ENCODER_Y), ORANGE, gap=3)
            _join(panel, (gate, ENCODER_Y), "x", ORANGE)
        if stage == n:
            panel.plot([n + edge, gate, gate], [ENCODER_Y, ENCODER_Y, DECODER_Y], "k", linewidth=0.6)
            _arrow(panel, (gate, DECODER_Y), (n + edge, DECODER_Y))
        elif variant.data.attrs.get("skips", True):
            _arrow(panel, (gate, ENCODER_Y), (gate, DECODER_Y), GREY, gap=1)

    unit = "channel" if variant.data.attrs.get("gates") == "channels" else "channel and frequency"
    encoder, gains = "FeatureNet", "AttentionNet"
    if variant.data.attrs.get("cue") == "activity":
        encoder, gains = "Encoder", "Mean activity"
    elif variant.on_corpus or variant.overlap:
        encoder = "Cue encoder"
    bar = f"{gains}: a gain for each {unit}" if n > 3 else gains
    _box(panel, (n / 2 + 1, ATTENTION_Y), (n - 0.7, BAR_HEIGHT), ORANGE, bar, font_size)
    _box(panel, (0.84, ATTENTION_Y), (0.74, BAR_HEIGHT), ORANGE, encoder, font_size)
    _arrow(panel, (1.21, ATTENTION_Y), (1.35, ATTENTION_Y))
    _arrow(panel, (edge, ATTENTION_Y), (0.47, ATTENTION_Y))
    ends = {
        ATTENTION_Y: "Cue" if variant.on_corpus else "Enrolment\nclip",
        ENCODER_Y: "Mixture",
        DECODER_Y: "Recovered\ntalker",
    }
    for y, label in ends.items():
        panel.text(edge - 0.04, y, label, ha="right", va="center", size=font_size)
    panel.set(xlim=(-0.5, n + 0.7), ylim=(-0.42, 2.38))
    panel.set_axis_off()
    return figure
