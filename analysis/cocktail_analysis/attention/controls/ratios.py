"""The AMI against the target-to-masker ratio."""

from functools import partial

from ...estimates import Floats
from ...section import Plot
from ...text import setting
from ..claims import everywhere
from ..points import AXES
from ..study import Study
from ..variants import Variant
from .common import Findings, Row, advantages, means
from .panels import FIXED, PERFECT, R_TARGET, REFERENCE, Panel, draw_curves

ALL, NONE = "Attention at all stages", "No attention"


def _measures(study: Study, view: Variant) -> dict[str, Floats]:
    measures = {
        "ami": view.ami(),
        "ami_without_attention": view.ami("none"),
        "ami_added": view.effect(),
        "fixed_gain_ami": study.baseline("fixed_gain_ami", view),
        "r": view.r_target(),
        "r_without_attention": view.r_target("none"),
        "fixed_gain_r": study.baseline("fixed_gain_correlation", view),
    }
    return {
        name: x for name, x in measures.items() if "fixed_gain" in study.whole or "fixed_gain" not in name
    }


def _rows(study: Study, view: Variant) -> list[Row]:
    return [means(view, **_measures(study, view)) | advantages(view)]


def findings(study: Study) -> Findings:
    if "tmr_db" not in study.whole.dims:
        return
    focus = study.focus
    views = focus.across(["tmr_db"])
    found = {view.point["tmr_db"]: _measures(study, view) for view in views}
    marks = study.marks(views, ("pair", "unattended"))
    added = {f"{setting(ratio)} dB": focus.mean(measures["ami_added"]) for ratio, measures in found.items()}
    measure = f"The AMI of {focus.name} with attention less without"
    yield everywhere("Attention helps at every target-to-masker ratio", measure, "ratio", added, marks)

    def series(name: str) -> dict[str, dict[object, Floats]]:
        columns = {ALL: name, NONE: f"{name}_without_attention", FIXED: f"fixed_gain_{name}"}
        known = found[focus.point["tmr_db"]]
        return {label: {x: found[x][key] for x in found} for label, key in columns.items() if key in known}

    contents = [
        Panel(
            "Selection", "Mean AMI", series("ami"), {PERFECT: focus.mean(study.baseline("perfect_ami")).value}
        ),
        Panel("Recovery of the target", R_TARGET, series("r"), {PERFECT: 1}),
    ]
    trained = (
        "" if study.on_corpus or focus.overlap else ", which was trained with both talkers at the same peak"
    )
    yield Plot(
        "attention_ratios",
        "The target-to-masker ratio",
        f"{focus.name}{trained}. Above 0 dB the target is the "
        "louder voice, so the AMI is positive even without attention.",
        partial(draw_curves, contents, focus.talkers, "Target-to-masker ratio (dB)", {NONE: REFERENCE}),
        marks,
    )
    caption = "AMI and r at each target-to-masker ratio: with attention, without, and with any fixed gain."
    yield study.table("attention_ratios", caption, partial(_rows, study), over=AXES)
