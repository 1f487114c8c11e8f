"""Checks for notebooks 11 to 14."""

from typing import Any

import numpy as np

from headpose_lib.course.checking import Wrong, attempt, choice, compare, numbers
from headpose_lib.data import crop, sample_photos
from headpose_lib.evaluation.label_checks import label_faults
from headpose_lib.geometry import angle_errors, to_angles, to_rotation
from headpose_lib.methods.net import Net


def closest_site(function: Any) -> str:
    rng = np.random.default_rng(0)
    patches, sites = rng.normal(size=(20, 4)), rng.normal(size=(9, 4))
    distances = ((patches[:, None] - sites) ** 2).sum(axis=-1)
    slips = {
        "The largest dot product favours long sites. Include each site's ‖s‖².": (
            patches @ sites.T
        ).argmax(axis=1),
        "Those are the farthest sites.": distances.argmax(axis=1),
        "That gives each site its closest patch. Search along the other axis.": distances.argmin(
            axis=0
        ),
    }
    compare(attempt(function, patches, sites), distances.argmin(axis=1), slips)
    return "‖y‖² is the same for every site, so it need not even be computed."


def dazzled_patch(answer: Any) -> str:
    sites = np.array([[40, 120], [150, 150]])
    edge, wall = ((sites[0] + numbers(answer, within=(0, 135)) - sites) ** 2).sum(axis=1)
    if edge <= wall:
        raise Wrong(
            f"Its squared distance is {edge:.0f} to the edge, and {wall:.0f} to the wall. "
            "Go brighter."
        )
    if float(answer) > 47:
        raise Wrong("The wall wins, but it would with less. Set the two squared distances equal.")
    return "Brightness outvoted structure. Taking away the local mean prevents that."


def correlation(function: Any) -> str:
    a, b = np.array([10.0, 20, 35, 80]), np.array([5.0, 30, 30, 60])
    pcc = np.corrcoef(a, b)[0, 1]
    slips = {
        "Subtract each array's mean first.": a @ b / np.linalg.norm(a) / np.linalg.norm(b),
        "That is the covariance. Divide by both standard deviations.": np.cov(a, b, bias=True)[
            0, 1
        ],
        "You divided by N in one place and by N − 1 in another.": pcc * 4 / 3,
    }
    compare(attempt(function, a, b), pcc, slips)
    return "It is the cosine of the angle between the two centred arrays."


def correlated_but_wrong(answer: Any) -> str:
    estimated, true = numbers(answer, (5,), (-90, 90)), np.array([-80, -40, 0, 40, 80])
    pcc = np.corrcoef(estimated, true)[0, 1] if estimated.std() else 0
    if pcc <= 0.99:
        raise Wrong(f"The PCC is {pcc:.2f}. Keep the estimates on a rising straight line.")
    if (mae := np.abs(estimated - true).mean()) <= 30:
        raise Wrong(f"The MAE is only {mae:.1f}°. The line need not be the diagonal.")
    return "PCC is blind to scale and offset, so never report it alone."


def widening(function: Any) -> str:
    rng = np.random.default_rng(0)
    expected = rng.uniform(1, 8, 101)
    errors = expected * rng.exponential(size=101)
    slips = {
        (
            "That is one width for all faces. Divide each error by its own expected error first."
        ): np.quantile(errors, 0.9),
        "Take the quantile of the ratios, not the ratio of the quantiles.": np.quantile(errors, 0.9)
        / np.quantile(expected, 0.9),
        "The errors are absolute already, so the 90% point is wanted, not the 95%.": np.quantile(
            errors / expected, 0.95
        ),
    }
    compare(attempt(function, errors, expected), np.quantile(errors / expected, 0.9), slips)
    return "That is all there is to the calibration. It holds on faces like the validation ones."


def confidently_wrong(answer: Any) -> str:
    turn, face, net = numbers(answer, within=(-180, 180)), sample_photos()[0], Net.load()
    found = net.predict_crops(
        np.array([crop(face.image(0), face.boxes[0], net.crop, t) for t in (0, turn)])
    )
    true = to_angles(to_rotation([0, 0, turn]) * to_rotation(found.angles[0]))
    error, width = angle_errors(found.angles[1], true)[2], np.array(found.intervals)[1, 2]
    if error <= 2 * width:
        raise Wrong(
            f"The roll is off by {error:.0f}°, with an interval of ±{width:.0f}°. Turn further."
        )
    return (
        f"Off by {error:.0f}°, with an interval of ±{width:.0f}°. "
        "It cannot doubt what it never met."
    )


def corner_box(function: Any) -> str:
    slips = {
        "x and y are the centre here, not the top-left corner.": [200, 50, 240, 90],
        "Those are still shares of the image. Multiply by its size.": [0.45, 0.15, 0.55, 0.35],
        "The image's shape is (height, width), in that order.": [90, 60, 110, 140],
    }
    compare(attempt(function, 0.5, 0.25, 0.1, 0.2, (200, 400)), [180, 30, 220, 70], slips)
    return "Draw a few converted boxes before you trust a thousand."


def unnoticed_labels(answer: Any) -> str:
    true = np.random.default_rng(0).uniform(-1, 1, (100, 3)) * [20, 80, 15]
    labels = true * [1, numbers(answer, within=(-3, 3)), 1]
    if faults := label_faults(true, labels):
        raise Wrong(f"That was noticed: {faults[0]}")
    if (error := angle_errors(labels, true)[:, 1].mean()) <= 15:
        raise Wrong(f"The labels are off by only {error:.1f}°. Go further from 1.")
    return "No check can know every mistake. Look at some faces with their labels drawn on."


CHECKS = {
    "11.1": choice(
        "b",
        a="The posterior is raised to the fourth power. Normalising cannot undo that.",
        b="Four times the evidence is a quarter of the variance. Correlated patches do just this.",
        c="Near its peak the posterior is a Gaussian. It is the variance that falls four times.",
    ),
    "11.2": closest_site,
    "11.3": dazzled_patch,
    "12.1": choice(
        "b",
        a="PCC compares the error with the spread of the truth. Which of those has changed?",
        b="The errors are the same size, but there is far less spread to explain.",
        c="Each face's error has the same size as before, so their mean has too.",
    ),
    "12.2": correlation,
    "12.3": correlated_but_wrong,
    "13.1": choice(
        "a",
        a="Every face gets too wide an interval or too narrow a one. Check coverage by subgroup.",
        b=(
            "The one width must be wide enough for most of the poor faces. "
            "How do sharp ones fare in it?"
        ),
        c="It holds on the whole mix. The poor faces supply nearly all of the misses.",
    ),
    "13.2": widening,
    "13.3": confidently_wrong,
    "14.1": choice(
        "a",
        a="The library applies the orientation tag first, so boxes always refer to what you see.",
        b="That is what a reader that ignores the orientation tag would need. Ours applies it.",
        c="A box is only four numbers, so the library cannot tell which picture you measured.",
    ),
    "14.2": corner_box,
    "14.3": unnoticed_labels,
}
