"""Checks for notebooks 03 to 05."""

from dataclasses import replace
from typing import Any

import numpy as np

from headpose_lib.course.checking import Wrong, attempt, choice, compare, numbers
from headpose_lib.methods import contrastive
from headpose_lib.methods.rbm import RBM, Conditional, sigmoid
from headpose_lib.methods.rbm_model import TUNED


def _random(*shapes: tuple[int, ...]) -> list[np.ndarray]:
    rng = np.random.default_rng(0)
    return [rng.normal(size=shape) for shape in shapes]


def hidden_probability(function: Any) -> str:
    x, image, w_x, w_image, b = arguments = _random((4, 2), (4, 5), (2, 3), (5, 3), (3,))
    z = x @ w_x + image @ w_image + b
    slips = {
        "That is the total input z. Pass it through the sigmoid.": z,
        "That is the probability of being off. Check the sign inside the exponential.": sigmoid(-z),
        "The hidden bias b is missing.": sigmoid(z - b),
        "The image has no say in your version.": sigmoid(x @ w_x + b),
    }
    compare(attempt(function, *arguments), sigmoid(z), slips)
    return "Image and landmarks simply add their inputs."


def _has_valley(factor: float) -> bool:
    rng, centres = np.random.default_rng(0), np.array([[-4.0, -2.0], [0.0, 3.0], [4.0, -2.0]])
    x, image = (
        factor * (centres[rng.integers(3, size=2000)] + rng.normal(size=(2000, 2))).T[..., None]
    )
    rbm = RBM.random(1, 1, 12, rng, size=0.3)
    schedule = replace(TUNED, epochs=60, clamped=False, rate=0.03, decay=0, dropout=0)
    list(contrastive.train(rbm, x, image, schedule, rng))
    left, middle, right = rbm.given(factor * centres[:1, 1:]).log_density(factor * centres[:, :1])
    return bool(middle < min(left, right) - 0.05)


def merged_peaks(answer: Any) -> str:
    factor = numbers(answer, within=(0.05, 1))
    if _has_valley(factor):
        raise Wrong(f"The peaks are {8 * factor:.1f} apart, with a valley still between. Go lower.")
    if not _has_valley(2 * factor):
        raise Wrong("The valley is gone, but it is gone at twice that factor too. Go higher.")
    return "No peak can be narrower than 1, so the scale of the data is a setting that matters."


def step_variance(function: Any) -> str:
    z, w_x = _random((4, 3), (2, 3))
    p = sigmoid(z)
    coins = p * (1 - p)
    slips = {
        "That is the coins' part. Eq. 10 adds noise of its own.": coins @ w_x.T**2,
        "Multiplying by a weight multiplies the variance by its square.": 1 + coins @ w_x.T,
        "That is the standard deviation. Return its square.": np.sqrt(1 + coins @ w_x.T**2),
    }
    compare(attempt(function, p, w_x), 1 + coins @ w_x.T**2, slips)
    return "It is never below 1, however clear the image. Notebook 13 comes back to that."


def lonely_mean(answer: Any) -> str:
    samples = numbers(answer, (6,), (-10, 10))
    if (gap := np.abs(samples - samples.mean()).min()) <= 3:
        raise Wrong(
            f"Eq. 9 picks their mean, {samples.mean():.1f}, "
            f"and one sample is only {gap:.1f} from it."
        )
    return "Unsure between two profiles, the KL method answers frontal, which no sample suggested."


def pull_on_shape(function: Any) -> str:
    pull, matrix, basis = _random((5, 2), (2, 3), (4, 5, 3))
    expected = np.einsum("dc,cj,kdj->k", pull, matrix, basis)
    slips = {
        "You left out M, and used the basis as if it were seen from the front.": np.einsum(
            "dc,kdc->k", pull, basis[..., :2]
        ),
        "Add up over the points; do not average.": expected / 5,
        "The sign is reversed. We climb, so follow the pull.": -expected,
    }
    compare(attempt(function, pull, matrix, basis), expected, slips)
    return "Each coefficient is pulled as far as its own movement agrees with the springs."


def lower_peak(answer: Any) -> str:
    x = numbers(answer, within=(-5, 5)) + np.array([[0], [0.3]])
    rbm = Conditional(np.array([-3.0]), np.array([[6.0]]), np.array([[1.0]]))
    for _ in range(200):
        x = x + 0.2 * rbm.gradient(x)
    if x[0, 0] > 0:
        raise Wrong("From there it climbs to +3, which the positive bias makes the higher peak.")
    if x[1, 0] < 0:
        raise Wrong("Both starts end at −3. The divide is where Eq. 16 is zero, between the peaks.")
    return "It stopped at −3, though the peak at +3 is higher. The start decides."


CHECKS = {
    "03.1": choice(
        "b",
        a="The pixel reaches the hidden units only as I times W. What does flipping W do to that?",
        b=(
            "Clamped, the image only adds I times W to the hidden biases, "
            "so −W treats bright as dark."
        ),
        c=(
            "The weights for x are unchanged, "
            "so the machine can still make every shape that it could."
        ),
    ),
    "03.2": hidden_probability,
    "03.3": merged_peaks,
    "04.1": choice(
        "c",
        a="Nothing in Eq. 9 prefers a frontal pose. Which part of the split sum holds the pose?",
        b="Fresh samples would have a noisier mean, but here the mean stays where it is.",
        c="The spread only adds a constant to the cost.",
    ),
    "04.2": step_variance,
    "04.3": lonely_mean,
    "05.1": choice(
        "c",
        a="Each step multiplies x by 1 − rate × k. Work that number out.",
        b="It does swing. But each step multiplies x by 1 − rate × k: is that within ±1?",
        c=(
            "Each step multiplies x by −1.5. "
            "That is why our ascent halves its rate on going downhill."
        ),
    ),
    "05.2": pull_on_shape,
    "05.3": lower_peak,
}
