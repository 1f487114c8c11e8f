"""An endless stream of training crops for the network: any size, any damage, any box.

Each example goes the way a user's face does. It is placed in a small image, damaged at that
resolution, given a box, and only then cropped by the function that inference uses.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.data.augment import faceless
from headpose_lib.data.augment.damage import DAMAGE, damage
from headpose_lib.data.cropping import CropSettings, box_centres, box_sizes, crop, square_boxes
from headpose_lib.data.degradation import shrink
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import SCHEMES, bounding_boxes, mirror_angles, to_rotation

Rng = np.random.Generator
_KEPT_SIZE = 48  # faces are held in memory at this size
_KEPT_CONTEXT = 1.6  # with up to this many face sizes around their centre
_SMALLEST, _LARGEST = 7.5, 44
VARIATIONS = ("resolution", "box", *DAMAGE)  # what can be left out


@dataclass(frozen=True)
class Batch:
    """Crops with their labels, which mean nothing where there is no face."""

    crops: np.ndarray  # (N, size, size, 3) bytes
    rotations: np.ndarray  # (N, 3, 3)
    points: np.ndarray  # (N, 68, 2) in face units; NaN if unknown
    is_face: np.ndarray  # (N,)


class Scenes:
    """Draws batches from faces, each face in proportion to its weight.

    ``without`` names the `VARIATIONS` to leave out.
    ``tight`` is the share of boxes that are nearly exact, and ``empty`` of those with no face.
    """

    def __init__(
        self,
        faces: Faces,
        settings: CropSettings,
        *,
        weights: np.ndarray | None = None,
        without: tuple[str, ...] = (),
        tight: float = 0.25,
        empty: float = 0.1,
    ) -> None:
        self.faces = _trimmed(faces)
        self.settings, self.without, self.tight, self.empty = settings, without, tight, empty
        self.chances = None if weights is None else weights / weights.sum()

    def batch(self, count: int, rng: Rng) -> Batch:
        """``count`` new examples."""
        faces = self.faces[rng.choice(len(self.faces), count, p=self.chances)]
        flips = rng.random(count) < 0.5
        turns = rng.normal(0, 1, count) * rng.choice([3, 12, 30], count, p=[0.5, 0.44, 0.06])
        sizes = np.exp(rng.triangular(np.log(_SMALLEST), np.log(21), np.log(_LARGEST), count))
        sizes = np.where(rng.random(count) < 0.1, rng.uniform(_SMALLEST, 12, count), sizes)
        if "resolution" in self.without:
            sizes[:] = _LARGEST
        sides = 2 * np.ceil(sizes).astype(int)

        # The map from each photo to its scene, and the labels that follow from it.
        spin = Rotation.from_euler("z", turns[:, None], degrees=True)
        stretch = np.exp(rng.normal(0, 0.025, (count, 1))) ** [1, -1]
        stretch[flips, 0] *= -1
        linear = spin.as_matrix()[:, :2, :2] * stretch[:, None]
        linear *= (sizes / box_sizes(faces.boxes))[:, None, None]
        centres = sides[:, None] / 2 + rng.uniform(-0.5, 0.5, (count, 2))
        shifts = centres - (linear @ box_centres(faces.boxes)[..., None])[..., 0]
        points = faces.points68 @ linear.mT + shifts[:, None]
        points[flips] = points[flips][:, SCHEMES["ibug68"].mirror]
        angles = np.where(flips[:, None], mirror_angles(faces.angles), faces.angles)
        boxes = bounding_boxes(points)
        boxes = np.where(np.isnan(boxes), square_boxes(centres, sizes), boxes)
        boxes = boxes if "box" in self.without else any_box(boxes, self.tight, rng)

        is_face = rng.random(count) >= self.empty
        crops = []
        for i, image in enumerate(faces.images()):
            if is_face[i]:
                scene = _place(image, linear[i], shifts[i], int(sides[i]), rng)
            else:
                scene = self._faceless(int(sides[i]), rng)
            scene, box = _frame(damage(scene, rng, self.without), boxes[i], rng)
            crops.append(crop(scene, box, self.settings))
        points = (points - box_centres(boxes)[:, None]) / box_sizes(boxes)[:, None, None]
        rotations = (spin * to_rotation(angles)).as_matrix()
        return Batch(crops=np.array(crops), rotations=rotations, points=points, is_face=is_face)

    def _faceless(self, side: int, rng: Rng) -> np.ndarray:
        for index in rng.integers(len(self.faces), size=4 * (rng.random() < 0.6)).tolist():
            found = faceless.background(self.faces.image(index), self.faces.boxes[index], side, rng)
            if found is not None:
                return found
        return faceless.pattern(side, rng)


def any_box(boxes: np.ndarray, tight: float, rng: Rng) -> np.ndarray:
    """Boxes as people and detectors give them: from exact to far off, often with the forehead."""
    count, sizes = len(boxes), box_sizes(boxes)
    spread = np.where(rng.random(count) < tight, 0.06, rng.uniform(0.3, 1.2, count))
    growth = np.exp(spread * rng.normal(0.11, 0.17, count)).clip(0.68, 1.75)
    shifts = (spread[:, None] * rng.normal(0, 0.095, (count, 2))).clip(-0.25, 0.25)
    shifts[:, 1] -= np.maximum(growth - 1, 0) / 2 * rng.random(count)
    centres = box_centres(boxes) + shifts * sizes[:, None]
    halves = (boxes[:, 2:] - boxes[:, :2]) * growth[:, None] / 2
    return np.hstack([centres - halves, centres + halves])


def _place(
    image: np.ndarray, linear: np.ndarray, shift: np.ndarray, side: int, rng: Rng
) -> np.ndarray:
    """Warp a photo into a scene, at a finer grid first so that averaging can follow."""
    fine = max(1, round(2 * _KEPT_SIZE / side * rng.uniform(0.6, 1.2)))
    matrix = np.c_[fine * linear, fine * (shift + linear.sum(axis=1) / 2) - 0.5]
    # Reflection leaves no seam at the photo's edge, whose place would give the true box away.
    scene = cv2.warpAffine(image, matrix, (fine * side,) * 2, borderMode=cv2.BORDER_REFLECT)
    return cv2.resize(scene, (side, side), interpolation=cv2.INTER_AREA)


def _frame(scene: np.ndarray, box: np.ndarray, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """Sometimes end the image at or near the box, as a ready-made crop does."""
    if rng.random() > 0.12:
        return scene, box
    slack = rng.uniform(-0.1, 0.3, 4) * rng.integers(2) * box_sizes(box) * [-1, -1, 1, 1]
    left, top, right, bottom = np.rint(box + slack).astype(int).clip(0)
    return scene[top:bottom, left:right], box - [left, top, left, top]


def _trimmed(faces: Faces) -> Faces:
    """Small copies of the faces without their far surroundings, to hold in memory."""
    images = faces.sources.copy()
    boxes, points = np.empty(faces.boxes.shape), np.empty(faces.points68.shape)
    for index, whole in faces.singly():
        face = shrink(whole, _KEPT_SIZE)
        window = square_boxes(box_centres(face.boxes), 2 * _KEPT_CONTEXT * box_sizes(face.boxes))
        left, top, right, bottom = np.rint(window[0]).astype(int).clip(0)
        images[index] = face.image(0)[top:bottom, left:right].copy()
        boxes[index] = face.boxes[0] - [left, top, left, top]
        points[index] = face.points68[0] - [left, top]
    return replace(faces, sources=images, boxes=boxes, points68=points)
