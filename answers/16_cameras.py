"""Worked answers for notebook 16."""

import numpy as np


def least_good_share(tries, sample_size, risk):
    one_try_fails = risk ** (1 / tries)
    return (1 - one_try_fails) ** (1 / sample_size)


def my_ransac(fit, points, tolerance, tries, rng):
    def inliers_of(rows):
        return np.linalg.norm(fit(rows) - points, axis=1) < tolerance

    best = np.zeros(len(points), bool)
    for _ in range(tries):
        sample = rng.choice(len(points), 6, replace=False)
        inliers = inliers_of(sample)
        if inliers.sum() > best.sum():
            best = inliers
    return inliers_of(np.flatnonzero(best))


ANSWERS = {"16.1": "c", "16.2": least_good_share, "16.3": my_ransac}
