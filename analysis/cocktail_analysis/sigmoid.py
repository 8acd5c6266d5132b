"""Fits c / (1 + exp(−(x − b) / a)) + d to a curve over stages."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import least_squares
from scipy.special import expit

from .estimates import Floats

PARAMETERS = 4
#: In stages. A narrower sigmoid differs from a step only between the points.
NARROWEST = 0.1
#: A sigmoid only rises or only falls. Points may go the other way by this share of their range.
LARGEST_REVERSAL = 0.05


@dataclass(frozen=True)
class Fit:
    degrees_of_freedom: int
    #: Why there is no curve; empty if there is one.
    failure: str = ""
    r_squared: float = math.nan
    a: float = math.nan
    b: float = math.nan
    c: float = math.nan
    d: float = math.nan
    #: Whether a or b ended at a limit. The curve then describes the points, but its parameters mean little.
    at_limit: bool = False

    def __call__(self, x: Floats) -> Floats:
        return np.asarray(self.c * expit((x - self.b) / self.a) + self.d)

    def __str__(self) -> str:
        quality = "> 0.999" if self.r_squared > 0.999 else f"= {self.r_squared:.3f}"
        return "fit failed" if self.failure else f"R² {quality}, {self.degrees_of_freedom} df"


def _line(rise: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The best c and d for each sigmoid along the last axis."""
    centre = rise.mean(axis=-1, keepdims=True)
    c = ((rise - centre) * y).sum(axis=-1, keepdims=True) / ((rise - centre) ** 2).sum(axis=-1, keepdims=True)
    return c, y.mean() - c * centre


def _reversal(y: Floats) -> float:
    """The smaller of the largest rise and the largest fall, from any point to any later one."""
    return float(min((y - np.minimum.accumulate(y)).max(), (np.maximum.accumulate(y) - y).max()))


def fit_sigmoid(stages: ArrayLike, values: ArrayLike) -> Fit:
    """Least squares over the finite values. A grid over a and b starts it, as there are local minima."""
    x, y = np.asarray(stages, dtype=np.float64), np.asarray(values, dtype=np.float64)
    x, y = x[np.isfinite(y)], y[np.isfinite(y)]
    freedom = x.size - PARAMETERS
    if freedom < 0:
        return Fit(0, "fewer than four points")
    if np.ptp(y) < 1e-9:
        return Fit(freedom, "the points are level")
    if _reversal(y[np.argsort(x)]) > LARGEST_REVERSAL * np.ptp(y):
        return Fit(freedom, "the points rise and fall")
    scaled = (y - y.mean()) / np.linalg.norm(y - y.mean())

    def residuals(shape: Floats) -> Floats:
        rise = expit((x - shape[..., 1:]) / shape[..., :1])
        c, d = _line(rise, scaled)
        return np.asarray(c * rise + d - scaled)

    lower, upper = np.array([NARROWEST, x.min() - 1]), np.array([np.ptp(x), x.max() + 1])
    axes = np.geomspace(lower[0], upper[0], 26)[1:-1], np.linspace(lower[1], upper[1], 101)[1:-1]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    start = grid[(residuals(grid) ** 2).sum(axis=1).argmin()]
    found = least_squares(residuals, start, bounds=(lower, upper), gtol=1e-12, max_nfev=1000)
    r_squared = 1 - 2 * float(found.cost)
    if not found.success:
        return Fit(freedom, "no convergence")
    a, b = found.x
    c, d = _line(expit((x - b) / a), y)
    at_limit = bool(np.isclose(found.x, [lower, upper], atol=0.01).any())
    return Fit(freedom, "", r_squared, float(a), float(b), c.item(), d.item(), at_limit)
