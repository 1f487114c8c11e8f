"""The YuNet detector (Wu, Peng and Yu 2023), over a pyramid of tiles.

It misses tiny faces unless they are enlarged, splits huge ones unless they are shrunk, and sees
a face only within about 45° of upright, so each tile is also shown to it turned.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from headpose_lib.data.cropping import square_boxes
from headpose_lib.finding.overlaps import Candidates, distinct
from headpose_lib.finding.tiles import SIDE, pyramid
from headpose_lib.methods.runtime import Network

_SMALLEST = 10  # pixels: the faces that are looked for by default
_EASY_SIZE = 15  # the smallest face is zoomed to this
_MOST_ZOOM = 3
_TURNED_ZOOM = 0.44  # turned faces are looked for from about 35 px, to save time
_SAME_FACE = 1.7  # the most that two boxes of one face differ in size

# It answers for each cell of three grids over the tile. These are each cell's x, y and side.
_STRIDES = (8, 16, 32)
_CELLS = np.array(
    [(x, y, step) for step in _STRIDES for y in range(0, SIDE, step) for x in range(0, SIDE, step)]
)


@dataclass(frozen=True, eq=False)
class YuNet:
    """A detector. Threads may share one, and it can be pickled.

    It is credulous, since `net` has the last word on each box.
    """

    network: Network
    least_score: float = 0.3
    least_turned_score: float = 0.5

    def __call__(self, image: np.ndarray, min_size: float | None = None) -> Candidates:
        """YuNet's own boxes and scores. With ``min_size`` it spends no time on smaller faces."""
        in_one_tile = SIDE / max(image.shape[:2])
        zoom = min(max(_EASY_SIZE / (min_size or _SMALLEST), 0.8 * in_one_tile), _MOST_ZOOM)
        turned_zoom = min(zoom, max(_TURNED_ZOOM, in_one_tile))
        found = []
        for first_zoom, quarters in ((zoom, [0]), (turned_zoom, [1, 2, 3])):
            for tile in pyramid(image, first_zoom):
                for quarter in quarters:
                    boxes, scores = self._detect(tile.pixels, quarter)
                    found.append((tile.to_picture(boxes), scores))
        boxes, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
        rows = distinct(boxes, scores, _SAME_FACE)
        return boxes[rows], scores[rows]

    def _detect(self, pixels: np.ndarray, quarters: int) -> Candidates:
        """The square boxes and the scores in one tile, seen after some quarter turns clockwise."""
        for _ in range(quarters):
            pixels = cv2.rotate(pixels, cv2.ROTATE_90_CLOCKWISE)
        blue_green_red = np.array([cv2.split(pixels)[::-1]], np.float32)
        outputs = self.network(blue_green_red)
        is_face, is_object, offsets = (np.hstack(outputs[i : i + 3])[0] for i in (0, 3, 6))
        scores = np.sqrt(is_face * is_object)[:, 0]
        rows = scores > (self.least_turned_score if quarters else self.least_score)
        corners, steps = np.hsplit(_CELLS[rows], [2])
        x, y = (corners + steps * offsets[rows, :2]).T
        for _ in range(quarters):
            x, y = y, SIDE - x
        sizes = (steps * np.exp(offsets[rows, 2:])).max(axis=1)
        return square_boxes(np.c_[x, y], sizes), scores[rows]
