"""Find the faces in a photo: with YuNet or, when it cannot be had, with a bundled cascade."""

import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

from headpose_lib.data.cropping import box_centres, box_sizes, crop, to_image
from headpose_lib.data.fetch.sources import SOURCES
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import bounding_boxes
from headpose_lib.methods.net import Net

Detector = Callable[[np.ndarray], np.ndarray]  # from an image to (N, 4) boxes

_SCORE = 0.6
# `net`'s face logit. A user's box gets the benefit of the doubt, but not a detector's. This drops
# about 1% of the damaged validation faces that YuNet finds.
_SURE = 6.0
_TILE, _OVERLAP = 960, 256  # a face smaller than the overlap is whole in some tile
_TOP_LEVEL = 256  # the pyramid ends with an image of this size, which one face can fill
_CASCADE_SIDE = 1024


def find_faces(image: np.ndarray, detector: Detector | None = None) -> np.ndarray:
    """Each face's box, tight from brows to chin, from left to right.

    Detectors have their own idea of a box, so `net` redraws each one around the landmarks that it
    finds there, and drops those in which it is not sure of a face.
    """
    boxes = (detector or default_detector())(image)
    if not len(boxes):
        return np.empty((0, 4))
    net = _shipped_net()
    seen = net.infer(np.array([crop(image, box, net.crop) for box in boxes]))
    boxes = bounding_boxes(to_image(seen.landmarks, boxes))[seen.face_logit > _SURE].round(2)
    boxes = boxes[_distinct(boxes)]
    return boxes[boxes[:, 0].argsort()]


def default_detector() -> Detector:
    """YuNet, fetched once into the data folder. If that fails, the cascade."""
    return _detector_at(data_folder() / "yunet" / SOURCES["yunet"].files[0].name)


@cache
def _detector_at(path: Path) -> Detector:
    try:
        if not path.exists():
            from headpose_lib.data.fetch.download import download

            download("yunet", progress=False, timeout=10, retries=0)
    except (HeadposeError, OSError):
        print(
            "The YuNet detector could not be fetched, so a simpler one is used: it finds only "
            "larger, frontal faces. To get YuNet: python data_download.py yunet",
            file=sys.stderr,
        )
        return cascade_boxes
    try:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_ERROR)
        return partial(yunet_boxes, cv2.FaceDetectorYN.create(str(path), "", (32, 32), _SCORE))
    except cv2.error as error:
        raise HeadposeError(f"{path} is damaged. Delete it, and it is fetched again.") from error


def yunet_boxes(network: cv2.FaceDetectorYN, image: np.ndarray) -> np.ndarray:
    """YuNet's own boxes, best first, from every level of a pyramid.

    It misses tiny faces unless they are enlarged, splits huge ones unless they are shrunk, and
    needs too much memory for a large photo unless that is cut into tiles.
    """
    found, longest = [np.empty((0, 5))], max(image.shape[:2])
    zoom = 2.0 if longest > 100 else 3.0
    while True:
        top = longest * zoom <= _TOP_LEVEL
        for corner, tile, inner in _tiles(image, zoom):
            network.setInputSize(tile.shape[1::-1])
            if (rows := network.detect(tile)[1]) is None:
                continue
            boxes = np.c_[rows[:, :2], rows[:, :2] + rows[:, 2:4]]
            at_edge = np.c_[boxes[:, :2] < 4, boxes[:, 2:] > np.subtract(tile.shape[1::-1], 4)]
            keep = ~(at_edge & inner).any(axis=1) & (top | (box_sizes(boxes) < _OVERLAP - 8))
            found.append(np.c_[boxes / zoom + np.tile(corner, 2), rows[:, -1]][keep])
        if top:
            break
        zoom = max(zoom / 3, 0.99 * _TOP_LEVEL / longest)
    table = np.vstack(found)
    boxes = table[np.argsort(-table[:, 4]), :4]
    return boxes[_distinct(boxes)]


def cascade_boxes(image: np.ndarray) -> np.ndarray:
    """The boxes of scikit-image's frontal face cascade."""
    from skimage import data, feature

    zoom = min(2, _CASCADE_SIDE / max(image.shape[:2]))
    grey = cv2.cvtColor(_zoomed(image, zoom), cv2.COLOR_RGB2GRAY)
    if min(grey.shape) < 24:
        return np.empty((0, 4))
    cascade = feature.Cascade(data.lbp_frontal_face_cascade_filename())
    found = cascade.detect_multi_scale(grey, 1.15, 1, (36, 36), (min(grey.shape),) * 2)
    boxes = [[f["c"], f["r"], f["c"] + f["width"], f["r"] + f["height"]] for f in found]
    return np.reshape(boxes, (-1, 4)) / zoom


@cache
def _shipped_net() -> Net:
    return Net.load()


def _tiles(image: np.ndarray, zoom: float) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each tile's corner in the image, its zoomed BGR pixels, and which sides have neighbours."""
    side, overlap = round(_TILE / zoom), round(_OVERLAP / zoom)
    height, width = image.shape[:2]
    starts = (range(0, max(length - overlap, 1), side - overlap) for length in (width, height))
    for x, y in product(*starts):
        tile = cv2.cvtColor(_zoomed(image[y : y + side, x : x + side], zoom), cv2.COLOR_RGB2BGR)
        yield np.array([x, y]), tile, np.array([x > 0, y > 0, x + side < width, y + side < height])


def _zoomed(image: np.ndarray, zoom: float) -> np.ndarray:
    size = [max(1, round(length * zoom)) for length in image.shape[1::-1]]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def _distinct(boxes: np.ndarray) -> list[int]:
    """The boxes that are not mostly inside an earlier one, or around it."""
    kept: list[int] = []
    centres, sizes = box_centres(boxes), box_sizes(boxes)
    for index in range(len(boxes)):
        apart = np.abs(centres[kept] - centres[index]).max(axis=1)
        if (apart > 0.35 * np.maximum(sizes[kept], sizes[index])).all():
            kept.append(index)
    return kept
