"""Worked answers for notebook 00."""

import numpy as np


def my_mean_absolute_error(estimated, true):
    gaps = (estimated - true + 180) % 360 - 180  # between −180 and 180
    return np.abs(gaps).mean()


ANSWERS = {
    # Looking down is negative pitch, and a nose to the image's right is negative yaw.
    "00.1": "c",
    "00.2": my_mean_absolute_error,
    # With the box to one side, the nose is off centre in it, as it is on a turned face.
    "00.3": 30,
}
