"""The YuNet detector (Wu, Peng and Yu 2023), over a pyramid of tiles.

It misses tiny faces unless they are enlarged, splits huge ones unless they are shrunk, and needs
too much memory for a large photo unless that is cut into tiles.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import cv2
import numpy as np

from headpose_lib.data.cropping import box_sizes
from headpose_lib.finding.overlaps import distinct
from headpose_lib.finding.zooming import zoomed

_LEAST_SCORE = 0.6
_TILE, _OVERLAP = 960, 256  # a face smaller than the overlap is whole in some tile
_EDGE = 4  # a box this near a tile's side may be cut off by it
_TOP_LEVEL = 256  # the pyramid ends with an image of this size, which one face can fill
_LEVEL_RATIO = 3
_TINY_IMAGE = 100  # an image no longer than this is enlarged three times, and any other twice


@dataclass(frozen=True, eq=False)
class _Tile:
    pixels: np.ndarray  # zoomed, in OpenCV's order BGR
    corner: tuple[int, int]  # x, y in the image
    has_neighbour: np.ndarray  # (4,) to the left, above, to the right, below

    def cuts_off(self, boxes: np.ndarray) -> np.ndarray:
        """Which boxes touch a side beyond which the image goes on."""
        height, width = self.pixels.shape[:2]
        at_left_or_top = boxes[:, :2] < _EDGE
        at_right_or_bottom = boxes[:, 2:] > [width - _EDGE, height - _EDGE]
        return (np.hstack([at_left_or_top, at_right_or_bottom]) & self.has_neighbour).any(axis=1)


class YuNet:
    """A detector. Threads may share one, and it can be pickled."""

    def __init__(self, graph: bytes) -> None:
        """Load the bytes of its ONNX file. If they are not that, raise `cv2.error`."""
        self._graph = graph
        self._per_thread = threading.local()
        self._network()

    def __call__(self, image: np.ndarray) -> np.ndarray:
        """YuNet's own boxes, best first."""
        found, scores = [], []
        zooms = _zooms(max(image.shape[:2]))
        for zoom in zooms:
            for tile in _tiles(image, zoom):
                boxes, tile_scores = self._detect(tile.pixels)
                keep = ~tile.cuts_off(boxes)
                if zoom != zooms[-1]:  # larger faces are left to the next level
                    keep &= box_sizes(boxes) < _OVERLAP - 2 * _EDGE
                found.append(boxes[keep] / zoom + np.tile(tile.corner, 2))
                scores.append(tile_scores[keep])
        best_first = np.argsort(-np.concatenate(scores))
        return distinct(np.concatenate(found)[best_first])

    def __reduce__(self) -> tuple[Any, ...]:
        return YuNet, (self._graph,)

    def _detect(self, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The boxes in one tile, and their scores."""
        network = self._network()
        network.setInputSize((pixels.shape[1], pixels.shape[0]))
        _, rows = network.detect(pixels)
        if rows is None:
            return np.empty((0, 4)), np.empty(0)
        corners, sizes, scores = rows[:, :2], rows[:, 2:4], rows[:, -1]
        return np.hstack([corners, corners + sizes]), scores

    def _network(self) -> cv2.FaceDetectorYN:
        """This thread's own network: OpenCV's keeps the size and the layers of its last input."""
        if not hasattr(self._per_thread, "network"):
            cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
            self._per_thread.network = cv2.FaceDetectorYN.create(
                framework="onnx",
                bufferModel=np.frombuffer(self._graph, np.uint8),
                bufferConfig=np.empty(0, np.uint8),
                input_size=(32, 32),
                score_threshold=_LEAST_SCORE,
            )
        return self._per_thread.network


def _zooms(longest_side: int) -> list[float]:
    """The zoom of each level of the pyramid, from the largest down."""
    zooms = [2.0 if longest_side > _TINY_IMAGE else 3.0]
    top_zoom = 0.99 * _TOP_LEVEL / longest_side
    while longest_side * zooms[-1] > _TOP_LEVEL:
        zooms.append(max(zooms[-1] / _LEVEL_RATIO, top_zoom))
    return zooms


def _tiles(image: np.ndarray, zoom: float) -> Iterator[_Tile]:
    side, overlap = round(_TILE / zoom), round(_OVERLAP / zoom)
    height, width = image.shape[:2]
    lefts = range(0, max(width - overlap, 1), side - overlap)
    tops = range(0, max(height - overlap, 1), side - overlap)
    for x, y in product(lefts, tops):
        pixels = zoomed(image[y : y + side, x : x + side], zoom)
        yield _Tile(
            pixels=cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR),
            corner=(x, y),
            has_neighbour=np.array([x > 0, y > 0, x + side < width, y + side < height]),
        )
