"""Worked answers for notebook 19."""

from functools import cache

import numpy as np


def my_opinions(estimator, image, box, shifts):
    width, rotations = image.shape[1], []
    for dx, dy in shifts:
        x0, y0, x1, y1 = box + np.array([dx, dy, dx, dy])
        plain = estimator(image, np.array([x0, y0, x1, y1]))
        rotations.append(rotation(plain))
        mirrored_box = np.array([width - x1, y0, width - x0, y1])
        pitch, yaw, roll = estimator(image[:, ::-1], mirrored_box)
        rotations.append(rotation([pitch, -yaw, -roll]))
    return angles_of(mean_rotation(rotations))


def edges_and_colours(images, boxes):
    images, framing = list(images), CropSettings(size=8, margin=1.3, grey=False)
    crops = np.array([crop(image, box, framing) for image, box in zip(images, boxes, strict=True)])
    colours = (crops - crops.mean(axis=(1, 2), keepdims=True)).reshape(len(crops), -1)
    colours /= np.sqrt(colours.var(axis=1, keepdims=True) + 9)
    return np.hstack([edges(images, boxes), colours.astype(np.float32)])


@cache  # so that it trains only once, when it is first asked
def trained():
    """Three changes: colour, three times the people, and more steps to learn them in."""
    faces = load("synthetic-wild", "train", 3000, seed=seed)
    return network_estimator(copies(faces, 8), edges_and_colours, steps=6000)


def my_estimator(image, box):
    return my_opinions(trained(), image, box, [(0, 0)])


ANSWERS = {"19.1": "b", "19.2": my_opinions, "19.3": my_estimator}
