"""Worked answers for notebook 07."""

import numpy as np


def my_p_value(differences, groups, rng):
    person = np.unique(groups, return_inverse=True)[1]
    real, as_large = abs(differences.mean()), 0
    for _ in range(2000):
        signs = rng.choice([-1, 1], size=person.max() + 1)
        flipped = signs[person] * differences
        as_large += abs(flipped.mean()) >= real
    return as_large / 2000


ANSWERS = {
    # Each person's total and count both grow 100 times, so every resampled mean is as it was.
    "07.1": "a",
    # The faces differ by a lot, and B is a little worse on every one.
    "07.2": [[1, 3, 5, 8, 12, 20], [2, 4, 6, 9, 13, 21]],
    "07.3": my_p_value,
}
