"""The patch method of Aghajanian and Prince (2009): a posterior over yaw from a grid of patches.

Each of a face's P patches picks its closest site in a library. How often a site is picked depends
on yaw, so every pick is evidence. Our text of the paper lacks Eq. 1; this is our reconstruction:

    Pr(yaw | Y) ∝ Pr(yaw) · Π_p Pr(l*_p | yaw),   Pr(l | yaw) = softmax_l(W_pl · φ(yaw))
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from headpose_lib.methods.features import contrast_normalised as contrast_normalised

YAWS = np.arange(-90.0, 91.0)  # where the posterior is evaluated
_YAW_STEP = 4  # rounding yaw to this turns thousands of faces into a table of about 45 rows
_SEARCH_BLOCK = 2**21  # distances held at once


def to_patches(images: np.ndarray, grid: int) -> np.ndarray:
    """A regular grid of non-overlapping patches, (N, P, pixels), row by row."""
    side = images.shape[1] // grid
    tiles = images.reshape(-1, grid, side, grid, side).swapaxes(2, 3)
    return tiles.reshape(len(images), grid * grid, side * side)


def from_patches(patches: np.ndarray) -> np.ndarray:
    """The inverse of `to_patches`."""
    grid, side = math.isqrt(patches.shape[1]), math.isqrt(patches.shape[2])
    tiles = patches.reshape(-1, grid, grid, side, side).swapaxes(2, 3)
    return tiles.reshape(-1, grid * side, grid * side)


def library_sites(images: np.ndarray, grid: int, reach: int) -> np.ndarray:
    """What each patch may match, (P, sites, pixels): every image, within ``reach`` of its place.

    Sites run through the shifts of the first image, then those of the second, and so on.
    """
    padded = np.pad(images, [(0, 0), (reach, reach), (reach, reach)], mode="edge")
    shifted = sliding_window_view(padded, images.shape[1:], axis=(1, 2))
    patches = to_patches(shifted.reshape(-1, *images.shape[1:]), grid)
    return np.ascontiguousarray(patches.swapaxes(0, 1))


def closest(patches: np.ndarray, sites: np.ndarray) -> np.ndarray:
    """Eq. 2: for (N, pixels) patches, the likeliest of (L, pixels) sites under Gaussian noise.

    That is the nearest. Since ‖y − s‖² = ‖y‖² − 2 y·s + ‖s‖², one matrix product ranks them all.
    """
    # A patch's score for a site is y·s − ‖s‖² / 2. An extra pixel of 1 brings in the second term.
    table = np.vstack([sites.T, -(sites**2).sum(axis=1) / 2])
    extended = np.hstack([patches, np.ones((len(patches), 1), patches.dtype)])
    blocks = np.array_split(extended, len(patches) * len(sites) // _SEARCH_BLOCK + 1)
    return np.concatenate([(block @ table).argmax(axis=1) for block in blocks])


def radial_basis(yaws: np.ndarray, count: int) -> np.ndarray:
    """φ(yaw), (..., count + 1): a constant, and Gaussian bumps spread evenly over ±90°."""
    centres, spacing = np.linspace(-90, 90, count, retstep=True)
    bumps = np.exp(-0.5 * ((np.asarray(yaws)[..., None] - centres) / spacing) ** 2)
    return np.concatenate([np.ones_like(bumps[..., :1]), bumps], axis=-1)


def training_cost(
    weights: np.ndarray, counts: np.ndarray, basis: np.ndarray, penalty: float
) -> tuple[float, np.ndarray]:
    """Multi-class logistic regression's cost for one patch's (L, B) weights, and its gradient.

    ``counts[y, l]`` is how many training faces picked site l at the yaw whose φ is ``basis[y]``.
    """
    scores = basis @ weights.T
    scores -= scores.max(axis=1, keepdims=True)
    odds = np.exp(scores)
    total, faces = odds.sum(axis=1), counts.sum(axis=1)
    surprise = faces @ np.log(total) - np.vdot(counts, scores)  # −Σ log Pr(l* | yaw)
    expected = odds * (faces / total)[:, None]  # the counts that these weights predict
    cost = surprise + penalty * np.vdot(weights, weights) / 2
    return cost, (expected - counts).T @ basis + penalty * weights


def count_picks(picks: np.ndarray, yaws: np.ndarray, sites: int) -> tuple[np.ndarray, np.ndarray]:
    """The yaws that occur once rounded, and how many faces picked each site at each, (yaws, L)."""
    levels, level = np.unique(_YAW_STEP * np.round(yaws / _YAW_STEP), return_inverse=True)
    counts = np.bincount(level * sites + picks, minlength=len(levels) * sites)
    return levels, counts.reshape(len(levels), sites).astype(float)


def even_directions(counts: np.ndarray, basis: np.ndarray, penalty: float) -> np.ndarray:
    """(B, B) directions in which `training_cost` curves about equally.

    The bumps overlap, so a search along the weights themselves would crawl.
    """
    curvature = (basis.T * counts.mean(axis=1)) @ basis + penalty * np.eye(basis.shape[1])
    return np.linalg.inv(np.linalg.cholesky(curvature))


def learn_affinities(
    picks: np.ndarray, yaws: np.ndarray, sites: int, bumps: int, penalty: float
) -> np.ndarray:
    """One patch's weights W, (L, B), from the site that each training face picked."""
    levels, counts = count_picks(picks, yaws, sites)
    basis = radial_basis(levels, bumps)
    directions = even_directions(counts, basis, penalty)

    def weights_at(position: np.ndarray) -> np.ndarray:
        return position.reshape(sites, -1) @ directions

    def cost(position: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = training_cost(weights_at(position), counts, basis, penalty)
        return value, (gradient @ directions.T).ravel()

    start, options = np.zeros(sites * (bumps + 1)), {"maxiter": 40, "ftol": 1e-6, "maxcor": 5}
    best = minimize(cost, start, jac=True, method="L-BFGS-B", options=options)
    return weights_at(best.x).astype(np.float32)


def log_normalisers(weights: np.ndarray) -> np.ndarray:
    """The softmax's denominator for each of (P, L, B) weights' patches at each yaw, (P, yaws)."""
    basis = radial_basis(YAWS, weights.shape[-1] - 1).astype(np.float32)
    return np.array([logsumexp(patch @ basis.T, axis=0) for patch in weights])


def evidence(weights: np.ndarray, normalisers: np.ndarray, picks: np.ndarray) -> np.ndarray:
    """log Pr(l*_p | yaw) for (N, P) picks, as (N, P, yaws)."""
    basis = radial_basis(YAWS, weights.shape[-1] - 1).astype(np.float32)
    return weights[np.arange(len(weights)), picks] @ basis.T - normalisers


def posterior(evidence: np.ndarray, temperature: float = 1.0) -> np.ndarray:
    """Eq. 1 under a uniform prior, (..., yaws). A temperature above 1 discounts the evidence."""
    return softmax(evidence.sum(axis=-2, dtype=float) / temperature, axis=-1)


def line_search(scores: np.ndarray) -> np.ndarray:
    """The yaw at the peak of (N, yaws) scores, refined by a parabola through its neighbours."""
    peak = scores.argmax(axis=1).clip(1, len(YAWS) - 2)
    left, middle, right = (scores[np.arange(len(scores)), peak + step] for step in (-1, 0, 1))
    bend = np.maximum(2 * middle - left - right, 1e-12)  # not zero, even on a plateau
    shift = (right - left) / (2 * bend)
    return YAWS[peak] + shift.clip(-1, 1)


def half_width(probabilities: np.ndarray, estimates: np.ndarray, mass: float = 0.9) -> np.ndarray:
    """How far either side of each estimate one must go to hold ``mass`` of its posterior."""
    distances = np.abs(YAWS - estimates[:, None])
    order = distances.argsort(axis=1)
    held = np.take_along_axis(probabilities, order, axis=1).cumsum(axis=1)
    last = (held >= mass).argmax(axis=1)
    # Each of `YAWS` stands for the half degree either side of it.
    return np.sort(distances, axis=1)[np.arange(len(held)), last] + 0.5
