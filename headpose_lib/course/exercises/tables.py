"""Checks for notebooks 06 to 10."""

from dataclasses import replace
from typing import Any

import numpy as np

from headpose_lib.course.checking import Wrong, attempt, choice, compare, numbers
from headpose_lib.data import degrade, load
from headpose_lib.data.synthetic import render_heads
from headpose_lib.evaluation.intervals import bootstrap_mean
from headpose_lib.evaluation.scoring import mean_error
from headpose_lib.geometry import SCHEMES, Pose, face_model, project
from headpose_lib.methods import load_method


def early_stopping(function: Any) -> str:
    cases = {
        "The last loss is the lowest yet, so the task should go on.": ([5, 4, 3, 2], False),
        "Only 1 epoch has passed since the lowest loss, and patience is 2.": ([5, 3, 4], False),
        "Exactly 2 epochs have passed since the lowest loss, and that is enough.": (
            [5, 3, 4, 5],
            True,
        ),
        "The last epoch improved, but not on the lowest loss, 3 epochs ago.": ([2, 6, 5, 4], True),
    }
    for reason, (losses, stop) in cases.items():
        if not np.array_equal(attempt(function, np.array(losses), 2), stop):
            raise Wrong(f"For the losses {losses} it should return {stop}. {reason}")
    return "Patience lets a task ride out a bad epoch or two."


def lost_descent(answer: Any) -> str:
    shift, faces = numbers(answer, within=(0, 1)), degrade(load("synthetic", "test", 60), 30)
    moves = 30 * np.outer([shift, shift / 2], [1, 0, 1, 0])
    error, at_half = (
        mean_error(load_method("sdm"), replace(faces, boxes=faces.boxes + m)) for m in moves
    )
    if error <= (frontal := np.abs(faces.angles).mean()):
        raise Wrong(f"SDM's error is {error:.1f}°, and frontal's is {frontal:.1f}°. Shift further.")
    if at_half > frontal:
        raise Wrong(f"It is already lost at half that shift, with {at_half:.1f}°. Shift less.")
    return (
        f"It scores {error:.1f}° against {frontal:.1f}°. It corrects only misses like those it met."
    )


def resampled_mean(function: Any) -> str:
    errors, groups, drawn = (
        np.array([1.0, 2, 3, 10, 30, 50]),
        np.array([0, 0, 0, 1, 2, 2]),
        np.array([0, 0, 2]),
    )
    slips = {
        "Group 0 was drawn twice, so its faces count twice.": errors[groups != 1].mean(),
        "You averaged the groups' means. Every face counts equally, so big groups count more.": 44
        / 3,
        "`drawn` holds groups, not the indices of faces.": errors[drawn].mean(),
    }
    compare(attempt(function, errors, groups, drawn), 92 / 8, slips)
    return "Repeat that 2,000 times, and the middle 95% of the results is the interval."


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


def extra_loss(function: Any) -> str:
    clean_a, covered_a, clean_b, covered_b = arguments = np.array(
        [[3.0, 5], [4, 6], [1, 2], [4, 7]]
    )
    expected = (covered_b - clean_b) - (covered_a - clean_a)
    slips = {
        "That compares only the covered faces. Subtract each method's clean error.": covered_b
        - covered_a,
        "The sign is reversed: it should be positive where B loses more.": -expected,
        "Keep one value for each face, so that they can be resampled.": expected.mean(),
    }
    compare(attempt(function, *arguments), expected, slips)
    return "A claim about robustness is a claim about this difference of differences."


def worst_cover(answer: Any) -> str:
    x, y, grey = numbers(answer, (3,), (0, 255)).astype(int)
    face, method = degrade(render_heads([0, 20, 0], person=1), 30), load_method("rbm-gradient")
    image = face.image(0).copy()
    image[y : y + 12, x : x + 12] = grey
    change = np.abs(
        method.predict(face.with_images([image])).angles - method.predict(face).angles
    ).max()
    if change <= 5:
        raise Wrong(
            f"No angle moved by more than {change:.1f}°. Cover what matters, or draw a false edge."
        )
    return f"An angle moved by {change:.0f}°. An average over random places hides such worst cases."


