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


def repeat_means(values: ArrayLike) -> Floats:
    table = _finished(values)
    return np.nanmean(table, axis=1) if table.size else np.empty(0)


def _student(value: float, variance: float, freedom: float) -> Estimate:
    if variance == 0:
        return Estimate(value, value, value, float(value == 0))
    error = math.sqrt(variance)
    reach = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
    return Estimate(value, value - reach, value + reach, 2 * float(stdtr(freedom, -abs(value) / error)))


def mean(values: ArrayLike) -> Estimate:
    """The mean of a sample, or of a (repeat, trial) table in which every repeat meets the same trials.

    Repeats and trials both count as sampled: the squared standard errors of the two margins add, with
    Welch-Satterthwaite degrees of freedom. Those overstate what a few repeats tell, so the interval is never
    narrower than Student's over the repeats' means. For one repeat it is Student's over trials.
    """
    table = _finished(values)
    if table.size == 0:
        return Estimate()
    margins = [np.nanmean(table, axis=1), np.nanmean(table, axis=0)]
    value = float(margins[0].mean())
    if table.shape[1] < 2:
        return Estimate(value)
    parts = [(float(m.var(ddof=1)) / m.size, m.size - 1) for m in margins if m.size > 1]
    alone = _student(value, *parts[0])
    variance = sum(part for part, _ in parts)
    if len(parts) == 1 or variance == 0:
        return alone
    both = _student(value, variance, 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts))
    return Estimate(value, min(alone.low, both.low), max(alone.high, both.high), max(alone.p, both.p))


def proportion(share: float, trials: int) -> Estimate:
    """A share of independent trials, with Wilson's interval."""
    centre = share * trials + Z**2 / 2
    reach = Z * math.sqrt(share * (1 - share) * trials + Z**2 / 4)
    return Estimate(
        share, max((centre - reach) / (trials + Z**2), 0), min((centre + reach) / (trials + Z**2), 1)
    )


def share_positive(values: ArrayLike) -> Estimate:
    """The share of a (repeat, trial) table that is above zero.

    The interval is Wilson's over trials, widened to that of `mean` where repeats disagree.
    """
    table = _finished(values)
    if table.size == 0:
        return Estimate()
    share = mean(np.heaviside(table, 0))
    repeats, trials = table.shape
    wilson = proportion(share.value, trials)
    low, high = wilson.low, wilson.high
    if repeats > 1:
        low, high = min(low, share.low), max(high, share.high)
    return replace(share, low=max(low, 0), high=min(high, 1), p=math.nan)


def correlation(r: float, pairs: int, strata: int = 1) -> Estimate:
    """Pearson's r, or r within strata, with Fisher's interval."""
    freedom = pairs - strata - 2
    if freedom < 1 or not abs(r) < 1:
        return Estimate(r)
    reach = Z / math.sqrt(freedom)
    return Estimate(r, math.tanh(math.atanh(r) - reach), math.tanh(math.atanh(r) + reach))
