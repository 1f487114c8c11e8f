"""Find the faces in a photo: with YuNet or, when it cannot be had, with a bundled cascade."""

import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from headpose_lib.data.cropping import crop, to_image
from headpose_lib.data.fetch.sources import SOURCES
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError
from headpose_lib.finding.cascade import cascade_boxes
from headpose_lib.finding.overlaps import distinct
from headpose_lib.finding.yunet import YuNet
from headpose_lib.geometry import bounding_boxes
from headpose_lib.methods.net import Net
from headpose_lib.threads import once

Detector = Callable[[np.ndarray], np.ndarray]  # from an image to (N, 4) boxes

# `net`'s face logit. A user's box gets the benefit of the doubt, but not a detector's. This drops
# about 1% of the damaged validation faces that YuNet finds.
_SURE = 6.0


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
    boxes = distinct(boxes)
    return boxes[boxes[:, 0].argsort()]


def default_detector() -> Detector:
    """YuNet, fetched once into the data folder. Until it is there, the cascade."""
    path = data_folder() / "yunet" / SOURCES["yunet"].files[0].name
    return _yunet_at(path) if path.exists() or _fetched(path) else cascade_boxes


@once
def _fetched(path: Path) -> bool:
    """Try to fetch YuNet. Only the first call for a path tries, and says so if it fails."""
    from headpose_lib.data.fetch.download import download

    try:
        download("yunet", progress=False, timeout=10, retries=0)
    except (HeadposeError, OSError):
        print(
            "The YuNet detector could not be fetched, so a simpler one is used: it finds only "
            "larger, frontal faces. To get YuNet: python data_download.py yunet",
            file=sys.stderr,
        )
    return path.exists()


@once
def _yunet_at(path: Path) -> Detector:
    try:
        return YuNet(path.read_bytes())
    except cv2.error as error:
        raise HeadposeError(f"{path} is damaged. Delete it, and it is fetched again.") from error


_shipped_net = once(Net.load)
