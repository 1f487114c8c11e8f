"""From p(x | I) to a pose: the KL method (Eqs. 8 to 12) and the gradient method (Eqs. 13 to 16)."""

from dataclasses import dataclass

import numpy as np

from headpose_lib.geometry import DeformableModel, Fit, Pose, fit_pose, project
from headpose_lib.geometry.fitting import update_pose, update_shape
from headpose_lib.methods.rbm import Conditional


@dataclass(frozen=True, eq=False)
class Belief:
    """p(x | I) for N faces, over (N, D, 2) points in face units rather than standard units."""

    rbm: Conditional
    mean: np.ndarray  # (D, 2): the mean shape of the training faces
    unit: np.ndarray  # (D, 1): one standard unit of each point

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """log p(x | I) up to a constant (Eq. 1)."""
        return self.rbm.log_density(self._standard(points))

    def gradient(self, points: np.ndarray) -> np.ndarray:
        """Its gradient with respect to the points (Eq. 16)."""
        return self.rbm.gradient(self._standard(points)).reshape(points.shape) / self.unit

    def chains(self, count: int, steps: int, seed: int = 0) -> np.ndarray:
        """Gibbs chains (Eqs. 10 and 11) as (steps + 1, count, N, D, 2). They end in samples."""
        return self._points(self.rbm.gibbs(count, steps, np.random.default_rng(seed)))

    def mode(self, steps: int = 30) -> np.ndarray:
        """The most probable points, found without the 3D model."""
        return self._points(self.rbm.mode(steps))

    def _standard(self, points: np.ndarray) -> np.ndarray:
        standard = ((points - self.mean) / self.unit).astype(self.rbm.w_x.dtype)
        return standard.reshape(*points.shape[:-2], -1)

    def _points(self, x: np.ndarray) -> np.ndarray:
        return self.mean + self.unit * x.reshape(*x.shape[:-1], -1, 2)


@dataclass(frozen=True, eq=False)
class SampleFit(Fit):
    """A fit, with the (S, N, D, 2) samples that it was fitted to."""

    samples: np.ndarray


def fit_kl(
    model: DeformableModel, samples: np.ndarray, noise: float, squared: bool = True
) -> SampleFit:
    """Eq. 9: the one pose under which all the samples are most likely.

    By Eq. 6 that is least squares, which is Eq. 7 on the samples' mean. Eq. 12 as printed drops
    the square. With ``squared=False`` we minimise that instead, by weighting each sample with the
    inverse of its distance and fitting again.
    """
    fit = fit_pose(model, samples.mean(axis=0), noise=noise, iterations=4)
    steps = list(fit.steps)
    for _ in range(0 if squared else 8):
        weights = 1 / (sample_distances(model, steps[-1], samples)[..., None, None] + 1e-9)
        mean = (weights * samples).sum(axis=0) / weights.sum(axis=0)
        steps.append(fit_pose(model, mean, noise=noise, iterations=1, start=steps[-1]).pose)
    costs = [sample_distances(model, pose, samples) ** (2 if squared else 1) for pose in steps]
    return SampleFit(model, steps, np.mean(costs, axis=1), samples)


def sample_distances(model: DeformableModel, pose: Pose, samples: np.ndarray) -> np.ndarray:
    """The terms of Eq. 12, ‖x^s − g(M, t, q)‖, as (S, N)."""
    return np.linalg.norm(samples - project(model, pose), axis=(-2, -1))


def log_posterior(model: DeformableModel, belief: Belief, pose: Pose) -> np.ndarray:
    """Eqs. 13 and 14: log p(M, t, q | I) up to a constant, with our prior q ~ N(0, I)."""
    return belief.log_density(project(model, pose)) - (pose.coefficients**2).sum(axis=1) / 2


def pose_gradient(
    model: DeformableModel, belief: Belief, pose: Pose
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Eq. 15: the gradient of `log_posterior` for M, t and q, by the chain rule through Eq. 4."""
    pull = belief.gradient(project(model, pose))
    on_shape = np.tensordot(pull @ pose.matrix, model.basis, axes=([1, 2], [1, 2]))
    return pull.mT @ model.shape(pose.coefficients), pull.sum(axis=1), on_shape - pose.coefficients


def nearest_scaled_rotation(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotation and scale closest to each (2, 3) matrix. A step along Eq. 15 leaves that set."""
    u, lengths, vt = np.linalg.svd(matrix, full_matrices=False)
    rows = u @ vt
    return np.hstack([rows, np.cross(rows[:, :1], rows[:, 1:])]), lengths.mean(axis=1)


def mean_pose(model: DeformableModel, belief: Belief) -> Pose:
    """Where both forms of the gradient method start: Eq. 7 on the mean shape, for every face."""
    return fit_pose(model, belief.mean[None]).pose[np.zeros(len(belief.rbm.bias), int)]


def fit_ascent(
    model: DeformableModel,
    belief: Belief,
    rate: float = 2.5e-5,
    tolerance: float = 1e-5,
    limit: int = 1000,
) -> Fit:
    """The gradient method as published: small steps, until the pose no longer changes.

    A face whose step would go downhill stays where it is and halves its own rate.
    """
    pose = mean_pose(model, belief)
    steps, heights = [pose], [log_posterior(model, belief, pose)]
    rates = np.full(len(pose), rate)
    while rates.any() and len(steps) <= limit:
        now = pose.matrix, pose.translation, pose.coefficients
        moves = [(rates * slope.T).T for slope in pose_gradient(model, belief, pose)]
        matrix, translation, coefficients = (a + b for a, b in zip(now, moves, strict=True))
        trial = Pose(*nearest_scaled_rotation(matrix), translation, coefficients)
        height = log_posterior(model, belief, trial)
        uphill = height >= heights[-1]
        change = np.abs(project(model, trial) - project(model, pose)).max(axis=(1, 2))
        rates = np.where(uphill, rates, rates / 2) * (change > tolerance)
        pairs = zip(vars(trial).values(), vars(pose).values(), strict=True)
        pose = Pose(*(np.where(uphill, new.T, old.T).T for new, old in pairs))
        steps.append(pose)
        heights.append(np.maximum(height, heights[-1]))
    return Fit(model, steps, np.array(heights))


def fit_fixed_point(model: DeformableModel, belief: Belief, iterations: int = 20) -> Fit:
    """The same peak with no rate to choose.

    Eq. 16 pulls x towards the RBM's mean shape for the current hidden probabilities. So the
    gradient vanishes when the pose is the Eq. 7 fit to that shape, and we alternate the two.
    """
    steps = [mean_pose(model, belief)]
    precision = np.tile(belief.unit.T**-2.0, (len(steps[0]), 1))
    for _ in range(iterations):
        points = project(model, steps[-1])
        target = points + belief.unit**2 * belief.gradient(points)
        pose = update_pose(model, steps[-1], target, precision, look_ahead=True)
        steps.append(update_shape(model, pose, target, precision))
    return Fit(model, steps, np.array([log_posterior(model, belief, pose) for pose in steps]))
