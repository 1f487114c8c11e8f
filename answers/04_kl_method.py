"""Worked answers for notebook 04."""

import numpy as np


def my_quiet_mean(a, W, bias, count, rng):
    x = np.zeros((count, len(a)))
    for _ in range(9):
        u = rng.random((count // 2, len(bias)))
        n = rng.normal(size=(count // 2, len(a)))
        u, n = np.vstack([u, 1 - u]), np.vstack([n, -n])
        h = u < sigmoid(x @ W + bias)  # Eq. 11
        x = a + h @ W.T + n  # Eq. 10
    p = sigmoid(x @ W + bias)
    return (a + p @ W.T).mean(axis=0)


ANSWERS = {
    # About 43% get across at a gap of 5, and 17% at 6.
    "04.1": 6,
    # Only the samples' mean enters the part of the cost that holds the pose.
    "04.2": "c",
    "04.3": my_quiet_mean,
}
