"""Worked answers for notebook 05."""

import numpy as np


def my_angle_slopes(on_M, pitch, yaw, roll, s):
    (sp, sy, sr), (cp, cy, cr) = np.sin([pitch, yaw, roll]), np.cos([pitch, yaw, roll])
    X = np.array([[1, 0, 0], [0, cp, sp], [0, -sp, cp]])  # R_x(−pitch)
    Y = np.array([[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]])
    Z = np.array([[cr, -sr, 0], [sr, cr, 0], [0, 0, 1]])
    # Entry by entry: sin becomes cos, cos becomes −sin, and a constant becomes 0.
    dX = np.array([[0, 0, 0], [0, -sp, cp], [0, -cp, -sp]])
    dY = np.array([[-sy, 0, cy], [0, 0, 0], [-cy, 0, -sy]])
    dZ = np.array([[-sr, -cr, 0], [cr, -sr, 0], [0, 0, 0]])
    changes = [s * dX @ Y @ Z, s * X @ dY @ Z, s * X @ Y @ dZ, X @ Y @ Z]
    return np.array([np.sum(on_M * change[:2]) for change in changes])


ANSWERS = {
    # The factor 1 − rate × k passes −1 at a rate of 2 / k.
    "05.1": 2 / 10_000,
    # The bottom of the valley, where a jump goes nowhere, is at about −0.3.
    "05.2": -0.35,
    "05.3": my_angle_slopes,
}
