"""One box for each face, out of several that overlap."""

import numpy as np

from headpose_lib.data.cropping import box_centres, box_sizes

_APART = 0.35  # two faces' centres are at least this share of the larger one's size apart


def distinct(boxes: np.ndarray) -> np.ndarray:
    """The boxes that are not mostly inside an earlier one, or around it."""
    kept: list[int] = []
    centres, sizes = box_centres(boxes), box_sizes(boxes)
    for index in range(len(boxes)):
        apart = np.abs(centres[kept] - centres[index]).max(axis=1)
        if (apart > _APART * np.maximum(sizes[kept], sizes[index])).all():
            kept.append(index)
    return boxes[kept]
