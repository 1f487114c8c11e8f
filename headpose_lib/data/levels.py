"""From pixels of more than 8 bits to bytes, without losing a dim picture on the way."""

from pathlib import Path
from typing import IO

import cv2
import numpy as np

from headpose_lib.errors import HeadposeError

# A deep picture that uses less of its range than this is stretched. That covers the 10, 12 and
# 14 bits that cameras store in 16, of which the top byte keeps next to nothing.
_NARROW = 0.25


def as_bytes(pixels: np.ndarray) -> np.ndarray:
    """Floats from 0 to 1, 16-bit levels, or whole numbers from 0 to 255, as bytes."""
    white = 255
    if pixels.dtype.kind in "fb":
        white = 1
    elif pixels.dtype.type is np.uint16:
        white = 65535
    if not (pixels.min() >= -1e-3 and pixels.max() <= white + 1e-3):
        raise HeadposeError(
            f"An image of {pixels.dtype} must hold values from 0 to {white}, and this one runs "
            f"from {pixels.min():g} to {pixels.max():g}."
        )
    levels = pixels.astype(np.float32)
    levels *= 255 / white
    colours = levels[..., :3] if levels.ndim == 3 else levels  # a view, without any transparency
    if white != 255 and 0 < (span := np.ptp(colours)) < 255 * _NARROW:
        colours -= colours.min()
        colours *= 255 / span
    return np.rint(levels, out=levels).astype(np.uint8)


def with_low_bytes(top_bytes: np.ndarray, file: Path | IO[bytes]) -> np.ndarray:
    """A colour picture as Pillow read it or, if that left it dim, from all the bits of its file.

    Pillow keeps only the top byte of 16-bit colour. OpenCV keeps both, and must agree with it.
    """
    if np.ptp(top_bytes) >= 255 * _NARROW:
        return top_bytes
    if not isinstance(file, Path):
        file.seek(0)
    content = np.frombuffer(file.read_bytes() if isinstance(file, Path) else file.read(), np.uint8)
    deep = cv2.imdecode(content, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH)
    if deep is None or deep.dtype != np.uint16 or deep.shape != top_bytes.shape:
        return top_bytes
    deep = deep[..., ::-1]  # from blue, green, red
    agrees = cv2.absdiff(np.right_shift(deep, 8).astype(np.uint8), top_bytes).max() <= 1
    return as_bytes(deep) if agrees else top_bytes
