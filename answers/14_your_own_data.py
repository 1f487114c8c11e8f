"""Worked answers for notebook 14."""

import numpy as np


def to_box(x, y, w, h, shape):
    height, width = shape
    corners = np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2])
    return corners * [width, height, width, height]


ANSWERS = {
    "14.1": to_box,
    # The sign is right, and the size is not far enough off to look like another unit.
    "14.2": 0.4,
    # Averaging removes only what differs from frame to frame.
    "14.3": "c",
}
