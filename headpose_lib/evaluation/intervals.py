"""How sure a mean is, found by resampling whole people or photos."""

from typing import NamedTuple

import numpy as np

_RESAMPLES = 2000


class Mean(NamedTuple):
    """A mean and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.2f} ({self.low:.2f} to {self.high:.2f})"


def bootstrap_mean(values: np.ndarray, groups: np.ndarray, seed: int = 0) -> Mean:
    """The mean of one value per face. With a single group, the interval is unknown.

    Two pictures of one person err alike, so we redraw groups rather than faces.
    """
    group = np.unique(groups, return_inverse=True)[1]
    sums, sizes = np.bincount(group, values), np.bincount(group)
    if len(sizes) < 2:
        return Mean(float(values.mean()), np.nan, np.nan)
    rng = np.random.default_rng(seed)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    low, high = np.quantile([sums[d].sum() / sizes[d].sum() for d in draws], [0.025, 0.975])
    return Mean(float(values.mean()), float(low), float(high))


def verdict(advantage: Mean) -> str:
    """Whether a claim stands, from the mean of a paired difference that it says is positive."""
    return (
        "holds" if advantage.low > 0 else "does not hold" if advantage.high < 0 else "cannot tell"
    )
