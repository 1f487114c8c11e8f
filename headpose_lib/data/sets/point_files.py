"""A user's landmarks, from the ``.pts`` files that a table names."""

import re
from pathlib import Path

import numpy as np

from headpose_lib.data.cropping import box_sizes, to_face_units
from headpose_lib.data.table import read_text
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import bounding_boxes
from headpose_lib.geometry.fitting import MIN_POINTS
from headpose_lib.geometry.schemes import SCHEME_BY_COUNT

# Where landmarks may lie, in face units from their box's centre. These leave room for a loose box
# around a profile with most of its points hidden.
_LEAST_SPAN = 0.15
_FARTHEST_MIDDLE = 0.6
_FARTHEST_POINT = 1.5


def read_points(path: Path) -> np.ndarray:
    """The (D, 2) points between a file's braces. "nan nan", "-1 -1" or "0 0" is a hidden one."""
    text = read_text(path)
    try:
        points = np.array(re.split("[{}]", text)[1].split(), float).reshape(-1, 2)
    except (IndexError, ValueError) as error:
        raise HeadposeError(f"{path} does not hold pairs of numbers between braces.") from error
    marked_hidden = (points == -1).all(axis=1) | (points == 0).all(axis=1)
    points[marked_hidden | ~np.isfinite(points).all(axis=1)] = np.nan
    if len(points) not in SCHEME_BY_COUNT:
        raise HeadposeError(f"{path} has {len(points)} points. We know {sorted(SCHEME_BY_COUNT)}.")
    if len(np.unique(points[np.isfinite(points[:, 0])], axis=0)) < MIN_POINTS:
        raise HeadposeError(f"{path} has fewer than {MIN_POINTS} distinct visible points.")
    return points


def check_points(points: np.ndarray, box: np.ndarray) -> None:
    """Raise an error if (D, 2) landmarks cannot belong to the face in a box."""
    visible = points[np.isfinite(points[:, 0])]
    extent = bounding_boxes(visible[None])[0]
    offsets = to_face_units(visible[None], box[None])[0]
    if (
        box_sizes(extent) < _LEAST_SPAN * box_sizes(box)
        or np.abs(offsets.mean(axis=0)).max() > _FARTHEST_MIDDLE
        or np.abs(offsets).max() > _FARTHEST_POINT
    ):
        raise HeadposeError(
            f"the landmarks do not fit their box. They span {_corners(extent)}, and the box is "
            f"{_corners(box)}. Give both in pixels of the whole image."
        )


def _corners(box: np.ndarray) -> str:
    return ", ".join(f"{value:.4g}" for value in box)
