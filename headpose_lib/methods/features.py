"""What the classical methods see of a grey crop: its pixels, or the directions of its edges."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from headpose_lib.contrast import locally_normalised

ORIENTATIONS = 8
_CHUNK = 128  # crops at once; more would fall out of the processor's cache
# Floors under a contrast, so that dividing by it does not turn a flat area's noise into detail.
PIXEL_CONTRAST_FLOOR = 5  # grey levels
EDGE_CONTRAST_FLOOR = 0.02  # in the units of `orientation_maps`
CELL_WIDTH = 0.45  # of the Gaussian window over one cell, in cells
_SURROUND_WIDTH = 1.0  # of the window over the contrast around a cell
_LEAST_WEIGHT = 1e-6  # a window's tails are cut off here, since tiny floats are slow
_LEAST_VARIANCE = 1e-6  # so that a constant column has a unit too


def pixels(crops: np.ndarray) -> np.ndarray:
    """The raw grey levels of (N, S, S) crops, as (N, S²)."""
    return crops.reshape(len(crops), -1).astype(np.float32)


def contrast_normalised(images: np.ndarray, width: float) -> np.ndarray:
    """(N, S, S) images less their local mean, over their local contrast."""
    return locally_normalised(
        images, mean_width=width, contrast_width=width, floor=PIXEL_CONTRAST_FLOOR, reach=2.5
    )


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
    window[window < _LEAST_WEIGHT] = 0
    window /= window.sum(axis=1, keepdims=True)
    return window @ (maps.reshape(-1, size) @ window.T).reshape(*maps.shape[:-1], cells)


def gradients(crops: np.ndarray, cells: int = 10) -> np.ndarray:
    """Histograms of edge directions on a grid, each relative to the contrast around it.

    Light changes every pixel of a face but hardly changes where its edges run.
    """

    def describe(chunk: np.ndarray) -> np.ndarray:
        histograms = pooled(orientation_maps(chunk), cells, CELL_WIDTH)
        energy = (histograms**2).sum(axis=1, keepdims=True)
        contrast = np.sqrt(pooled(energy, cells, _SURROUND_WIDTH))
        return np.sqrt(histograms / (contrast + EDGE_CONTRAST_FLOOR)).reshape(len(chunk), -1)

    return np.concatenate([describe(crops[i : i + _CHUNK]) for i in range(0, len(crops), _CHUNK)])


FEATURES = {"pixels": pixels, "gradients": gradients}
FeatureName = Literal["pixels", "gradients"]


def feature_count(name: FeatureName, size: int) -> int:
    """How many features a crop of ``size`` pixels has."""
    return FEATURES[name](np.zeros((1, size, size), np.uint8)).shape[1]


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
        unit = deviation * np.sqrt(np.maximum(variance, _LEAST_VARIANCE))
        return cls(mean=mean.astype(np.float32), unit=unit.astype(np.float32))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Values in standard units."""
        return (values - self.mean) / self.unit

    def undo(self, values: np.ndarray) -> np.ndarray:
        """The inverse of `apply`."""
        return values * self.unit + self.mean
