"""What makes a user's box usable."""

import math

import numpy as np

from headpose_lib.errors import HeadposeError

_SMALLEST = 2  # pixels
_FARTHEST = 1e6


def check_box(box: np.ndarray, image_shape: tuple[int, ...]) -> None:
    """Raise an error that names what is wrong with a box, if anything is."""
    x0, y0, x1, y1 = box.tolist()
    height, width = image_shape[:2]
    if not math.isfinite(x0 + y0 + x1 + y1):
        fault = "has a corner that is missing or not a number"
    elif x1 < x0 or y1 < y0:
        fault = "is reversed: it must be left, top, right, bottom, not x, y, width, height"
    elif x1 == x0 or y1 == y0:
        fault = "is empty"
    elif max(x1 - x0, y1 - y0) < _SMALLEST:
        fault = f"is under {_SMALLEST} px: boxes are in pixels, not shares of the image"
    elif x1 <= 0 or y1 <= 0 or x0 >= width or y0 >= height:
        fault = f"is wholly outside the {width} × {height} image"
    elif max(-x0, -y0, x1, y1) > _FARTHEST:
        fault = "reaches over a million pixels from the image"
    else:
        return
    raise HeadposeError(f"The box {x0:g}, {y0:g}, {x1:g}, {y1:g} {fault}.")
