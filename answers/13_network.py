"""Worked answers for notebook 13."""

import numpy as np


def widening(errors, expected):
    return np.quantile(errors / expected, 0.9)


ANSWERS = {
    # One width over-covers the easy faces and under-covers the hard ones.
    "13.1": "a",
    "13.2": widening,
    # Training had almost no faces upside down.
    "13.3": 180,
}
