"""The distribution over pose that `net` predicts, and the angles and errors that follow from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.geometry import to_angles
from headpose_lib.geometry.rotations import wrap

# The network's error e, in units of its spread, has density ∝ exp(−‖e‖). These stand for it: an
# icosahedron's 12 corners, at the mean of ‖e‖, which is 3.
_CORNERS = [np.roll([0, a, b * 1.618], k) for k in range(3) for a in (-1, 1) for b in (-1, 1)]
_TYPICAL_ERRORS = 3 * np.array(_CORNERS) / np.linalg.norm(_CORNERS[0])


@dataclass(frozen=True, eq=False)
class PoseDistribution:
    """What the network believes about N crops."""

    rotation: np.ndarray  # (N, 3, 3), the most probable
    spread: np.ndarray  # (N, 3): the scale, in radians, of its error about each camera axis
    landmarks: np.ndarray  # (N, 68, 2) in face units
    landmark_spread: np.ndarray  # (N,)
    face_logit: np.ndarray  # (N,)

    def angles_at(self, errors: np.ndarray) -> np.ndarray:
        """The (S, N, 3) angles that lie (S, 3) standard errors from the most probable rotation."""
        turns = Rotation.from_rotvec((errors[:, None] * self.spread).reshape(-1, 3))
        centres = np.tile(Rotation.from_matrix(self.rotation).as_quat(), (len(errors), 1))
        return to_angles(turns * Rotation.from_quat(centres)).reshape(len(errors), -1, 3)

    def sample(self, count: int, seed: int = 0) -> np.ndarray:
        """Random poses from the distribution, (count, N, 3)."""
        rng = np.random.default_rng(seed)
        directions = Rotation.random(count, rng).apply([0, 0, 1])
        return self.angles_at(directions * rng.gamma(3, size=(count, 1)))

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """Each angle's median, which minimises its expected error, and that expected error."""
        angles = self.angles_at(_TYPICAL_ERRORS)
        offsets = wrap(angles - angles[0])
        median = np.median(offsets, axis=0)
        return wrap(angles[0] + median), np.abs(offsets - median).mean(axis=0)

    def towards(self, other: Self, rows: np.ndarray, shares: np.ndarray) -> Self:
        """With the pose and landmarks of some rows moved a share of the way to ``other``'s."""
        here, there = (Rotation.from_matrix(r) for r in (self.rotation[rows], other.rotation))
        turns = Rotation.from_rotvec(shares[:, None] * (there * here.inv()).as_rotvec())
        rotation, landmarks = self.rotation.copy(), self.landmarks.copy()
        rotation[rows] = (turns * here).as_matrix()
        landmarks[rows] += shares[:, None, None] * (other.landmarks - landmarks[rows])
        return replace(self, rotation=rotation, landmarks=landmarks)
