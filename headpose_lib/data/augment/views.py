"""More training crops from the same faces: mirrored, turned a little, and with the box moved."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.data.cropping import CropSettings, box_centres, box_sizes, crop, square_boxes
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import SCHEMES, bounding_boxes, mirror_angles, to_angles, to_rotation

_TURN_PER_JITTER = 150  # degrees, so that a jitter of 0.04 goes with turns of about 6°


@dataclass(frozen=True, eq=False)
class Views:
    """Crops with their labels."""

    crops: np.ndarray
    points: np.ndarray  # (N, D, 2) in face units, hidden ones completed
    angles: np.ndarray  # (N, 3)
    face: np.ndarray  # (N,) which face each one shows


def make_views(
    faces: Faces, settings: CropSettings, copies: int = 1, jitter: float = 0, seed: int = 0
) -> Views:
    """``copies`` views of each face, every second one mirrored.

    ``jitter`` is the typical change of the box's place and size, as a share of the face. Each view
    draws its own amount, so some stay nearly exact.
    """
    rng = np.random.default_rng(seed)
    face = np.repeat(np.arange(len(faces)), copies)
    amount = jitter * np.abs(rng.normal(size=len(face)))
    angles, centres = faces.angles[face], box_centres(faces.boxes)[face]
    # A face can be turned only if its whole rotation is known.
    posed = np.isfinite(angles).all(axis=1)
    turns = rng.normal(0, jitter * _TURN_PER_JITTER, len(face)) * posed
    spin = Rotation.from_euler("z", turns[:, None], degrees=True)
    turn = spin.as_matrix()[:, :2, :2]
    angles[posed] = to_angles(spin * to_rotation(np.nan_to_num(angles)))[posed]

    # A turned face has another tight box. We find it in the turned frame, about the old centre.
    tight = bounding_boxes((faces.points68[face] - centres[:, None]) @ turn.mT)
    before = bounding_boxes(faces.points68)[face] - np.tile(centres, 2)
    boxes = faces.boxes[face] - np.tile(centres, 2) + np.nan_to_num(tight - before)
    sizes = box_sizes(boxes) * np.exp(amount * rng.normal(0.5, 1.5, len(face)))
    shifts = box_centres(boxes) + (amount * sizes)[:, None] * rng.normal(size=(len(face), 2))
    centres += (shifts[:, None] @ turn)[:, 0]
    boxes = square_boxes(centres, sizes)
    points = (faces.completed[face] - centres[:, None]) @ turn.mT / sizes[:, None, None]
    crops = np.array(
        [
            crop(image, boxes[view], settings, turns[view])
            for index, image in enumerate(faces.images())
            for view in range(index * copies, (index + 1) * copies)
        ]
    )

    flip = np.tile(np.arange(copies) % 2 == 1, len(faces))
    crops[flip] = crops[flip][:, :, ::-1]
    points[flip] = points[flip][:, SCHEMES[faces.scheme].mirror] * [-1, 1]
    angles[flip] = mirror_angles(angles[flip])
    return Views(crops=crops, points=points, angles=angles, face=face)
