"""Worked answers for notebook 06."""

import numpy as np


def my_should_stop(losses, patience):
    epochs_since_lowest = len(losses) - 1 - np.argmin(losses)
    return epochs_since_lowest >= patience


ANSWERS = {
    # That is where the landmarks will be when the second stage runs.
    "06.1": "c",
    "06.2": my_should_stop,
    # Far beyond the few percent of jitter that it was trained with.
    "06.3": 0.4,
}
