"""Worked answers for notebook 04."""


def step_variance(p, w_x):
    # Unit k adds W_ik times a coin, and Eq. 10 adds a variance of 1.
    return 1 + (p * (1 - p)) @ w_x.T**2


ANSWERS = {
    # Eq. 9 depends on the samples only through their mean.
    "04.1": "c",
    "04.2": step_variance,
    # Two clusters, whose mean falls in the gap.
    "04.3": [-6, -5, -4, 4, 5, 6],
}
