"""A busy backdrop, with edges that compete with the head's."""

import cv2
import numpy as np
from numpy.random import Generator

from headpose_lib.data.synthetic.wild.strokes import fill, stroke

_PANELS, _BARS, _BLOBS = 5, 4, 5
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
# Plaster, wood, brick, leaves, sky, slate, night and lamplight
_COLOURS = np.array(
    [
        [225, 218, 205],
        [165, 120, 80],
        [160, 80, 62],
        [85, 125, 70],
        [140, 180, 220],
        [95, 105, 120],
        [35, 36, 45],
        [240, 205, 130],
    ]
)


def random_backdrop(side: int, rng: Generator) -> np.ndarray:
    """Panels, bars and blobs, as of a room or a street, a little out of focus. RGB bytes."""
    count = 1 + _PANELS + _BARS + _BLOBS
    colours = iter(rng.choice(_COLOURS, count) * rng.uniform(0.55, 1.05, (count, 1)))
    image = np.full((side, side, 3), next(colours), np.uint8)
    slant = np.eye(2) + rng.normal(0, 0.12, (2, 2))
    centres, halves = rng.random((_PANELS, 1, 2)), rng.uniform(0.08, 0.4, (_PANELS, 1, 2))
    for corners in side * (centres + (_SQUARE * halves) @ slant):
        fill(image, corners, next(colours))
    for index, centre in enumerate(rng.random((_BARS, 2))):
        along = slant[index % 2]
        bar = side * np.array([centre - along, centre + along])
        stroke(image, bar, side * rng.uniform(0.02, 0.06), next(colours))
    for centre in side * rng.random((_BLOBS, 2)):
        stroke(image, [centre, centre], side * rng.uniform(0.05, 0.22), next(colours))
    return cv2.GaussianBlur(image, (0, 0), side * rng.uniform(0.005, 0.02))
