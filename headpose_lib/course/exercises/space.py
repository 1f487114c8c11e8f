"""The exercises of notebooks 15 and 16."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.course.marking import Exercise, attempt, choice
from headpose_lib.course.turns import exp, geodesic, mean_rotation, minus, plus, rotation

_LEAST_DISTANCE = 1e-6
_SAMPLE = 6


def library_turn_onto(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The smallest rotation that takes one direction to another."""
    return Rotation.align_vectors(b, a)[0].as_matrix()


def turn_onto(function: Any) -> str:
    a = np.array([0.6, 0, 0.8])
    for b in (np.array([0, 0.6, 0.8]), np.array([0, 0.8, -0.6])):
        right, axis = library_turn_onto(a, b), np.cross(a, b)
        sine = np.linalg.norm(axis)
        slips = {
            "That takes b to a. Swap the order of the cross product.": right.T,
            "The cross product's length is the sine of the angle, not the angle.": exp(axis),
            "Bring the axis to length 1 first.": exp(np.arccos(a @ b) * axis),
            "The arcsine cannot pass 90°. Use the cosine too.": exp(np.arcsin(sine) * axis / sine),
        }
        attempt(function, a=a, b=b).compare(right, slips)
    with np.errstate(invalid="ignore"):
        tried = attempt(function, a=a, b=a)
    if not tried.equals(np.eye(3)):
        raise tried.wrong("When a equals b there is no axis, and the answer is no turn at all.")
    return "Notebook 16 turns a camera towards a face in just this way."


def library_median(rotations: np.ndarray, rounds: int) -> np.ndarray:
    """The geodesic median, by Weiszfeld's steps from the mean."""
    centre = mean_rotation(rotations)
    for _ in range(rounds):
        arrows = np.array([minus(one, centre) for one in rotations])
        weights = 1 / np.maximum(np.linalg.norm(arrows, axis=1), _LEAST_DISTANCE)
        centre = plus(centre, weights @ arrows / weights.sum())
    return centre


def median(function: Any) -> str:
    near = np.random.default_rng(0).normal(0, 6, (7, 3))
    rotations = rotation(np.vstack([near, [[50, 20, 60], [40, 50, 70]]])) @ rotation([20, 80, -40])
    tried = attempt(function, rotations=rotations, rounds=40)
    tried.require_shape((3, 3))
    if not np.allclose(tried.result @ tried.result.T, np.eye(3), atol=1e-5):
        raise tried.wrong("The result is not a rotation. Move only by `plus`.")
    if geodesic(tried.result, mean_rotation(rotations)) < 2:
        raise tried.wrong("That is still the mean. Weight each arrow by 1 over its length.")
    if (off := geodesic(tried.result, library_median(rotations, 200))) > 0.1:
        raise tried.wrong(
            f"It is {off:.1f}° from the median. Find new weights in every round, "
            "and divide by their sum."
        )
    with np.errstate(all="ignore"):
        alike = attempt(function, rotations=np.array([np.eye(3)] * 3), rounds=2)
    if not alike.equals(np.eye(3)):
        raise alike.wrong("It fails when it lands on an estimate. Put a floor under each distance.")
    return "Each wild estimate now pulls no harder than a good one."


def good_share(function: Any) -> str:
    for tries, size, risk in ((100, 6, 0.01), (20, 3, 0.001), (500, 4, 0.05)):
        all_good = 1 - risk ** (1 / tries)
        right = all_good ** (1 / size)
        slips = {
            "That is the chance that a whole sample is good. Take its m-th root.": all_good,
            "That is the share of bad points.": 1 - right,
        }
        attempt(function, tries=tries, sample_size=size, risk=risk).compare(right, slips)
    return "With 100 tries of six, 60% of the points must be good, however many there are."


def library_ransac(
    fit: Callable[[np.ndarray], np.ndarray],
    points: np.ndarray,
    tolerance: float,
    tries: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Which points agree with the best of many fits to six of them."""

    def inliers(rows: np.ndarray) -> np.ndarray:
        return np.linalg.norm(fit(rows) - points, axis=1) < tolerance

    samples = (rng.choice(len(points), _SAMPLE, replace=False) for _ in range(tries))
    return inliers(np.flatnonzero(max(map(inliers, samples), key=np.sum)))


def ransac(function: Any) -> str:
    for seed in range(4):  # on one, the last try may be the best by luck
        _judge_ransac(function, np.random.default_rng(seed))
    return "The same loop fits lines, planes and panoramas. Only `fit` changes."


def _judge_ransac(function: Any, rng: np.random.Generator) -> None:
    shape, good = rng.uniform(-20, 20, (40, 2)), np.arange(40) % 4 > 0
    misses = np.where(good[:, None], rng.uniform(-0.5, 0.5, (40, 2)), [40, 0])
    misses[1], good[1] = 2.4, False  # within the tolerance in x and in y, but not in a line
    misses[2] = [2.2, 0]  # within it, though its square is not
    points = shape + misses + np.array([50, 30])
    asked: list[np.ndarray] = []

    def fit(rows: Any) -> np.ndarray:
        """A pose that is only a shift."""
        asked.append(np.arange(len(points))[rows])
        return shape + (points - shape)[rows].sum(axis=0) / max(len(asked[-1]), 1)

    tried = attempt(function, fit=fit, points=points, tolerance=3, tries=60, rng=rng)
    if tried.result.shape != good.shape:
        raise tried.wrong("Return True or False for each of the 40 points, and not row numbers.")
    if any(len(set(rows)) != _SAMPLE for rows in asked[:-1]):
        raise tried.wrong("Each sample needs six different rows: pass `replace=False`.")
    if len(asked) < 60:
        raise tried.wrong(f"It made {len(asked)} fits, and should make one for each try.")
    if len(asked[-1]) <= _SAMPLE:
        raise tried.wrong("At the end, fit the whole of the largest set of inliers of any try.")
    if not tried.equals(good):
        raise tried.wrong(
            f"It keeps {tried.result.sum():.0f} points, and {good.sum()} are good. Keep the "
            "largest set, and measure each point's straight-line distance."
        )


EXERCISES = {
    "15.1": choice(
        "b",
        a="a + b equals b + a. Does the order of two turns never matter? Try it.",
        b="It also holds nearly for any two small turns. They give 1 + [a]× + [b]× + [a]×[b]×, "
        "and the last term is tiny. That is why a map is true near its centre.",
        c="Try quarter turns about x and y, in both orders.",
    ),
    "15.2": Exercise(turn_onto, substitute=library_turn_onto),
    "15.3": Exercise(median, substitute=library_median),
    "16.1": choice(
        "c",
        a="The face gets larger, and so does the misplacement of each point. What about the ratio?",
        b="The misses grow in pixels, but so does the face. Has any ray of light changed?",
        c="Zooming only enlarges the picture. To flatten the perspective, you must step back.",
    ),
    "16.2": Exercise(good_share),
    "16.3": Exercise(ransac, substitute=library_ransac),
}