def best_constant(function: Any) -> str:
    angles = np.array([[0.0, -10, 1], [2, 0, 2], [4, 5, 3], [30, 80, 4], [5, 6, 40]])
    slips = {
        "The mean minimises squared error. Which constant minimises absolute error?": angles.mean(
            axis=0
        ),
        "Give one value for each angle, taken over the faces.": np.median(angles, axis=1),
    }
    compare(attempt(function, angles), np.median(angles, axis=0), slips)
    return "On nearly symmetric sets such as ours, the mean and the median almost agree."


def easy_subset(answer: Any) -> str:
    limit = numbers(answer, within=(1, 90))
    if limit / 2 >= 6.29:
        raise Wrong(f"Always answering 0° then scores {limit / 2:.2f}°. Narrow the range.")
    if limit < 12:
        raise Wrong(f"That beats the paper with {limit / 2:.2f}°, but a wider range would too.")
    return "Without its range of yaw, a published error cannot be judged."


def landmark_error(function: Any) -> str:
    true = np.array([[0.0, 0], [8, 6], [4, 9]])
    found = true + np.array([[3, 4], [0, 1], [0, 0]])
    slips = {
        "That is a fraction. Return a percentage.": 0.2,
        "Divide by the distance between the true eyes, not the found ones.": 200
        / np.linalg.norm(found[1] - found[0]),
        "Use each point's straight-line distance, not its x and y separately.": 40 / 3,
    }
    compare(attempt(function, found, true), 20, slips)
    return "Dividing by a length on the face makes sizes comparable."


def vanishing_eyes(answer: Any) -> str:
    yaw, model = abs(numbers(answer, within=(-90, 90))), face_model()
    poses = Pose.from_angles(model, [[0, yaw, 0], [0, yaw - 3, 0]], scale=30)
    eyes, earlier = SCHEMES["ibug68"].interocular(project(model, poses))
    if eyes >= 2:
        raise Wrong(
            f"The eyes are {eyes:.1f} px apart, so one pixel is {100 / eyes:.0f}%. Turn further."
        )
    if earlier < 2:
        raise Wrong("It passes 50% sooner. The eyes' distance shrinks with the cosine of the yaw.")
    return (
        "The same miss scores ever worse as the eyes line up, so this measure suits frontal faces."
    )


CHECKS = {
    "06.1": choice(
        "c",
        a="That is the first stage again. Where will the landmarks be when the second runs?",
        b="There the way still to go is always zero, so it would learn to do nothing.",
        c="Each stage must be trained on the errors that the earlier ones leave.",
    ),
    "06.2": early_stopping,
    "06.3": lost_descent,
    "07.1": choice(
        "a",
        a="Copies add no knowledge. Resampling by group sees that; resampling by face would not.",
        b="That is what resampling single faces would claim. We redraw whole groups.",
        c=(
            "Even 100 times as many independent faces would narrow it only 10 times. "
            "And these are copies."
        ),
    ),
    "07.2": resampled_mean,
    "07.3": paired_lead,
    "08.1": choice(
        "a",
        a="It never looks, so it is perfectly robust. A small loss is not a small error.",
        b="SDM reads the image, so a patch can mislead it. Does any row not read the image?",
        c="The 3D model does not know what is covered. Does any row not read the image?",
    ),
    "08.2": extra_loss,
    "08.3": worst_cover,
    "09.1": choice(
        "b",
        a="A profile's yaw is no harder to define. Remember what 90° of yaw does to the other two.",
        b=(
            "Near gimbal lock a small turn changes both by a lot, "
            "in the labels as well as the estimates."
        ),
        c="Recall exercise 1 of notebook 02: two very different triples can be one pose.",
    ),
    "09.2": best_constant,
    "09.3": easy_subset,
    "10.1": choice(
        "c",
        a="KL fits the belief's mean and max-out its peak. Where are those for a Gaussian?",
        b="KL fits the belief's mean and max-out its peak. Does the width move either?",
        c=(
            "A Gaussian's mean is its peak. "
            "The two can differ only on a lopsided or many-peaked belief."
        ),
    ),
    "10.2": landmark_error,
    "10.3": vanishing_eyes,
}
