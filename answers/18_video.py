"""Worked answers for notebook 18."""

import numpy as np


def my_smoother(states, covariances, A, C):
    smooth = np.zeros_like(states)
    smooth[-1] = states[-1]
    for frame in reversed(range(len(states) - 1)):
        s, P = states[frame], covariances[frame]
        with_surprise = P @ A.T
        of_surprise = A @ P @ A.T + C
        G = with_surprise @ np.linalg.inv(of_surprise)
        surprise = smooth[frame + 1] - A @ s
        smooth[frame] = s + G @ surprise
    return smooth


def frames_needed(same, new, share):
    allowed_variance = ((1 + share) * same) ** 2
    return int(np.ceil(new**2 / (allowed_variance - same**2)))


ANSWERS = {"18.1": "c", "18.2": my_smoother, "18.3": frames_needed}
