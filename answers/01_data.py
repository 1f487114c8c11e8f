"""Worked answers for notebook 01."""

import numpy as np


def my_face_units(points, box):
    centre = (box[:2] + box[2:]) / 2
    long_side = max(box[2] - box[0], box[3] - box[1])
    return (points - centre) / long_side


pattern = np.zeros((8, 8))
pattern[::2, ::2] = 255

ANSWERS = {
    "01.1": my_face_units,
    # Only the pixels that skipping keeps are white: a quarter of them, for a mean of 64.
    "01.2": pattern,
    # Each new pixel is a mean of 4 × 4 = 16, and 20 / √16 = 5.
    "01.3": "b",
}
