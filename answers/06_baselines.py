"""Worked answers for notebook 06."""

import numpy as np


def my_layer(maps, filters, biases, stride):
    padded = np.pad(maps, [(0, 0), (1, 1), (1, 1)])
    side = filters.shape[-1]
    tops = range(0, padded.shape[1] - side + 1, stride)
    lefts = range(0, padded.shape[2] - side + 1, stride)
    result = np.zeros((len(filters), len(tops), len(lefts)))
    for row, top in enumerate(tops):
        for column, left in enumerate(lefts):
            window = padded[:, top : top + side, left : left + side]
            result[:, row, column] = np.sum(filters * window, axis=(1, 2, 3)) + biases
    return np.maximum(result, 0)


ANSWERS = {
    # At the true landmarks the way still to go is zero, on every face.
    "06.1": "b",
    "06.2": 0.4,
    "06.3": my_layer,
}
