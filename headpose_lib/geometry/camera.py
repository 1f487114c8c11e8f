"""A pinhole camera, and what it does to a face that is away from the picture's middle.

An estimator sees only a crop, so its pose is relative to the line of sight to that face. The
camera's own frame has x right, y down, and z along the line through the picture's middle.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from headpose_lib.errors import HeadposeError
from headpose_lib.geometry.deformable import face_model

_EYE_CORNERS, _METRES_APART = (36, 45), 0.09  # the outer ones, on an average adult


@dataclass(frozen=True)
class Camera:
    """Square pixels and no distortion."""

    focal: float  # the focal length, in pixels
    centre: tuple[float, float]  # where the camera's axis meets the picture

    @classmethod
    def from_fov(cls, degrees: float, width: int, height: int) -> Self:
        """From the horizontal field of view of the whole picture."""
        check_fov(degrees)
        return cls(width / 2 / math.tan(math.radians(degrees) / 2), (width / 2, height / 2))

    def project(self, points: np.ndarray) -> np.ndarray:
        """Where (..., 3) points of the camera's frame are drawn in the picture."""
        return self.focal * points[..., :2] / points[..., 2:] + self.centre

    def rays(self, points: np.ndarray) -> np.ndarray:
        """The unit line of sight to each of (..., 2) points in the picture."""
        slopes = (points - self.centre) / self.focal
        rays = np.concatenate([slopes, np.ones_like(slopes[..., :1])], axis=-1)
        return rays / np.linalg.norm(rays, axis=-1, keepdims=True)

    def turn_to(self, point: np.ndarray) -> np.ndarray:
        """The smallest rotation that takes the camera's axis to the line of sight to a point.

        Times a pose relative to that line, it gives the pose in the camera's frame.
        """
        x, y, z = self.rays(point)
        # The cross product with the turn's axis, times the sine of its angle.
        cross = np.array([[0, 0, x], [0, 0, y], [-x, -y, 0]])
        return np.eye(3) + cross + cross @ cross / (1 + z)  # Rodrigues' formula

    def stretch_at(self, point: np.ndarray) -> np.ndarray:
        """The 2 × 2 matrix by which the picture is drawn out there, away from its middle.

        Light meets the sensor at a slant, so a ball is drawn 1 / cos(slant) longer than it is wide.
        """
        *outwards, cosine = self.rays(point)
        return np.eye(2) + np.outer(outwards, outwards) / (cosine * (1 + cosine))

    def place_of(self, point: np.ndarray, pixels_per_metre: float) -> np.ndarray:
        """The x, y, z in metres of something that is drawn at a point, at that scale."""
        ray = self.rays(point)
        return ray / ray[2] * self.focal / pixels_per_metre


def check_fov(degrees: object) -> None:
    """Raise an error unless a pinhole camera can have this field of view, in degrees."""
    if not (isinstance(degrees, int | float | np.number) and 0 < float(degrees) < 180):
        raise HeadposeError(
            f"The field of view must be between 0 and 180 degrees, not {degrees!r}."
        )


def face_metres() -> float:
    """The length of the deformable model's unit on an average adult."""
    left, right = face_model().mean[list(_EYE_CORNERS)]
    return _METRES_APART / float(np.linalg.norm(left - right))


def face_scale(points: np.ndarray, rotation: np.ndarray, scheme: str = "ibug68") -> float:
    """The pixels per metre at which an average face, so turned, spreads like (D, 2) landmarks."""
    in_metres = face_model(scheme).mean * face_metres()
    return math.sqrt(points.var(axis=0).sum() / (in_metres @ rotation[:2].T).var(axis=0).sum())
