"""Estimates with 95% intervals. docs/report.md gives the formulas."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtr, stdtrit

Floats = NDArray[np.float64]

ALPHA = 0.05
Z = float(ndtri(1 - ALPHA / 2))


@dataclass(frozen=True)
class Estimate:
    """What the data do not determine is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    #: Two-sided, against zero.
    p: float = math.nan

    def columns(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def _finished(values: ArrayLike) -> Floats:
    """As (repeat, trial), without the repeats and trials that have no value."""
    table = np.atleast_2d(np.asarray(values, dtype=np.float64))
    known = np.isfinite(table)
    return table[np.ix_(known.any(axis=1), known.any(axis=0))]


def mean(values: ArrayLike) -> Estimate:
    """The mean of a sample, or of a (repeat, trial) table in which every repeat meets the same trials.

    Repeats and trials both count as sampled: the squared standard errors of the two margins add, with
    Welch-Satterthwaite degrees of freedom. For one repeat that is Student's interval over trials.
    """
    table = _finished(values)
    if table.size == 0:
        return Estimate()
    margins = [np.nanmean(table, axis=1), np.nanmean(table, axis=0)]
    value = float(margins[0].mean())
    if table.shape[1] < 2:
        return Estimate(value)
    parts = [(margin.var(ddof=1) / margin.size, margin.size - 1) for margin in margins if margin.size > 1]
    variance = float(sum(part for part, _ in parts))
    if variance == 0:
        return Estimate(value, value, value, float(value == 0))
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
    error = math.sqrt(variance)
    reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Estimate(value, value - reach, value + reach, 2 * float(stdtr(freedom, -abs(value) / error)))


def share_positive(values: ArrayLike) -> Estimate:
    """The share of a (repeat, trial) table that is above zero.

    The interval is Wilson's over trials, widened to that of `mean` where repeats disagree.
    """
    table = _finished(values)
    if table.size == 0:
        return Estimate()
    share = mean(np.heaviside(table, 0))
    repeats, trials = table.shape
    centre = share.value * trials + Z**2 / 2
    reach = Z * math.sqrt(share.value * (1 - share.value) * trials + Z**2 / 4)
    low, high = (centre - reach) / (trials + Z**2), (centre + reach) / (trials + Z**2)
    if repeats > 1:
        low, high = min(low, share.low), max(high, share.high)
    return replace(share, low=max(low, 0), high=min(high, 1), p=math.nan)


def correlation(r: float, pairs: int) -> Estimate:
    """Pearson's r with Fisher's interval."""
    if pairs < 4 or not abs(r) < 1:
        return Estimate(r)
    reach = Z / math.sqrt(pairs - 3)
    return Estimate(r, math.tanh(math.atanh(r) - reach), math.tanh(math.atanh(r) + reach))
