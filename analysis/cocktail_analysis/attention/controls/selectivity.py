"""How much each stage's activity follows the target, and how much the masker."""

from functools import partial

from ...estimates import Floats
from ...section import Plot
from ...style import ORANGE
from ...text import interval
from ..study import Study
from ..variants import RIVAL, TALKERS, Variant
from .common import Findings, Row, above_zero, means
from .panels import REFERENCE, Looks, Panel, draw_curves

AXES = ("pair",)
TRAINED, UNTRAINED = "selectivity", "untrained_selectivity"
#: Each series by its label: whether it is r with the masker, and its dataset.
SERIES = {
    "Target": (False, TRAINED),
    "Masker": (True, TRAINED),
    "Target, untrained": (False, UNTRAINED),
    "Masker, untrained": (True, UNTRAINED),
}
LOOKS: Looks = {
    "Masker": REFERENCE,
    "Target, untrained": {"color": ORANGE, "marker": "s", "linestyle": ":"},
    "Masker, untrained": {"color": ORANGE, "marker": "s", "linestyle": ":", "markerfacecolor": "white"},
}


def _r(variant: Variant, stage: int, masker: bool = False, dataset: str = TRAINED) -> Floats:
    """Averaged over the two talkers as the target."""
    first, second = (
        variant.values(dataset, stage=stage, attended=talker, source=RIVAL[talker] if masker else talker)
        for talker in TALKERS
    )
    return (first + second) / 2


def _difference(variant: Variant, stage: int, dataset: str = TRAINED) -> Floats:
    return _r(variant, stage, False, dataset) - _r(variant, stage, True, dataset)


def _panel(variant: Variant) -> Panel:
    series = {
        label: {stage: _r(variant, stage, masker, dataset) for stage in range(1, variant.n + 1)}
        for label, (masker, dataset) in SERIES.items()
        if variant.has(dataset)
    }
    return Panel(variant.name, "r with one talker's activity", series)


def _rows(variant: Variant) -> list[Row]:
    rows: list[Row] = [{"stage": f"S{stage}"} for stage in range(1, variant.n + 1)]
    for dataset in (name for name in (TRAINED, UNTRAINED) if name in variant.data):
        prefix = dataset.removesuffix(TRAINED)
        for stage, row in enumerate(rows, start=1):
            target, masker = (_r(variant, stage, masker, dataset) for masker in (False, True))
            columns = means(variant, r_target=target, r_masker=masker, difference=target - masker)
            row |= {prefix + name: value for name, value in columns.items()}
    return rows


def findings(study: Study) -> Findings:
    focus = study.focus
    drawn = [variant for variant in study.tested if variant.has("selectivity")]
    if not drawn:
        return
    top, marks = _difference(focus, focus.n), study.marks([focus], AXES)
    yield above_zero(
        focus,
        "The top of the encoder follows the target more than the masker",
        f"r with the target's activity less r with the masker's, at S{focus.n} of {focus.name}",
        top,
        marks,
    )
    yield above_zero(
        focus,
        "The top of the encoder is more selective than its first stage",
        f"That difference at S{focus.n}, less the same at S1",
        top - _difference(focus, 1),
        marks,
    )
    if untrained := focus.has(UNTRAINED):
        control = _difference(focus, focus.n, UNTRAINED)
        yield above_zero(
            focus,
            "The top of the encoder is more selective than with random weights",
            f"That difference at S{focus.n}, minus the same in an untrained network",
            top - control,
            marks,
            f"The untrained network has {interval(focus.mean(control), 3)}.",
        )
    yield Plot(
        "attention_selectivity",
        "Selectivity inside the encoder",
        "With attention at every gate, the correlation of a stage's activity for the mixture with its "
        "activity for the target or the masker alone, averaged over the two talkers as the target."
        + (" The untrained network has the same architecture and random weights." if untrained else ""),
        partial(draw_curves, [_panel(variant) for variant in drawn], focus.talkers, looks=LOOKS),
        study.marks(drawn, AXES),
    )
    caption = "Each stage's r with the target's activity and the masker's, and their difference."
    yield study.table("attention_selectivity", caption, _rows, over=AXES)
