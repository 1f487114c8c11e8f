"""Turn the head in a photo a little, in 3D, by draping the photo over an average head.

A label from clicked landmarks is some degrees off, but the *change* made here is exact. It also
gives more of the steep nods that photographers avoid.
"""

import cv2
import numpy as np

from headpose_lib.data.synthetic import raster
from headpose_lib.data.synthetic.head_surface import CENTRE, NECK, head_surface
from headpose_lib.geometry import face_model

_CELLS = 48  # along each side of the map of depths
_SURFACE_ROWS = 56
# Depth falls off from the head no faster than this, so the picture stretches and never folds.
_STEEPEST_SLOPE, _SLOPE_CELLS = 2.5, 5


def reposed(
    image: np.ndarray, points: np.ndarray, rotation: np.ndarray, change: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The image and its (68, 2) points after the head turns by ``change``, in the camera's frame.

    ``rotation`` is the head's present one. Both are matrices.
    """
    average = (face_model().mean - CENTRE) @ rotation.T  # measured from the head's centre
    scale = np.sqrt(points.var(axis=0).sum() / average[:, :2].var(axis=0).sum())
    centre = points.mean(axis=0) - scale * average[:, :2].mean(axis=0)
    in_3d = np.c_[points - centre, scale * average[:, 2]]

    # Each new pixel, at the turned head's depth, is turned back to find where it came from.
    height, width = image.shape[:2]
    side = max(height, width)
    depths = _depths(change @ rotation, scale * _CELLS / side, centre * _CELLS / side)
    z = cv2.resize(depths * (side / _CELLS), (side, side))[:height, :width]
    x, y = np.arange(width) + 0.5 - centre[0], np.arange(height)[:, None] + 0.5 - centre[1]
    from_x, from_y = (
        (back[0] * x + back[1] * y + back[2] * z + middle - 0.5).astype(np.float32)
        for back, middle in zip(change.T[:2], centre, strict=True)
    )
    turned = cv2.remap(image, from_x, from_y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return turned, in_3d @ change[:2].T + centre


def _depths(rotation: np.ndarray, scale: float, centre: np.ndarray) -> np.ndarray:
    """How far behind the head's centre each cell lies, in cells. The background lies at 0."""
    surface = head_surface(_SURFACE_ROWS)
    x, y, z = scale * rotation @ (surface.points[:, surface.parts < NECK] - CENTRE[:, None])
    column, row = x + centre[0], y + centre[1]
    seen = raster.in_picture(column, row, _CELLS)
    cells = raster.pixel_numbers(column[seen], row[seen], _CELLS)
    depths = raster.nearest_depths(cells, z[seen].astype(np.float32), _CELLS, far=0)
    neighbours = np.ones((3, 3), np.uint8)
    # An opening fills the cells that no point on the near side fell into.
    depths = cv2.morphologyEx(depths.reshape(_CELLS, _CELLS), cv2.MORPH_OPEN, neighbours)
    for _ in range(_SLOPE_CELLS):
        depths = np.minimum(depths, cv2.erode(depths, neighbours) + _STEEPEST_SLOPE)
    return cv2.GaussianBlur(depths, (3, 3), 0.6)
