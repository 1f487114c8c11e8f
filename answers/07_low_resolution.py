"""Worked answers for notebook 07."""

import numpy as np


def resampled_mean(errors, groups, drawn):
    return np.concatenate([errors[groups == group] for group in drawn]).mean()


ANSWERS = {
    # There are as many groups as before, each with the same mean.
    "07.1": "a",
    "07.2": resampled_mean,
    # The faces differ widely, yet A wins each by 1°.
    "07.3": [[1, 2, 5, 9, 14, 20], [2, 3, 6, 10, 15, 21]],
}
