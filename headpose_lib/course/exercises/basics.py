"""The exercises of notebooks 00 and 01."""

from dataclasses import replace
from typing import Any

import numpy as np

from headpose_lib.course.marking import Exercise, Wrong, attempt, choice, numbers
from headpose_lib.data import sample_photos
from headpose_lib.data.cropping import to_face_units
from headpose_lib.geometry import angle_errors
from headpose_lib.methods import load_method


def mean_absolute_error(function: Any) -> str:
    estimated, true = np.array([[10, -5, 179], [0, 20, -3]]), np.array([[4, 5, -179], [1, 12, 3]])
    errors, gaps = angle_errors(estimated, true), estimated - true
    slips = {
        "You counted 179° and −179° as 358° apart. Take the short way round.": np.abs(gaps).mean(),
        "Errors of opposite sign cancelled. Take absolute values before the mean.": gaps.mean(),
        "That is the sum. Take the mean over faces and angles.": errors.sum(),
    }
    attempt(function, estimated=estimated, true=true).compare(errors.mean(), slips)
    return "This one number fills most of the course's tables."


def library_error(estimated: np.ndarray, true: np.ndarray) -> float:
    """The mean of the library's errors."""
    return float(angle_errors(estimated, true).mean())


def slid_box(answer: Any) -> str:
    dx = numbers(answer, within=(-40, 40))
    face, method = sample_photos()[0], load_method("rbm-gradient")
    moved = replace(face, boxes=face.boxes + np.array([dx, 0, dx, 0]))
    change = abs(method.predict(moved).angles[0, 1] - method.predict(face).angles[0, 1])
    if change <= 10:
        raise Wrong(
            f"The yaw changed by only {change:.1f}°. Slide the box further, or the other way."
        )
    return f"The yaw changed by {change:.0f}°: a nose off centre in its box looks like a turn."


def face_units(function: Any) -> str:
    points = np.array([[10.0, 20], [30, 60], [25, 30]])
    for box, centre in (([10.0, 20, 30, 60], [20, 40]), ([0.0, 30, 40, 50], [20, 40])):
        centred, sides = points - centre, np.subtract(box[2:], box[:2])
        slips = {
            "You divided x and y by different lengths, which distorts the face.": centred / sides,
            "You divided by the shorter side. Use whichever is longer.": centred / 20,
            "The origin is still the box's corner. Subtract its centre.": (points - box[:2]) / 40,
        }
        attempt(function, points=points, box=np.array(box)).compare(centred / 40, slips)
    return "One scale for both axes keeps every angle as it was."


def library_face_units(points: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The library's conversion, for one face."""
    return to_face_units(points[None], box[None])[0]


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


EXERCISES = {
    "00.1": choice(
        "c",
        a="Pitch is positive looking up, and she looks down.",
        b="Yaw is positive when the nose points to the image's left. Hers points right.",
        c="Left and right are always the image's, not hers.",
    ),
    "00.2": Exercise(mean_absolute_error, substitute=library_error),
    "00.3": Exercise(slid_box),
    "01.1": Exercise(face_units, substitute=library_face_units),
    "01.2": Exercise(aliased_pattern),
    "01.3": choice(
        "b",
        a="Each new pixel is a mean of 16 old ones, whose noise is independent and partly cancels.",
        b="A mean of 16 independent values has 1/√16 of their standard deviation.",
        c="The variance falls 16 times. The standard deviation is its square root.",
    ),
}
