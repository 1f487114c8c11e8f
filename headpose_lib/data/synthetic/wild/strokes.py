"""Smooth shapes drawn on an image of bytes, at coordinates that need not be whole pixels."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

_FRACTION_BITS = 4


def stroke(image: np.ndarray, path: ArrayLike, width: float, colour: ArrayLike) -> None:
    """Draw a line with round ends through (P, 2) points."""
    thickness = max(1, round(width) - 1)  # OpenCV's soft edge adds about a pixel
    shade = np.ravel(colour).tolist()
    cv2.polylines(image, [_fixed(path)], False, shade, thickness, cv2.LINE_AA, _FRACTION_BITS)


def fill(image: np.ndarray, corners: ArrayLike, colour: ArrayLike) -> None:
    """Fill the polygon with (P, 2) corners."""
    cv2.fillPoly(image, [_fixed(corners)], np.ravel(colour).tolist(), cv2.LINE_AA, _FRACTION_BITS)


def blend(image: np.ndarray, colour: np.ndarray, opacity: np.ndarray) -> np.ndarray:
    """The image under a colour or another image, with an opacity from 0 to 1 for each pixel."""
    return image + opacity[..., None] * (colour - image)


def _fixed(points: ArrayLike) -> np.ndarray:
    """OpenCV's fixed-point coordinates, which have whole numbers at the pixels' centres."""
    return (np.subtract(points, 0.5) * 2**_FRACTION_BITS).round().astype(np.int32)
