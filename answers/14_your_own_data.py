"""Worked answers for notebook 14."""

import numpy as np


def to_box(x, y, w, h, shape):
    height, width = shape
    return np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * [width, height, width, height]


ANSWERS = {
    # Boxes refer to the picture as a viewer shows it.
    "14.1": "a",
    "14.2": to_box,
    # The wrong scale with the right sign still correlates perfectly.
    "14.3": 0.4,
}
