"""Worked answers for notebook 02."""

import numpy as np


def my_robust_pose(points, shape, tolerance):
    weights = np.ones(len(points))
    for _ in range(20):
        P = points - np.average(points, axis=0, weights=weights)
        S = shape - np.average(shape, axis=0, weights=weights)
        WS = weights[:, None] * S
        free = np.linalg.solve(WS.T @ S, WS.T @ P).T
        R, s = nearest_scaled_rotation(free)
        projected = S @ (s * R[:2]).T
        squared_misses = np.sum((P - projected) ** 2, axis=1)
        weights = 1 / (1 + squared_misses / tolerance**2) ** 2
    return angles_of(R)


ANSWERS = {
    # At −90° the pose depends on roll + pitch, where at +90° it depends on roll − pitch.
    "02.1": "b",
    "02.2": my_robust_pose,
    # One eye: its points are bunched, and have hardly any depth.
    "02.3": [36, 37, 38, 40, 41],
}
