"""Two ways to turn one array's noisy gradients into steps uphill."""

import numpy as np

_VELOCITY_KEPT = 0.9  # from one step to the next
_SQUARES_KEPT = 0.99
_TINY = 1e-12  # lets a gradient be zero


class Momentum:
    """Steps along a running sum of the gradients."""

    def __init__(self, parameter: np.ndarray) -> None:
        self.velocity = np.zeros_like(parameter)

    def step(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        """What to add to the parameter."""
        self.velocity *= _VELOCITY_KEPT
        self.velocity += gradient
        return rate * self.velocity


class Adam(Momentum):
    """Momentum, with each step divided by its gradients' recent size (Kingma and Ba 2015).

    They keep running means. Ours are sums, 10 and 100 times as large, and 10 / √100 cancels.
    """

    def __init__(self, parameter: np.ndarray) -> None:
        super().__init__(parameter)
        self.squares = np.zeros_like(parameter)
        self.count = 0

    def step(self, gradient: np.ndarray, rate: float) -> np.ndarray:
        self.count += 1
        self.squares *= _SQUARES_KEPT
        self.squares += gradient * gradient
        # Both sums start at zero, so early on they have reached only this share of their size.
        velocity_share = 1 - _VELOCITY_KEPT**self.count
        squares_share = 1 - _SQUARES_KEPT**self.count
        step = super().step(gradient, rate * squares_share**0.5 / velocity_share)
        step /= np.sqrt(self.squares + _TINY)
        return step


OPTIMISERS = {"momentum": Momentum, "adam": Adam}
