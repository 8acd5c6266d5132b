"""The attention study's tables."""

from dataclasses import asdict
from itertools import product

import pandas as pd
import xarray as xr

from ..results import labels
from ..section import Table, judge
from ..tables import tidy
from .points import AXES
from .study import Study
from .variants import TALKERS, Variant

PAIRS = list(product(TALKERS, TALKERS))


def _measures(data: xr.Dataset) -> xr.Dataset:
    """Each is (repeat, condition, trial), and then any further axes."""
    return xr.Dataset(
        {"ami": data["ami"]}
        | {
            f"r_attend_{a}_with_{s}": data["correlation"].sel(attended=a, source=s, drop=True)
            for a, s in PAIRS
        }
        | {f"squared_error_attend_{a}": data["squared_error"].sel(attended=a, drop=True) for a in TALKERS}
    )


def _overview(variant: Variant) -> dict[str, object]:
    return {
        "variant": variant.name,
        **{key: variant.data.attrs[key] for key in ("n", "k", "m", "parameters")},
        "seeds": variant.seeds,
        "trials": variant.trials,
        **variant.mean(variant.ami()).columns("ami"),
        **{f"r_{talker}": variant.mean(variant.r(talker, talker)).value for talker in TALKERS},
        "squared_error": float(variant.data["squared_error"].sel(condition="all").mean()),
        **variant.early_advantage.columns("early_advantage"),
        **variant.advantage("left_out").columns("left_out_advantage"),
        "early_stages_dominate": judge(variant.dominance()).value,
    }


def _conditions(variant: Variant) -> list[dict[str, object]]:
    measures = {str(name): values.values for name, values in _measures(variant.data).items()}
    rows: list[dict[str, object]] = []
    for index, condition in enumerate(labels(variant.data, "condition")):
        rows.append({"condition": condition})
        for name, values in measures.items():
            rows[-1].update(variant.mean(values[:, index]).columns(name))
    return rows


def _fits(variant: Variant, in_detail: bool) -> list[dict[str, object]]:
    curves = {(family, "ami"): curve for family, curve in variant.ami_curves.items()}
    if in_detail:
        for family, (attended, source) in product(variant.families, PAIRS):
            curves[family, f"r_attend_{attended}_with_{source}"] = variant.r_curve(family, attended, source)
    return [
        {"family": family, "measure": measure, **asdict(curve.fit)}
        for (family, measure), curve in curves.items()
    ]


def _trials(variants: list[Variant]) -> pd.DataFrame:
    each = {variant.name: tidy(_measures(variant.whole)) for variant in variants}
    return pd.concat(each, names=["variant"]).dropna(subset="ami").reset_index(level=0)


def _clips(whole: xr.Dataset) -> pd.DataFrame:
    names = [name for name in whole if "trial" in whole[name].dims and "attended" not in whole[name].dims]
    return tidy(whole[names]).dropna(subset="trial_offset")


def tables(study: Study) -> list[Table]:
    shown = ("variant", "parameters", "seeds", "trials", "ami", "r_sp1", "r_sp2", "squared_error")
    # Where the results lack an axis, no column says what its one value was.
    at_any_point = study.marks(study.tested, [axis for axis in AXES if axis not in study.whole.dims])
    found = [
        Table(
            "attention_variants",
            "Each variant with attention at all stages, and whether its early stages dominate.",
            pd.DataFrame(map(_overview, study.plain)),
            study.marks(study.plain),
            (*shown, "early_advantage", "left_out_advantage", "early_stages_dominate"),
        ),
        study.table(
            "attention_conditions", "Each condition's mean AMI, r and squared error.", _conditions, over=AXES
        ),
        study.table(
            "attention_fits",
            "The sigmoid fits, with the reason for any failure.",
            lambda variant: _fits(variant, variant is study.focus),
            fixed=AXES,
        ),
        Table("attention_trials", "Every trial under every condition.", _trials(study.trained), at_any_point),
        Table(
            "attention_clips",
            "Each trial's recordings, levels and baselines.",
            _clips(study.whole),
            at_any_point,
        ),
    ]
    return [table for table in found if not table.rows.empty]
