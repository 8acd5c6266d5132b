"""Estimates with 95% intervals. docs/report.md gives the formulas."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtr, stdtrit

Floats = NDArray[np.float64]
#: (trial, talker): who speaks in each trial. None if the talkers are given, as a pair is, and not a sample.
Talkers = NDArray[np.bool_] | None

ALPHA = 0.05
#: Fewer give no interval.
FEWEST_TALKERS = 3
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


def talkers_of(trials: Sequence[Collection[str]]) -> Talkers:
    """From the names in each trial."""
    names = sorted({name for trial in trials for name in trial} - {""})
    return np.array([[name in trial for name in names] for trial in trials], dtype=bool)


def _squared_error(sample: Floats, talkers: Talkers = None) -> tuple[float, int]:
    """The squared standard error of a sample's mean, and its degrees of freedom.

    Trials that share a talker are not independent, so a jackknife leaves out each talker's trials in turn.
    A talker who is in every trial cannot be left out, and is taken as given.

    The jackknife counts a trial's own noise at least once for each of its talkers. Half of that surplus is
    taken off: without all of it, the rest is so unsteady that the interval misses too often.
    """
    independent = float(sample.var(ddof=1)) / sample.size
    if talkers is None:
        return independent, sample.size - 1
    kept = ~talkers[:, talkers.any(axis=0) & ~talkers.all(axis=0)]
    people, sizes = kept.shape[1], kept.sum(axis=0)
    if people < FEWEST_TALKERS:
        return math.nan, 1
    shifts = (sample - sample.mean()) @ kept / sizes
    jackknife = (people - 1) * float(np.mean(shifts**2))
    surplus = ((people - 1) * float(np.mean(sample.size / sizes - 1)) - 1) * independent
    return max(jackknife - max(surplus, 0) / 2, independent), min(people, sample.size) - 1


def mean(values: ArrayLike, talkers: Talkers = None) -> Estimate:
    """The mean of a sample, or of a (repeat, trial) table in which every repeat meets the same trials.

    Repeats and trials both count as sampled: the squared standard errors of the two margins add, with
    Welch-Satterthwaite degrees of freedom. Those overstate what a few repeats tell, so the interval is never
    narrower than Student's over the repeats' means. For one repeat it is Student's over trials. With
    `talkers`, the trials' error allows for talkers who recur.
    """
    table = _finished(values)
    if table.size == 0:
        return Estimate()
    margins = [np.nanmean(table, axis=1), np.nanmean(table, axis=0)]
    value = float(margins[0].mean())
    if table.shape[1] < 2:
        return Estimate(value)
    if talkers is not None:
        talkers = talkers[np.isfinite(np.atleast_2d(values)).any(axis=0)]
    parts = [_squared_error(m, who) for m, who in zip(margins, (None, talkers), strict=True) if m.size > 1]
    if math.isnan(parts[-1][0]):
        return Estimate(value)
    alone = _student(value, *parts[0])
    variance = sum(part for part, _ in parts)
    if len(parts) == 1 or variance == 0:
        return alone
    both = _student(value, variance, 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts))
    return Estimate(value, min(alone.low, both.low), max(alone.high, both.high), max(alone.p, both.p))


def proportion(share: float, trials: float) -> Estimate:
    """A share of independent trials, with Wilson's interval."""
    centre = share * trials + Z**2 / 2
    reach = Z * math.sqrt(share * (1 - share) * trials + Z**2 / 4)
    return Estimate(
        share, max((centre - reach) / (trials + Z**2), 0), min((centre + reach) / (trials + Z**2), 1)
    )


def share(hits: ArrayLike, talkers: Talkers = None) -> Estimate:
    """The mean of a (repeat, trial) table of values from 0 to 1.

    The interval is Wilson's over trials, widened to that of `mean` where repeats disagree. With `talkers`, it
    counts only as many trials as would give the interval of `mean` if they were independent.
    """
    found = mean(hits, talkers)
    if math.isnan(found.low):
        return found
    repeats, trials = _finished(hits).shape
    effective = float(trials)
    if talkers is not None and found.high > found.value:
        effective = min(trials, found.value * (1 - found.value) * (Z / (found.high - found.value)) ** 2)
    wilson = proportion(found.value, effective)
    low, high = wilson.low, wilson.high
    if repeats > 1:
        low, high = min(low, found.low), max(high, found.high)
    return replace(found, low=max(low, 0), high=min(high, 1), p=math.nan)


def share_positive(values: ArrayLike) -> Estimate:
    """The share of a (repeat, trial) table that is above zero."""
    return share(np.heaviside(values, 0))


def correlation(r: float, pairs: int, strata: int = 1) -> Estimate:
    """Pearson's r, or r within strata, with Fisher's interval."""
    freedom = pairs - strata - 2
    if freedom < 1 or not abs(r) < 1:
        return Estimate(r)
    reach = Z / math.sqrt(freedom)
    return Estimate(r, math.tanh(math.atanh(r) - reach), math.tanh(math.atanh(r) + reach))
