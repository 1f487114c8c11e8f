"""Worked answers for notebook 11."""

import numpy as np


def my_prototypes(patches, count, rounds):
    centres = np.array(patches[:count], float)  # a copy
    for _ in range(rounds):
        owner = closest(patches, centres)
        for k in range(count):
            members = patches[owner == k]
            if len(members):
                centres[k] = members.mean(axis=0)
    return centres


ANSWERS = {
    # Four times the evidence divides the variance by 4, and the width by 2.
    "11.1": "b",
    "11.2": my_prototypes,
    # 2c² > (110 − c)² + (30 − c)² comes to 280c > 13,000, so c > 46.4.
    "11.3": 47,
}
