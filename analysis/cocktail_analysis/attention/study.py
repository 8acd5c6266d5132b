"""The study as the report shows it: one point of its axes, and one network in detail."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd
import xarray as xr

from ..estimates import Floats
from ..results import InputError, Results, require
from ..section import Marks, Table
from .points import AXES, at, describe, only, preferred_points
from .variants import PAPER_VARIANT, UNKNOWN, Variant, read_variants


def seed_marks(variants: Iterable[Variant]) -> Marks:
    return ("one training seed",) if any(variant.seeds == 1 for variant in variants) else ()


@dataclass(frozen=True)
class Study:
    #: The group /attention, with all its axes.
    whole: xr.Dataset
    trained: list[Variant]
    focus: Variant

    @property
    def on_corpus(self) -> bool:
        return self.focus.on_corpus

    @property
    def shared(self) -> xr.Dataset:
        return at(self.whole, self.focus.point)

    @property
    def tested(self) -> list[Variant]:
        return [variant for variant in self.trained if variant.trials]

    @property
    def plain(self) -> list[Variant]:
        """The paper's networks among those tested."""
        return [variant for variant in self.tested if not variant.is_control]

    def baseline(self, name: str, variant: Variant | None = None) -> Floats:
        """(trial): a dataset of /attention at a variant's point. Of correlations, that with the target."""
        if name not in self.whole:
            return UNKNOWN
        data = at(self.whole[[name]], (variant or self.focus).point)[name].astype(float)
        if "attended" in data.dims:
            data = data.sel(attended=data["source"])
        return (data.mean("source", skipna=False) if "source" in data.dims else data).values

    def marks(self, variants: Iterable[Variant] = (), fixed: Collection[str] = AXES) -> Marks:
        """The caveats of a result that rests on these variants, at the study's point on the fixed axes."""
        point, variants = only(self.focus.point, fixed), list(variants)
        synthetic = "voice" in self.whole and any(at(self.whole, point)["voice"].values.flat)
        unchecked = any(variant.overlap == "unchecked" for variant in variants or [self.focus])
        caveats = {"synthetic voices": synthetic, "test clips may have been trained on": unchecked}
        return (
            seed_marks(variants) + tuple(text for text, holds in caveats.items() if holds) + describe(point)
        )

    def table(
        self,
        name: str,
        caption: str,
        rows_of: Callable[[Variant], Iterable[Mapping[str, object]]],
        *,
        over: Collection[str] = (),
        fixed: Collection[str] = (),
        shown: tuple[str, ...] = (),
    ) -> Table:
        """Each variant's rows, at every point of the axes `over` and the study's own on the `fixed` ones."""
        found = {view: list(rows_of(view)) for v in self.trained for view in v.across(over) if view.trials}
        rows = pd.DataFrame(
            {"variant": view.name, **only(view.point, over), **row} for view in found for row in found[view]
        )
        columns = tuple(column for column in ("variant", *AXES, *shown) if column in rows and shown)
        return Table(name, caption, rows, self.marks((view for view in found if found[view]), fixed), columns)


def choose(variants: list[Variant], name: str | None = None) -> Variant | None:
    """The variant to show in detail, which is a control only if it is named or there is nothing else."""
    named = {variant.name: variant for variant in variants}
    if name and name not in named:
        raise InputError(
            f"--variant is '{name}'; the results hold trials of {', '.join(named) or 'no variant'}"
        )
    return named.get(name or PAPER_VARIANT) or min(variants, key=lambda v: v.is_control, default=None)


def read_study(results: Results, variant: str | None = None, pair: str | None = None) -> Study | None:
    """At the first of the preferred points that has a result; None if there is no such point."""
    whole = results["/attention"]
    require(whole, "/attention", "trial_offset")
    for point in preferred_points(whole, pair):
        trained = read_variants(results, point)
        tested = [found for found in trained if found.trials]
        if tested:
            break
    focus = choose(tested, variant)
    return Study(whole, trained, focus) if focus else None
