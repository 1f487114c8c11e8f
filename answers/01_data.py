"""Worked answers for notebook 01."""

import numpy as np


def in_face_units(points, box):
    centre = (box[:2] + box[2:]) / 2
    return (points - centre) / max(box[2:] - box[:2])


ANSWERS = {
    # Each new pixel averages 4 × 4 old ones, and 20 / √16 = 5.
    "01.1": "b",
    "01.2": in_face_units,
    # White only where the skipping looks.
    "01.3": np.tile([[255, 0], [0, 0]], (4, 4)),
}
