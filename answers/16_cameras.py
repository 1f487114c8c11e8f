"""Worked answers for notebook 16."""

import numpy as np


def tries_needed(good_share, sample_size, risk):
    return int(np.ceil(np.log(risk) / np.log(1 - good_share**sample_size)))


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


ANSWERS = {"16.1": "c", "16.2": tries_needed, "16.3": my_ransac}
