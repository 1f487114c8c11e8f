"""Hair and beards, in the head's frame: x across, y down, z back, in face sizes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator

from headpose_lib.data.synthetic import head_surface as head

_STRANDS = 90  # around the head
_AXIS = float(head.CENTRE[2])  # the depth of the upright line through the skull


@dataclass(frozen=True, eq=False)
class Strands:
    """Hair's colour, in lighter and darker streaks that run down from the crown."""

    tones: np.ndarray  # (3, _STRANDS)

    @classmethod
    def random(cls, colour: np.ndarray, rng: Generator) -> Self:
        """Streaks about one RGB colour."""
        return cls(np.outer(colour + 8, rng.uniform(0.7, 1.25, _STRANDS)).astype(np.float32))

    def colours(self, points: np.ndarray) -> np.ndarray:
        """The (3, P) colours of hair at (3, P) points."""
        turns = np.arctan2(points[0], points[2] - _AXIS) / (2 * np.pi)
        return self.tones.take(((turns + 0.5) * (_STRANDS - 1)).astype(int), axis=1)


def scalp(surface: head.Surface, long_hair: bool, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """How fully hair covers each point, from 0 to 1, and by what share it swells the skull."""
    x, y, z = surface.points
    fringe, nape = rng.uniform(-0.84, -0.6), rng.uniform(0.1, 0.4)
    parting, sweep = rng.normal(0, 0.15), rng.uniform(0, 0.55 if long_hair else 0.2)
    temple = 0.12 if long_hair else rng.uniform(0.18, 0.3)
    behind = ((z - temple) / 0.4).clip(0, 1)
    hairline = fringe + sweep * np.abs(x - parting).clip(max=0.5) + behind * (nape - fringe)
    inside = (hairline - y) * (surface.parts == head.SKIN)
    cover = np.maximum((inside / 0.04).clip(0, 1), long_hair & (surface.parts == head.EAR))
    thickness = rng.uniform(0.08, 0.14) if long_hair else rng.uniform(0, 0.18)
    tufts = 1 + rng.uniform(0, 0.3) * np.sin(rng.uniform(6, 14) * x + 9 * z + rng.uniform(0, 7))
    return cover, thickness * tufts * (inside / 0.3).clip(0, 1)


def beard(surface: head.Surface, rng: Generator) -> np.ndarray:
    """How fully a beard and moustache cover each point: from stubble to a full one, or a goatee."""
    x, y, z = surface.points
    width = rng.choice([0.24, 1.0], p=[0.3, 0.7]).item()
    top = rng.uniform(0.04, 0.09) + 0.07 * (np.abs(x) / 0.3).clip(max=1) - 1.2 * (z - 0.15).clip(0)
    inside = np.minimum(np.minimum(y - top, width - np.abs(x)), 0.45 - z)
    return rng.uniform(0.45, 0.95) * (inside / 0.05).clip(0, 1) * (surface.parts == head.SKIN)


def curtain(size: int, rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    """The (3, P) points and normals of long hair, which hangs around the back and the sides."""
    opening, end, flare = rng.uniform(1.25, 1.6), rng.uniform(0.3, 0.8), rng.uniform(-0.15, 0.03)
    around = np.linspace(opening, 2 * np.pi - opening, 4 * size, dtype=np.float32)
    down = np.linspace(0, 1, round(1.5 * size), dtype=np.float32)[:, None]
    swell = 1 + flare * down + 0.14 * np.tanh(5 * down)
    x, z = 0.6 * swell * np.sin(around), _AXIS - 0.68 * swell * np.cos(around)
    y = -0.35 + down * (end + 0.35 + 0.04 * np.sin(9 * around))
    points = np.stack([x, y, z]).reshape(3, -1)
    normals = np.stack([np.sin(around), np.zeros_like(around), -np.cos(around)])
    return points, np.tile(normals, len(down))
