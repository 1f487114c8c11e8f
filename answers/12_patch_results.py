"""Worked answers for notebook 12."""

import numpy as np


def my_balanced_error(estimated, true, edges):
    errors = np.abs(estimated - true)
    band = np.digitize(true, edges[1:-1])  # with only the inner borders, both ends are included
    means = []
    for number in range(len(edges) - 1):
        inside = band == number
        if inside.any():
            means.append(errors[inside].mean())
    return np.mean(means)


ANSWERS = {
    # A tenth of the truth lies on a perfect line, and is wrong by 43° on average.
    "12.1": [-8, -4, 0, 4, 8],
    # The errors are as before, and the truth varies far less.
    "12.2": "b",
    "12.3": my_balanced_error,
}
