"""What the topics share."""

import math
from collections.abc import Iterator

from ...estimates import Floats
from ...section import Claim, Marks, Player, Plot, Table, judge
from ...text import interval
from ..variants import ByStage, Variant

Findings = Iterator[Claim | Plot | Table | Player]
Row = dict[str, object]
MEASURES = {"single": "Single-stage AMI", "cumulative": "Cumulative AMI", "shapley": "Shapley share"}


def best_measure(variant: Variant) -> str:
    """Of what each stage does."""
    return "shapley" if "shapley" in variant.data else "single"


def above_zero(
    variant: Variant, statement: str, measure: str, values: Floats, marks: Marks, context: str = ""
) -> Claim:
    estimate = variant.mean(values)
    measure = f"{measure}; the claim needs it above 0"
    return Claim(statement, measure, "", interval(estimate, 3), judge(estimate), context, marks)


def means(variant: Variant, **measures: Floats) -> Row:
    """Columns with each one's mean and interval."""
    return {
        key: x for name, values in measures.items() for key, x in variant.mean(values).columns(name).items()
    }


def with_interval(name: str) -> tuple[str, ...]:
    return name, f"{name}_low", f"{name}_high"


def advantages(variant: Variant) -> Row:
    """Columns with early less late and its verdict, by stages alone and left out, and by any shares."""
    row: Row = {**variant.advantage("left_out").columns("left_out_advantage")}
    for measure in dict.fromkeys(["single", best_measure(variant)]):
        row |= variant.advantage(measure).columns(f"{measure}_advantage")
        row[f"{measure}_verdict"] = judge(variant.dominance(measure)).value
    return row


def shown_advantage(variant: Variant) -> tuple[str, ...]:
    """The columns of `advantages` that the page shows."""
    measure = best_measure(variant)
    return *with_interval(f"{measure}_advantage"), f"{measure}_verdict"


def advantage_note(variant: Variant, by_stage: ByStage) -> str:
    estimate = variant.mean(variant.early_less_late(by_stage))
    return f"Early less late\n{interval(estimate, 3)}" if math.isfinite(estimate.value) else ""
