"""Worked answers for notebook 09."""

import numpy as np


def best_constant(angles):
    # A step to the right brings it closer to every face on the right, and takes it as much further
    # from every face on the left. So it should move until half of the faces lie on each side.
    return np.median(angles, axis=0)


ANSWERS = {
    # Near gimbal lock, a small turn changes pitch and roll by a lot.
    "09.1": "b",
    # The mean size of the yaw is limit / 2, which must be under 6.29.
    "09.2": 12,
    "09.3": best_constant,
}
