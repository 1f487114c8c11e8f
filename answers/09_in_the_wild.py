"""Worked answers for notebook 09."""

import numpy as np


def best_constant(angles):
    # Moving away from the median takes the constant further from more faces than it nears.
    return np.median(angles, axis=0)


ANSWERS = {
    # Near gimbal lock, pitch and roll are barely told apart.
    "09.1": "b",
    "09.2": best_constant,
    # With yaws even over ±12°, answering 0° is off by 6° on average.
    "09.3": 12,
}
