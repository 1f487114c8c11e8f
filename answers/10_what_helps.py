"""Worked answers for notebook 10."""

import numpy as np


def landmark_error(found, true):
    distances = np.linalg.norm(found - true, axis=1)
    between_eyes = np.linalg.norm(true[1] - true[0])
    return 100 * distances.mean() / between_eyes


ANSWERS = {
    # A Gaussian's mean is its peak.
    "10.1": "c",
    "10.2": landmark_error,
    # The eyes must be under 2 px apart: 13 cos(yaw) < 2 from 81.2° on.
    "10.3": 82,
}
