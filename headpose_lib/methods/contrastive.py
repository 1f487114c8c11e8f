"""Contrastive divergence: make the data more probable, and the RBM's own samples less."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from headpose_lib.methods.optimisers import OPTIMISERS
from headpose_lib.methods.rbm import RBM
from headpose_lib.methods.settings import Count, NonNegative, Positive, Share

Rng = np.random.Generator
_WATCHED = 256  # examples behind each epoch's entry in the history


@dataclass(frozen=True)
class Schedule:
    """How an RBM is trained."""

    hidden: Count
    epochs: Count
    clamped: bool  # learn p(x | I), not p(x, I)
    gibbs_steps: Count
    optimiser: Literal["momentum", "adam"]
    rate: Positive  # at the start; it falls linearly to zero
    decay: NonNegative  # on the weights
    batch: Count
    dropout: Share  # the share of image units hidden from each example


def joint_gradient(rbm: RBM, x: np.ndarray, image: np.ndarray, steps: int, rng: Rng) -> RBM:
    """CD-k for log p(x, I), as published: the chain starts at the data and redraws x and I.

    Each parameter's gradient is the mean, over the data, of what it multiplies in Eq. 2, less the
    same mean over the RBM's dreams. The result holds each gradient under its parameter's name.
    """
    given = rbm.given(image)
    h_data = h_dream = given.hidden_probability(x)
    for _ in range(steps):
        h = draw_hidden(h_dream, rng)
        x_dream = draw_visible(given.landmark_mean(h), rng)
        image_dream = draw_visible(rbm.image_mean(h), rng)
        h_dream = rbm.given(image_dream).hidden_probability(x_dream)
    count = len(x)
    return RBM(
        a_x=(x - x_dream).mean(axis=0),
        a_image=(image - image_dream).mean(axis=0),
        b=(h_data - h_dream).mean(axis=0),
        w_x=(x.T @ h_data - x_dream.T @ h_dream) / count,
        w_image=(image.T @ h_data - image_dream.T @ h_dream) / count,
    )


def clamped_gradient(rbm: RBM, x: np.ndarray, image: np.ndarray, steps: int, rng: Rng) -> RBM:
    """CD-k for log p(x | I): the image stays, and the chain starts where inference will start.

    It is `joint_gradient` with the image as its own dream.
    """
    given = rbm.given(image)
    x_dream = np.zeros_like(x)
    for _ in range(steps):
        h = draw_hidden(given.hidden_probability(x_dream), rng)
        x_dream = draw_visible(given.landmark_mean(h), rng)
    h_data, h_dream = given.hidden_probability(x), given.hidden_probability(x_dream)
    count = len(x)
    return RBM(
        a_x=(x - x_dream).mean(axis=0),
        a_image=np.zeros_like(rbm.a_image),
        b=(h_data - h_dream).mean(axis=0),
        w_x=(x.T @ h_data - x_dream.T @ h_dream) / count,
        w_image=image.T @ ((h_data - h_dream) / count),
    )


def draw_hidden(probability: np.ndarray, rng: Rng) -> np.ndarray:
    """A draw from Eq. 11: each hidden unit is on with its own probability."""
    return (rng.random(probability.shape, np.float32) < probability).astype(np.float32)


def draw_visible(mean: np.ndarray, rng: Rng) -> np.ndarray:
    """A draw from Eq. 10: a Gaussian of unit variance."""
    return mean + rng.standard_normal(mean.shape, np.float32)


def with_dropout(image: np.ndarray, share: float, rng: Rng) -> np.ndarray:
    """The images with a random share of their units at zero, and the rest scaled to make up."""
    return image * (rng.random(image.shape, np.float32) > share) / (1 - share)


def train(
    rbm: RBM, x: np.ndarray, image: np.ndarray, schedule: Schedule, rng: Rng
) -> Iterator[float]:
    """Change the RBM in place, yielding after each epoch its `landmark_error` on some examples."""
    gradient_of = clamped_gradient if schedule.clamped else joint_gradient
    optimiser = OPTIMISERS[schedule.optimiser]
    optimisers = {name: optimiser(values) for name, values in rbm.parameters.items()}
    watched = rng.permutation(len(x))[:_WATCHED]
    for epoch in range(schedule.epochs):
        batches = np.array_split(rng.permutation(len(x)), max(1, len(x) // schedule.batch))
        for done, rows in enumerate(batches):
            rate = schedule.rate * (1 - (epoch + done / len(batches)) / schedule.epochs)
            seen = image[rows]
            if schedule.dropout:
                seen = with_dropout(seen, schedule.dropout, rng)
            gradient = gradient_of(rbm, x[rows], seen, schedule.gibbs_steps, rng).parameters
            for name, values in rbm.parameters.items():
                values += optimisers[name].step(gradient[name], rate)
            for weights in (rbm.w_x, rbm.w_image):
                weights *= 1 - rate * schedule.decay
        yield landmark_error(rbm, x[watched], image[watched])


def landmark_error(rbm: RBM, x: np.ndarray, image: np.ndarray) -> float:
    """How far the x found from the image alone is from the true x. The mean shape scores 1."""
    return float(np.abs(rbm.given(image).mode(10) - x).mean() / np.abs(x).mean())
