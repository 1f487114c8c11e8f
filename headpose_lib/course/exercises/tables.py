"""The exercises of notebooks 07 to 10."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.stats import permutation_test

from headpose_lib.course.marking import Exercise, Wrong, attempt, choice, numbers
from headpose_lib.data import degrade
from headpose_lib.data.synthetic import render_heads
from headpose_lib.evaluation.intervals import bootstrap_mean
from headpose_lib.methods import load_method


def paired_lead(answer: Any) -> str:
    (a, b), faces = numbers(answer, (2, 6), (0, 90)), np.arange(6)
    first, second, lead = (bootstrap_mean(values, faces) for values in (a, b, b - a))
    if first.high < second.low or second.high < first.low:
        raise Wrong(
            f"The intervals {first} and {second} do not overlap. Make the faces differ more."
        )
    if lead.low <= 0:
        raise Wrong(
            f"B's error minus A's is {lead}, not clearly positive. Let A win on every face."
        )
    return "Overlapping intervals do not mean a tie. Pairing removes the faces' own difficulty."


def library_p_value(differences: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> float:
    """SciPy's test, which flips the sign of each group's total."""
    totals = np.bincount(np.unique(groups, return_inverse=True)[1], differences)
    options: dict[str, Any] = {"permutation_type": "samples", "n_resamples": 2000}
    return float(permutation_test([totals], np.sum, **options, random_state=rng).pvalue)


def p_value(function: Any) -> str:
    for sign, sizes in ((1, [4] * 5), (-1, [4] * 5), (1, [2, 1, 3, 1, 13])):
        groups = np.repeat([3, 7, 8, 12, 20], sizes)
        differences = sign * np.repeat([1.0, 2.0, 0.5, 4.0, -0.75], sizes)
        rng = np.random.default_rng(0)
        tried = attempt(function, differences=differences, groups=groups, rng=rng)
        right = library_p_value(differences, groups, rng)  # exact, since there are only 32 cases
        slips = {
            "You flipped each picture on its own. A person's pictures flip together.": 0,
            "Are the signs −1 and +1, and do you compare the means without their signs?": right / 2,
            "Count the rounds that are at least as large, the equal ones too.": right - 2 / 32,
            "That is a percentage. Return a share.": 100 * right,
            "Take the mean over faces, so that a larger group counts for more.": 6 / 32,
        }
        tried.compare(right, slips, tolerance=0.028)
    return "A small p-value says that luck is a poor explanation, not that the gap is big."


def library_sensitivity(
    crop: np.ndarray, predict: Callable[[np.ndarray], np.ndarray], side: int, stride: int
) -> np.ndarray:
    """How far the angles move, for each place of a black square."""
    offsets = np.arange(len(crop)) - np.arange(0, len(crop) - side + 1, stride)[:, None]
    spans = (offsets >= 0) & (offsets < side)
    hidden = spans[:, None, :, None] & spans[None, :, None, :]
    angles = predict(np.where(hidden, 0, crop).reshape(-1, *crop.shape))
    return np.abs(angles - predict(crop[None])).mean(axis=1).reshape(len(spans), len(spans))


def sensitivity(function: Any) -> str:
    def predict(crops: np.ndarray) -> np.ndarray:
        if (crops := np.asarray(crops, float)).ndim != 3:
            raise ValueError("predict needs a stack of crops. For one, give it crop[None].")
        return np.column_stack([crops.sum(axis=(1, 2)), -crops[:, 0].sum(axis=1), crops[:, 3, 1]])

    crop = np.arange(36.0).reshape(6, 6)
    for side, stride in ((2, 2), (3, 2)):
        tried = attempt(function, crop=crop, predict=predict, side=side, stride=stride)
        right = library_sensitivity(crop, predict, side, stride)
        slips = {
            "Rows and columns are swapped.": right.T,
            "Take the mean over the three angles, not the sum.": 3 * right,
            "The last place, where the square just fits, is missing.": right[:-1, :-1],
        }
        tried.compare(right, slips)
    return "It treats the method as a black box, so it works on any estimator."


def worst_cover(answer: Any) -> str:
    x, y, grey = numbers(answer, (3,), (0, 255)).astype(int)
    face, method = degrade(render_heads([0, 20, 0], person=1), 30), load_method("rbm-gradient")
    image = face.image(0).copy()
    image[y : y + 12, x : x + 12] = grey
    change = np.abs(
        method.predict(face.with_images([image])).angles - method.predict(face).angles
    ).max()
    if change <= 10:
        raise Wrong(
            f"No angle moved by more than {change:.1f}°. Cover what matters, or draw a false edge."
        )
    return f"An angle moved by {change:.0f}°. An average over random places hides such worst cases."


def easy_subset(answer: Any) -> str:
    limit = numbers(answer, within=(1, 90))
    if limit != round(limit):
        raise Wrong("Give a whole number of degrees.")
    if limit / 2 >= 6.29:
        raise Wrong(f"Always answering 0° then scores {limit / 2:.2f}°. Narrow the range.")
    if limit < 12:
        raise Wrong(f"That beats the paper with {limit / 2:.2f}°, but a wider range would too.")
    return "Without its range of yaw, a published error cannot be judged."


def best_constant(function: Any) -> str:
    angles = np.array([[0.0, -10, 1], [2, 0, 2], [4, 5, 3], [30, 80, 4], [5, 6, 40]])
    slips = {
        "The mean minimises squared error, not absolute error.": angles.mean(axis=0),
        "Give one value for each angle, taken over the faces.": np.median(angles, axis=1),
    }
    attempt(function, angles=angles).compare(np.median(angles, axis=0), slips)
    return "It is the median. On nearly symmetric sets such as ours, the mean is almost the same."


def landmark_error(function: Any) -> str:
    true = np.array([[0.0, 0], [8, 6], [4, 9]])
    found = true + np.array([[3, 4], [0, 1], [0, 0]])
    found_eyes = np.linalg.norm(found[1] - found[0])
    slips = {
        "That is a fraction. Return a percentage.": 0.2,
        "Divide by the distance between the true eyes, not the found ones.": 200 / found_eyes,
        "Use each point's straight-line distance, not its x and y separately.": 40 / 3,
    }
    attempt(function, found=found, true=true).compare(20, slips)
    return "Dividing by a length on the face makes sizes comparable."


def vanishing_eyes(answer: Any) -> str:
    yaw, edge = abs(numbers(answer, within=(-90, 90))), np.degrees(np.arccos(2 / 13))
    if yaw < edge - 3:
        share = 100 / (13 * np.cos(np.radians(yaw)))
        raise Wrong(f"One pixel is then only about {share:.0f}%. Turn further.")
    if yaw > edge + 3:
        raise Wrong("It passes 50% sooner. The eyes' distance shrinks with the cosine of the yaw.")
    return (
        "The same miss scores ever worse as the eyes line up, so this measure suits frontal faces."
    )


EXERCISES = {
    "07.1": choice(
        "a",
        a="Copies add no knowledge. Resampling by group sees that; resampling by face would not.",
        b="That is what resampling single faces would claim. We redraw whole groups.",
        c="Even 100 times as many new people would narrow it only 10 times. And these are copies.",
    ),
    "07.2": Exercise(paired_lead),
    "07.3": Exercise(p_value, substitute=library_p_value),
    "08.1": choice(
        "a",
        a="It never looks, so it is perfectly robust. A small drop is not a small error.",
        b="SDM reads the image, so a patch can mislead it. Does any method not read the image?",
        c="The 3D model does not know what is covered. Does any method not read the image?",
    ),
    "08.2": Exercise(sensitivity, substitute=library_sensitivity),
    "08.3": Exercise(worst_cover),
    "09.1": choice(
        "b",
        a="Remember what 90° of yaw does to the other two angles, in notebook 02.",
        b="Near gimbal lock a small turn changes both by a lot, in labels as well as estimates.",
        c="Recall the profiles of notebook 02: two very different triples can be one pose.",
    ),
    "09.2": Exercise(easy_subset),
    "09.3": Exercise(best_constant),
    "10.1": choice(
        "c",
        a="KL fits the belief's mean and max-out its peak. Where are those for a Gaussian?",
        b="KL fits the belief's mean and max-out its peak. Does the width move either?",
        c="A Gaussian's mean is its peak, however wide it is.",
    ),
    "10.2": Exercise(landmark_error),
    "10.3": Exercise(vanishing_eyes),
}
