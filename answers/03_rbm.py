"""Worked answers for notebook 03."""

import numpy as np


def my_fill_in(machine, v, known, rng):
    a, b, W = machine
    copies = np.zeros((50, len(v)))
    copies[:, known] = v[known]
    for _ in range(15):
        p = hidden_probability(machine, copies)  # Eq. 11
        h = rng.random((len(copies), len(b))) < p
        copies = a + h @ W.T + rng.normal(size=copies.shape)  # Eq. 10
        copies[:, known] = v[known]
    return copies.mean(axis=0)


ANSWERS = {
    # The exponent of p(h) is 0 for h = 0, and b + 0 + 4² / 2 for h = 1.
    "03.1": -8,
    # The image enters only as I times W, so flipping W is the same as flipping the pixel.
    "03.2": "b",
    "03.3": my_fill_in,
}
