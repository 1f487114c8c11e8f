"""Worked answers for notebook 05."""


def pull_on_q(pull, M, basis):
    moves = basis @ M.T  # (K, D, 2): how each coefficient moves each image point
    return (moves * pull).sum(axis=(1, 2))


ANSWERS = {
    # Each step multiplies x by 1 − 0.000025 × 100,000 = −1.5.
    "05.1": "c",
    "05.2": pull_on_q,
    # Eq. 16 is zero near x = −0.19, and any start left of that leads to −3.
    "05.3": -0.3,
}
