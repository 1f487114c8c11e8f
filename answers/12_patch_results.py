"""Worked answers for notebook 12."""

import numpy as np


def pcc(estimated, true):
    a, b = estimated - estimated.mean(), true - true.mean()
    return a @ b / np.sqrt((a @ a) * (b @ b))


ANSWERS = {
    # The same errors, against less spread.
    "12.1": "b",
    "12.2": pcc,
    # A tenth of the truth correlates perfectly with it.
    "12.3": [-8, -4, 0, 4, 8],
}
