"""Checks for notebooks 00 to 02."""

from dataclasses import replace
from typing import Any

import numpy as np

from headpose_lib.course.checking import Wrong, attempt, choice, compare, numbers
from headpose_lib.data import sample_photos
from headpose_lib.geometry import Pose, angle_errors, face_model, fit_pose, project, to_rotation
from headpose_lib.methods import load_method


def mean_absolute_error(function: Any) -> str:
    estimated, true = np.array([[10, -5, 179], [0, 20, -3]]), np.array([[4, 5, -179], [1, 12, 3]])
    errors, gaps = angle_errors(estimated, true), estimated - true
    slips = {
        "You counted 179° and −179° as 358° apart. Take the short way round.": np.abs(gaps).mean(),
        "Errors of opposite sign cancelled. Take absolute values before the mean.": gaps.mean(),
        "That is the sum. Take the mean over faces and angles.": errors.sum(),
    }
    compare(attempt(function, estimated, true), errors.mean(), slips)
    return "This one number fills most of the course's tables."


def slid_box(answer: Any) -> str:
    dx, face, method = (
        numbers(answer, within=(-40, 40)),
        sample_photos()[0],
        load_method("rbm-gradient"),
    )
    moved = replace(face, boxes=face.boxes + np.array([dx, 0, dx, 0]))
    change = abs(method.predict(moved).angles[0, 1] - method.predict(face).angles[0, 1])
    if change <= 10:
        raise Wrong(
            f"The yaw changed by only {change:.1f}°. Slide the box further, or the other way."
        )
    return f"The yaw changed by {change:.0f}°: a nose off centre in its box looks like a turn."


def face_units(function: Any) -> str:
    points, box = np.array([[10.0, 20], [30, 60], [25, 30]]), np.array([10.0, 20, 30, 60])
    centred = points - [20, 40]
    slips = {
        "You divided x and y by different lengths, which distorts the face.": centred / [20, 40],
        "You divided by the width. Use whichever side is longer.": centred / 20,
        "The origin is still the box's corner. Subtract its centre.": (points - box[:2]) / 40,
    }
    compare(attempt(function, points, box), centred / 40, slips)
    return "One scale for both axes keeps every angle as it was."


def aliased_pattern(answer: Any) -> str:
    pattern = numbers(answer, (8, 8), (0, 255))
    if pattern[::2, ::2].min() < 255:
        raise Wrong(
            "Skipping keeps the even rows and columns, and not all of those pixels are 255."
        )
    if pattern.mean() >= 100:
        raise Wrong(
            f"Its mean is {pattern.mean():.0f}. Darken the pixels that skipping never sees."
        )
    return "Three quarters of the picture had no say. That is aliasing."


def projection(function: Any) -> str:
    shape, shift = np.random.default_rng(0).normal(size=(5, 3)), np.array([3.0, -1.0])
    rotation = to_rotation([20, 30, 10]).as_matrix()
    slips = {
        "That turns the head the opposite way. M has the rotation's first two rows, not columns.": 2
        * shape
        @ rotation[:, :2]
        + shift,
        "You scaled the shift too. Shift last.": 2 * (shape @ rotation[:2].T + shift),
        "The scale is missing.": shape @ rotation[:2].T + shift,
    }
    compare(
        attempt(function, shape, rotation, 2.0, shift), 2 * shape @ rotation[:2].T + shift, slips
    )
    return "That is the whole camera."


def useless_points(answer: Any) -> str:
    chosen, model = numbers(answer, (5,), (0, 67)).astype(int), face_model()
    if len(set(chosen)) < 5:
        raise Wrong("Choose five different landmarks.")
    rng = np.random.default_rng(0)
    angles = rng.uniform(-30, 30, (200, 3))
    points = project(model, Pose.from_angles(model, angles)) + rng.normal(0, 0.01, (200, 68, 2))
    fit = fit_pose(model, points, np.isin(range(68), chosen), noise=0.01)
    if (error := angle_errors(fit.angles, angles).mean()) <= 10:
        raise Wrong(
            f"The error is only {error:.1f}°. Try points close together, or along one line."
        )
    return (
        "Points that are bunched, or in a line, can turn without moving. "
        "Spread and depth fix a pose."
    )


CHECKS = {
    "00.1": choice(
        "c",
        a="Pitch is positive looking up, and she looks down.",
        b="Yaw is positive when the nose points to the image's left. Hers points right.",
        c="Left and right are always the image's, not hers.",
    ),
    "00.2": mean_absolute_error,
    "00.3": slid_box,
    "01.1": choice(
        "b",
        a="Each new pixel is a mean of 16 old ones, whose noise is independent and partly cancels.",
        b="A mean of 16 independent values has 1/√16 of their standard deviation.",
        c="The variance falls 16 times. The standard deviation is its square root.",
    ),
    "01.2": face_units,
    "01.3": aliased_pattern,
    "02.1": choice(
        "c",
        a="That would be so if the two turns had different axes. At 90° of yaw they share one.",
        b="They share an axis, but do they turn the same way? Look at the minus sign on pitch.",
        c="The pitch and the roll cancel. This is gimbal lock, and it inflates errors on profiles.",
    ),
    "02.2": projection,
    "02.3": useless_points,
}
