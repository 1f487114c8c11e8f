"""Harsh light: a lamp or sun from any side, a shadow across the scene, and a careless exposure."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

_SHADOW = 0.5  # the chance that something casts one across the picture
_MID_GREY = 125  # the camera adjusts its exposure part of the way to this


@dataclass(frozen=True, eq=False)
class Light:
    """One distant source, and the light that comes from all around."""

    direction: np.ndarray  # (3,) towards the source, in the camera's frame
    ambient: float
    strength: float

    @classmethod
    def random(cls, rng: Generator) -> Self:
        """Mostly from above, and often from far to one side."""
        direction = np.array([rng.normal(0, 1.0), rng.normal(-0.5, 0.6), -rng.uniform(0.4, 1)])
        ambient = rng.uniform(0.25, 0.6)
        strength = rng.uniform(1.0, 1.35) - ambient
        return cls(direction / np.linalg.norm(direction), ambient, strength)

    def on_head(self, normals: np.ndarray, rotation: np.ndarray) -> np.ndarray:
        """The brightness at each of a turned head's (3, P) normals, by Lambert's law."""
        lit = (self.direction @ rotation).astype(np.float32) @ normals
        # What comes from all around is brightest on the surfaces that face the camera.
        facing = -rotation[2].astype(np.float32) @ normals
        return self.ambient * (0.7 + 0.4 * facing) + self.strength * lit.clip(0)

    @property
    def on_body(self) -> float:
        """The brightness of something flat that is near the head."""
        return self.ambient + 0.55 * self.strength


def expose(image: np.ndarray, rng: Generator) -> np.ndarray:
    """The RGB bytes that a camera makes of a scene: shadowed, tinted, too bright or too dark."""
    side = len(image)
    if rng.random() < _SHADOW:
        cells = rng.standard_normal(tuple(rng.integers(2, 6, 2)), np.float32)
        field = cv2.resize(cells, (side, side), interpolation=cv2.INTER_CUBIC)
        shadow = (0.5 + 3 * field).clip(0, 1)
        image = image * (1.1 - rng.uniform(0.3, 0.55) * shadow)[..., None]
    middle = slice(side // 3, 2 * side // 3)
    metered = (_MID_GREY / image[middle, middle].mean()) ** 0.4
    warmth = rng.normal(0.01, 0.035)
    gains = metered * rng.uniform(0.8, 1.1) * np.array([1 + warmth, 1, 1 - warmth])
    haze = rng.uniform(0, 18)
    image = cv2.transform(image, np.column_stack([np.diag(gains), np.full(3, haze)]))
    return cv2.convertScaleAbs(cv2.GaussianBlur(image, (0, 0), side * rng.uniform(0.002, 0.008)))
