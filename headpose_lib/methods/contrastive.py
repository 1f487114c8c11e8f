"""Contrastive divergence: make the data more probable, and the RBM's own samples less."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from headpose_lib.methods.rbm import RBM
from headpose_lib.methods.settings import Count, NonNegative, Positive, Share

Rng = np.random.Generator
Update = Callable[[list[np.ndarray], float], list[np.ndarray]]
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
    """CD-k for log p(x, I), as published: the chain starts at the data and redraws x and I."""
    p_data = p = rbm.given(image).hidden_probability(x)
    for _ in range(steps):
        h = (rng.random(p.shape, np.float32) < p).astype(np.float32)
        dream_x = h @ rbm.w_x.T + rbm.a_x + rng.standard_normal(x.shape, np.float32)
        dream_image = rbm.image_mean(h) + rng.standard_normal(image.shape, np.float32)
        p = rbm.given(dream_image).hidden_probability(dream_x)
    return RBM(
        (x - dream_x).mean(axis=0),
        (image - dream_image).mean(axis=0),
        (p_data - p).mean(axis=0),
        (x.T @ p_data - dream_x.T @ p) / len(x),
        np.vstack([image, dream_image]).T @ (np.vstack([p_data, -p]) / len(x)),
    )


def clamped_gradient(rbm: RBM, x: np.ndarray, image: np.ndarray, steps: int, rng: Rng) -> RBM:
    """CD-k for log p(x | I): the image stays, and the chain starts where inference will start."""
    given = rbm.given(image)
    dream = np.zeros_like(x)
    for _ in range(steps):
        uniform = rng.random(given.bias.shape, np.float32)
        dream = given.gibbs_step(dream, uniform, rng.standard_normal(x.shape, np.float32))
    p_data, p = given.hidden_probability(x), given.hidden_probability(dream)
    return RBM(
        (x - dream).mean(axis=0),
        np.zeros_like(rbm.a_image),
        (p_data - p).mean(axis=0),
        (x.T @ p_data - dream.T @ p) / len(x),
        image.T @ ((p_data - p) / len(x)),
    )


def train(
    rbm: RBM, x: np.ndarray, image: np.ndarray, schedule: Schedule, rng: Rng
) -> Iterator[float]:
    """Change the RBM in place, yielding after each epoch its `landmark_error` on some examples."""
    gradient_of = clamped_gradient if schedule.clamped else joint_gradient
    parameters = list(vars(rbm).values())
    update = {"momentum": momentum, "adam": adam}[schedule.optimiser](parameters)
    watched = rng.permutation(len(x))[:_WATCHED]
    for epoch in range(schedule.epochs):
        batches = np.array_split(rng.permutation(len(x)), max(1, len(x) // schedule.batch))
        for done, rows in enumerate(batches):
            rate = schedule.rate * (1 - (epoch + done / len(batches)) / schedule.epochs)
            seen = image[rows]
            if schedule.dropout:
                seen *= rng.random(seen.shape, np.float32) > schedule.dropout
                seen /= 1 - schedule.dropout
            gradient = gradient_of(rbm, x[rows], seen, schedule.gibbs_steps, rng)
            changes = update(list(vars(gradient).values()), rate)
            for parameter, change in zip(parameters, changes, strict=True):
                parameter += change
                if parameter.ndim == 2:
                    parameter *= 1 - rate * schedule.decay
        yield landmark_error(rbm, x[watched], image[watched])


def landmark_error(rbm: RBM, x: np.ndarray, image: np.ndarray) -> float:
    """How far the x found from the image alone is from the true x. The mean shape scores 1."""
    return float(np.abs(rbm.given(image).mode(10) - x).mean() / np.abs(x).mean())


def momentum(parameters: list[np.ndarray], keep: float = 0.9) -> Update:
    """Steps along a running sum of the gradients."""
    velocities = [np.zeros_like(p) for p in parameters]

    def update(gradients: list[np.ndarray], rate: float) -> list[np.ndarray]:
        for velocity, gradient in zip(velocities, gradients, strict=True):
            velocity *= keep
            velocity += gradient
        return [rate * velocity for velocity in velocities]

    return update


def adam(parameters: list[np.ndarray]) -> Update:
    """Momentum, with each parameter's step divided by its gradients' recent size."""
    smooth, squares, count = momentum(parameters), [np.zeros_like(p) for p in parameters], 0

    def update(gradients: list[np.ndarray], rate: float) -> list[np.ndarray]:
        nonlocal count
        count += 1
        steps = smooth(gradients, rate * (1 - 0.99**count) ** 0.5 / (1 - 0.9**count))
        for step, square, gradient in zip(steps, squares, gradients, strict=True):
            square *= 0.99
            square += gradient * gradient
            step /= np.sqrt(square + 1e-12)  # the sums' factors, 10 and √100, cancel
        return steps

    return update
