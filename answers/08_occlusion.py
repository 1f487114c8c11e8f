"""Worked answers for notebook 08."""

import numpy as np


def my_sensitivity(crop, predict, side, stride):
    starts = range(0, len(crop) - side + 1, stride)
    copies = []
    for top in starts:
        for left in starts:
            copy = crop.copy()
            copy[top : top + side, left : left + side] = 0
            copies.append(copy)
    clean = predict(crop[None])
    changes = np.abs(predict(np.array(copies)) - clean).mean(axis=1)
    return changes.reshape(len(starts), len(starts))


ANSWERS = {
    # It never looks at the image, so no patch can change its answer.
    "08.1": "a",
    "08.2": my_sensitivity,
    # A patch near the middle hides features, and adds strong false edges.
    "08.3": [16, 32, 255],
}
