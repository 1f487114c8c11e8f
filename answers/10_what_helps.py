"""Worked answers for notebook 10."""

import numpy as np


def landmark_error(found, true):
    misses = np.linalg.norm(found - true, axis=1)
    return 100 * misses.mean() / np.linalg.norm(true[1] - true[0])


ANSWERS = {
    # For a Gaussian, the mean and the mode are one point.
    "10.1": "c",
    "10.2": landmark_error,
    # 13 px times the cosine of the yaw falls below 2 px at about 81°.
    "10.3": 83,
}
