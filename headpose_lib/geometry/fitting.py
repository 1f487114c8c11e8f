"""Pose from landmarks (Wang, Wu and Ji, Eq. 7): update the pose and the shape in turn.

We minimise  Σ_d w_d ‖x_d − g_d(M, t, q)‖² / σ² + ‖q‖².  The paper has the sum alone. The weights
w let a hidden point count for nothing, and the prior ‖q‖² stops the shape from bending into
something that is no face to explain noise.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from headpose_lib.errors import HeadposeError
from headpose_lib.geometry.deformable import DeformableModel
from headpose_lib.geometry.projection import Pose, project

MIN_POINTS = 4  # three points leave a pose and its reflection in depth equally good
_STARTING_YAWS = (0, -35, 35, -75, 75)
_LONGEST_STEP = 0.5  # radians in one update; the linearised rotation is poor beyond this


@dataclass(frozen=True, eq=False)
class Fit:
    """A fit of N faces, with the way there."""

    model: DeformableModel
    steps: list[Pose]  # the start, then the pose after each iteration
    objective: np.ndarray  # (len(steps), N)

    @property
    def pose(self) -> Pose:
        """The last pose."""
        return self.steps[-1]

    @property
    def angles(self) -> np.ndarray:
        """Pitch, yaw and roll in degrees, (N, 3)."""
        return self.pose.angles

    @property
    def points(self) -> np.ndarray:
        """The fitted model's landmarks in the image, (N, D, 2)."""
        return project(self.model, self.pose)


def fit_pose(
    model: DeformableModel,
    points: np.ndarray,
    weights: ArrayLike = 1.0,
    *,
    noise: float = 0.02,
    iterations: int = 8,
    robust: bool = False,
    look_ahead: bool = True,
    start: Pose | None = None,
) -> Fit:
    """Eq. 7 for (N, D, 2) points, where NaN marks a hidden one.

    ``weights`` is (D,) or (N, D). ``noise`` is the points' expected error as a share of the
    face's size. With ``robust``, a point that misses by much more than that loses weight.
    """
    points, weights = _masked(model, points, weights)
    pose = start or first_guess(model, points, weights)
    variance = (noise * pose.scale[:, None]) ** 2
    precision = weights / variance
    steps, costs = [pose], [fit_cost(model, pose, points, precision)]
    for _ in range(iterations):
        if robust:
            misses = squared_misses(model, pose, points) / variance
            precision = weights / variance / (1 + misses / 4)
        pose = update_pose(model, pose, points, precision, look_ahead)
        pose = update_shape(model, pose, points, precision)
        steps.append(pose)
        costs.append(fit_cost(model, pose, points, precision))
    return Fit(model, steps, np.array(costs))


def squared_misses(model: DeformableModel, pose: Pose, points: np.ndarray) -> np.ndarray:
    """‖x_d − g_d(M, t, q)‖² for every face and point, (N, D)."""
    return ((points - project(model, pose)) ** 2).sum(axis=-1)


def fit_cost(
    model: DeformableModel, pose: Pose, points: np.ndarray, precision: np.ndarray
) -> np.ndarray:
    """The cost of Eq. 7 for each face, where ``precision`` is w / σ², (N, D)."""
    misses = precision * squared_misses(model, pose, points)
    return misses.sum(axis=1) + (pose.coefficients**2).sum(axis=1)


def update_pose(
    model: DeformableModel,
    pose: Pose,
    points: np.ndarray,
    precision: np.ndarray,
    look_ahead: bool = False,
) -> Pose:
    """Improve M and t by one Gauss-Newton step on rotation and scale.

    A nod and a change of shape can move the points almost alike, and then plain alternation
    creeps. With ``look_ahead`` the step allows for how the shape will answer it.
    """
    turned = _centred(model.shape(pose.coefficients), precision) @ pose.rotation.mT
    x, y, z = np.moveaxis(pose.scale[:, None, None] * turned, -1, 0)
    # How each image point moves under a small turn about each camera axis, and a small growth.
    moves = np.stack([0 * x, -z, z, 0 * x, -y, x, x, y], axis=1).reshape(len(x), 4, 2, -1)
    target = _centred(points, precision).mT - moves[:, 3]
    ridge = np.full(4, 1e-9)
    if look_ahead:
        bends = _shape_moves(model, pose)
        bends -= bends @ _shares(precision)[:, None, :, None]
        target = target + np.einsum("nk,nkcd->ncd", pose.coefficients, bends)
        moves, ridge = np.hstack([moves, bends]), np.r_[ridge, np.ones(model.components)]
    solution = _least_squares(moves, target, precision, ridge)
    step = solution[:, :4]
    step = step / np.maximum(1, np.linalg.norm(step, axis=1, keepdims=True) / _LONGEST_STEP)
    pose = Pose(
        Rotation.from_rotvec(step[:, :3]).as_matrix() @ pose.rotation,
        pose.scale * np.exp(step[:, 3]),
        0 * pose.translation,
        solution[:, 4:] if look_ahead else pose.coefficients,
    )
    shift = np.einsum("nd,ndc->nc", _shares(precision), points - project(model, pose))
    return replace(pose, translation=shift)


