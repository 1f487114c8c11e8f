"""What the classical methods see of a grey crop: its pixels, or the directions of its edges."""

from dataclasses import dataclass
from typing import Self

import numpy as np

ORIENTATIONS = 8
_CHUNK = 128  # crops at once; more would fall out of the processor's cache


def pixels(crops: np.ndarray) -> np.ndarray:
    """The raw grey levels of (N, S, S) crops, as (N, S²)."""
    return crops.reshape(len(crops), -1).astype(np.float32)


def orientation_maps(crops: np.ndarray) -> np.ndarray:
    """How strongly the brightness rises in each of 8 directions, (N, 8, S, S)."""
    dy, dx = np.gradient(np.sqrt(crops.astype(np.float32)), axis=(1, 2))
    angles = np.arange(ORIENTATIONS) * 2 * np.pi / ORIENTATIONS
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    along = directions @ np.stack([dx, dy], axis=1).reshape(len(crops), 2, -1)
    # Keep only what lies within 45° of each direction.
    along -= np.sqrt((dx * dx + dy * dy) / 2).reshape(len(crops), 1, -1)
    return np.maximum(along, 0, out=along).reshape(len(crops), ORIENTATIONS, *crops.shape[1:])


def pooled(maps: np.ndarray, cells: int, width: float) -> np.ndarray:
    """Square maps averaged onto a grid of cells, with Gaussian windows ``width`` cells wide."""
    size = maps.shape[-1]
    offsets = (np.arange(size) + 0.5) * cells / size - (np.arange(cells)[:, None] + 0.5)
    window = np.exp(-0.5 * (offsets / width) ** 2).astype(np.float32)
    window[window < 1e-6] = 0
    window /= window.sum(axis=1, keepdims=True)
    return window @ (maps.reshape(-1, size) @ window.T).reshape(*maps.shape[:-1], cells)


def gradients(crops: np.ndarray, cells: int = 10) -> np.ndarray:
    """Histograms of edge directions on a grid, each relative to the contrast around it.

    Light changes every pixel of a face but hardly changes where its edges run.
    """

    def describe(chunk: np.ndarray) -> np.ndarray:
        histograms = pooled(orientation_maps(chunk), cells, 0.45)
        contrast = np.sqrt(pooled((histograms**2).sum(axis=1, keepdims=True), cells, 1.0))
        return np.sqrt(histograms / (contrast + 0.02)).reshape(len(chunk), -1)

    return np.concatenate([describe(crops[i : i + _CHUNK]) for i in range(0, len(crops), _CHUNK)])


FEATURES = {"pixels": pixels, "gradients": gradients}


@dataclass(frozen=True, eq=False)
class Standardiser:
    """Values as deviations from their training mean, in chosen units."""

    mean: np.ndarray
    unit: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray, deviation: float = 1.0) -> Self:
        """The standardiser whose unit is ``deviation`` standard deviations of each column."""
        mean = values.mean(axis=0, dtype=float)
        variance = np.einsum("ni,ni->i", values, values, dtype=float) / len(values) - mean**2
        unit = deviation * np.sqrt(np.maximum(variance, 1e-6))
        return cls(mean.astype(np.float32), unit.astype(np.float32))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Values in standard units."""
        return (values - self.mean) / self.unit

    def undo(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `apply`."""
        return values * self.unit + self.mean
