"""Worked answers for notebook 13."""

import numpy as np


def widening_factor(errors, expected):
    return np.quantile(errors / expected, 0.9)


def my_better_boxes(find, box, rounds):
    boxes = [np.array(box, float)]
    for _ in range(rounds):
        x0, y0, x1, y1 = boxes[-1]
        centre = np.array([x0 + x1, y0 + y1]) / 2
        long_side = max(x1 - x0, y1 - y0)
        in_pixels = centre + long_side * find(boxes[-1])
        top_left, bottom_right = in_pixels.min(axis=0), in_pixels.max(axis=0)
        boxes.append(np.concatenate([top_left, bottom_right]))
    return np.array(boxes)


ANSWERS = {
    "13.1": widening_factor,
    "13.2": my_better_boxes,
    # It never learned the pose of a face upside down, and reads this one as roughly upright.
    "13.3": 180,
}
