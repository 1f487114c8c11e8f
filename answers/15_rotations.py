"""Worked answers for notebook 15."""

import numpy as np


def my_turn_onto(a, b):
    axis = np.cross(a, b)
    sine, cosine = np.linalg.norm(axis), a @ b
    if sine < 1e-12:
        return np.eye(3)
    return exp(np.arctan2(sine, cosine) * axis / sine)


def my_median(rotations, rounds):
    centre = mean_rotation(rotations)
    for _ in range(rounds):
        pull, total_weight = np.zeros(3), 0
        for R in rotations:
            arrow = minus(R, centre)
            weight = 1 / max(np.linalg.norm(arrow), 1e-6)
            pull += weight * arrow
            total_weight += weight
        centre = plus(centre, pull / total_weight)
    return centre


ANSWERS = {"15.1": "b", "15.2": my_turn_onto, "15.3": my_median}
