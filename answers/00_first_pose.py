"""Worked answers for notebook 00."""

import numpy as np


def mean_absolute_error(estimated, true):
    gap = (estimated - true + 180) % 360 - 180  # now between −180° and 180°
    return np.abs(gap).mean()


ANSWERS = {
    # Down is negative pitch, and the image's right is negative yaw.
    "00.1": "c",
    "00.2": mean_absolute_error,
    # A third of the face: in its box, the nose now sits where a turned face has it.
    "00.3": 30,
}