def update_shape(
    model: DeformableModel, pose: Pose, points: np.ndarray, precision: np.ndarray
) -> Pose:
    """The best q for a fixed pose. The points are linear in q, so this is ridge regression."""
    left_over = points - project(model, replace(pose, coefficients=0 * pose.coefficients))
    best = _least_squares(_shape_moves(model, pose), left_over.mT, precision, ridge=1.0)
    return replace(pose, coefficients=best)


def first_guess(model: DeformableModel, points: np.ndarray, weights: np.ndarray) -> Pose:
    """The best rigid fit of the mean face from several starting yaws.

    A few points on a profile have more than one local minimum, so one start is not enough.
    """
    yaws = np.tile(_STARTING_YAWS, len(points))
    points, weights = (np.repeat(a, len(_STARTING_YAWS), axis=0) for a in (points, weights))
    pose = Pose.from_angles(model, np.outer(yaws, [0, 1, 0]))
    # As complex numbers, the best scale and roll from one set of 2D points to another is a ratio.
    seen, target = (_centred(p, weights) @ [1, 1j] for p in (project(model, pose), points))
    ratio = (weights * target * seen.conj()).sum(axis=1) / (weights * abs(seen) ** 2).sum(axis=1)
    roll = Rotation.from_rotvec(np.outer(np.angle(ratio), [0, 0, 1])).as_matrix()
    pose = replace(pose, rotation=roll @ pose.rotation, scale=abs(ratio) + 1e-9)
    for _ in range(4):
        pose = update_pose(model, pose, points, weights)
    costs = fit_cost(model, pose, points, weights).reshape(-1, len(_STARTING_YAWS))
    return pose[np.arange(len(costs)) * len(_STARTING_YAWS) + costs.argmin(axis=1)]


def _shape_moves(model: DeformableModel, pose: Pose) -> np.ndarray:
    """How the image points move with each shape coefficient, (N, K, 2, D)."""
    return pose.matrix[:, None] @ np.ascontiguousarray(model.basis.mT)


def _least_squares(
    moves: np.ndarray, target: np.ndarray, weights: np.ndarray, ridge: float | np.ndarray
) -> np.ndarray:
    """The (N, P) mix of (N, P, 2, D) moves that comes closest to an (N, 2, D) target."""
    faces, unknowns, _, points = moves.shape
    weighted = (moves * weights[:, None, None]).reshape(faces, unknowns, 2 * points)
    normal = weighted @ moves.reshape(weighted.shape).mT + ridge * np.eye(unknowns)
    return np.linalg.solve(normal, weighted @ target.reshape(faces, -1, 1))[..., 0]


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=1, keepdims=True)


def _centred(points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return points - _shares(weights)[:, None] @ points


def _masked(
    model: DeformableModel, points: np.ndarray, weights: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """The points with zeros for NaN, and (N, D) weights that are zero there."""
    points = np.asarray(points, float)
    if points.shape[1:] != (len(model.mean), 2) or not len(points):
        raise HeadposeError(
            f"The {model.scheme} model needs points of shape (faces, {len(model.mean)}, 2), "
            f"not {points.shape}."
        )
    visible = np.isfinite(points).all(axis=-1)
    weights = visible * np.asarray(weights, float)
    counts = (weights > 0).sum(axis=1)
    if counts.min() < MIN_POINTS:
        raise HeadposeError(
            f"A pose needs {MIN_POINTS} visible points, and face {counts.argmin()} has "
            f"{counts.min()}."
        )
    return np.where(visible[..., None], points, 0.0), weights
