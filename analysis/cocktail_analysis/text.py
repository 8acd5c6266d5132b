"""Numbers as they are printed on the page and in figures."""

import math

from .estimates import Estimate


def number(value: float, digits: int = 2) -> str:
    return f"{value:z.{digits}f}".replace("-", "−") if math.isfinite(value) else "undefined"


def setting(value: object) -> str:
    """A point on a sweep's axis, without needless digits."""
    return f"{value:g}".replace("-", "−") if isinstance(value, float) else str(value)


def cell(value: object) -> str:
    """A table's cell. Small values keep their digits, so that no p reads as 0."""
    if not isinstance(value, float) or math.isinf(value) or value.is_integer():
        return setting(value)
    return (
        setting(float(f"{value:.1g}")) if abs(value) < 0.001 else number(value, 3 if abs(value) < 10 else 1)
    )


def interval(estimate: Estimate, digits: int = 2, scale: float = 1, unit: str = "") -> str:
    value, low, high = (number(scale * x, digits) for x in (estimate.value, estimate.low, estimate.high))
    if math.isnan(estimate.value):
        return value
    return f"{value}{unit} (no interval)" if math.isnan(estimate.low) else f"{value}{unit} [{low}, {high}]"


def p_value(p: float) -> str:
    if math.isnan(p):
        return "p undefined"
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.{4 if p < 0.001 else 3}f}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"
