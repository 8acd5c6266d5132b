"""The attention study's tables."""

from dataclasses import asdict
from itertools import product

import pandas as pd
import xarray as xr

from ..estimates import mean
from ..results import labels
from ..section import Marks, Table, judge
from ..tables import tidy
from .variants import TALKERS, Variant

PAIRS = list(product(TALKERS, TALKERS))


def _measures(variant: Variant) -> xr.Dataset:
    """Each is (repeat, condition, trial)."""
    data = variant.data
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
        **mean(variant.ami()).columns("ami"),
        **{f"r_{talker}": mean(variant.r(talker, talker)).value for talker in TALKERS},
        "squared_error": float(variant.data["squared_error"].sel(condition="all").mean()),
        **variant.early_advantage.columns("early_advantage"),
        "early_stages_dominate": judge(variant.early_advantage).value,
    }


def _conditions(variant: Variant) -> list[dict[str, object]]:
    measures = {str(name): values.values for name, values in _measures(variant).items()}
    rows: list[dict[str, object]] = []
    for index, condition in enumerate(labels(variant.data, "condition")):
        rows.append({"variant": variant.name, "condition": condition})
        for name, values in measures.items():
            rows[-1].update(mean(values[:, index]).columns(name))
    return rows


def _fits(variant: Variant, in_detail: bool) -> list[dict[str, object]]:
    curves = {(family, "ami"): curve for family, curve in variant.ami_curves.items()}
    if in_detail:
        for family, (attended, source) in product(variant.families, PAIRS):
            curves[family, f"r_attend_{attended}_with_{source}"] = variant.r_curve(family, attended, source)
    return [
        {"variant": variant.name, "family": family, "measure": measure, **asdict(curve.fit)}
        for (family, measure), curve in curves.items()
    ]


def tables(focus: Variant, variants: list[Variant], shared: xr.Dataset, marks: Marks) -> list[Table]:
    overview = pd.DataFrame(map(_overview, variants))
    conditions = pd.DataFrame(row for variant in variants for row in _conditions(variant))
    fits = pd.DataFrame(row for variant in variants for row in _fits(variant, variant is focus))
    trials = pd.concat({v.name: tidy(_measures(v)) for v in variants}, names=["variant"]).reset_index(level=0)
    clips = tidy(shared[[name for name in shared if "trial" in shared[name].dims]])
    shown = ("variant", "parameters", "seeds", "trials", "ami", "r_sp1", "r_sp2", "squared_error")
    found = [
        Table(
            "attention_variants",
            "Each variant with attention at all stages, and whether its early stages dominate.",
            overview,
            marks,
            (*shown, "early_advantage", "early_stages_dominate"),
        ),
        Table("attention_conditions", "Each condition's mean AMI, r and squared error.", conditions, marks),
        Table("attention_fits", "The sigmoid fits, with the reason for any failure.", fits, marks),
        Table("attention_trials", "Every trial under every condition.", trials, marks),
        Table("attention_clips", "Each trial's recordings, levels and baselines.", clips, marks),
    ]
    return [table for table in found if not table.rows.empty]
