"""The YuNet detector (Wu, Peng and Yu 2023), over a pyramid of tiles.

It misses tiny faces unless they are enlarged, splits huge ones unless they are shrunk, and sees
a face only within about 45° of upright, so each tile is also shown to it turned.
"""

from dataclasses import dataclass, field

import cv2
import numpy as np

from headpose_lib.data.cropping import square_boxes
from headpose_lib.finding.overlaps import Candidates, distinct
from headpose_lib.finding.tiles import SIDE, Tile, pyramid
from headpose_lib.methods.runtime import Network

_SMALLEST = 10  # pixels: the faces that are looked for by default
_EASY_SIZE = 15  # the smallest face is zoomed to this
_MOST_ZOOM = 3
_TURNED_ZOOM = 0.44  # turned faces are looked for from about 35 px, to save time
_SAME_FACE = 1.7  # the most that two boxes of one face differ in size

# A tile is unchanged if no block of 8 × 8 pixels has changed its mean by over these grey levels.
_BLOCKS, _UNCHANGED = (SIDE // 8, SIDE // 8), 12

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
        for first_zoom, quarters in ((zoom, (0,)), (turned_zoom, (1, 2, 3))):
            for tile in pyramid(image, first_zoom):
                found += self._search(tile, quarters)
        boxes, scores = (np.concatenate(parts) for parts in zip(*found, strict=True))
        rows = distinct(boxes, scores, _SAME_FACE)
        return boxes[rows], scores[rows]

    def _search(self, tile: Tile, turns: tuple[int, ...]) -> list[Candidates]:
        """What a tile holds after each number of quarter turns, in the picture's pixels."""
        found = (self._detect(tile.pixels, quarters) for quarters in turns)
        return [(tile.to_picture(boxes), scores) for boxes, scores in found]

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


@dataclass(frozen=True, eq=False)
class WatchingYuNet(YuNet):
    """For one scene's frames. A tile that is as it was when last searched gives the same answer."""

    searched: dict[tuple[float, ...], tuple[np.ndarray, list[Candidates]]] = field(
        default_factory=dict
    )

    def _search(self, tile: Tile, turns: tuple[int, ...]) -> list[Candidates]:
        place = (*tile.corner, *tile.zoom, *turns)
        blocks = cv2.resize(tile.pixels, _BLOCKS, interpolation=cv2.INTER_AREA)
        before = self.searched.get(place)
        if before is None or cv2.absdiff(blocks, before[0]).max() > _UNCHANGED:
            self.searched[place] = blocks, super()._search(tile, turns)
        return self.searched[place][1]
