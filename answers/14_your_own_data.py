"""Worked answers for notebook 14."""

import numpy as np


def to_box(x, y, w, h, shape):
    height, width = shape
    corners = np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2])
    return corners * [width, height, width, height]


def to_our_angles(theirs):
    yaw, pitch, roll = np.degrees(theirs).T
    return np.column_stack([pitch, -yaw, roll])


ANSWERS = {
    "14.1": to_box,
    # Adding a constant changes neither a correlation nor a spread.
    "14.2": "c",
    "14.3": to_our_angles,
}
