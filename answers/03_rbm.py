"""Worked answers for notebook 03."""

import numpy as np


def my_hidden_probability(x, image, w_x, w_image, b):
    z = x @ w_x + image @ w_image + b
    return 1 / (1 + np.exp(-z))


ANSWERS = {
    # The pixel enters p(x | I) only as I times W, and (−I)(−W) is the same.
    "03.1": "b",
    "03.2": my_hidden_probability,
    # Two unit Gaussians less than 2 apart add up to a single hump.
    "03.3": 0.25,
}
