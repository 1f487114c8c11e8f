"""What `tcdcn` is taught: its auxiliary tasks, when each stops, and the training's settings."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from headpose_lib.data.cropping import CropSettings, box_sizes
from headpose_lib.geometry import bounding_boxes
from headpose_lib.methods.settings import (
    Components,
    Count,
    CropSize,
    Jitter,
    Margin,
    NonNegative,
    Positive,
    Range,
    Share,
)

TASKS = {"turn": 5, "nod": 3, "open mouth": 2}  # and the number of classes of each
_TURN_EDGES, _NOD_EDGES = (-45, -15, 15, 45), (-12, 5)  # between the classes, in degrees
_UPPER_LIP, _LOWER_LIP = 62, 66  # the middles of their inner edges, among the 68 points
_OPEN_GAP = 0.04  # between those, as a share of the face's size


@dataclass(frozen=True)
class TCDCNSettings:
    """The network's training settings. An epoch shows each face and its mirror image once."""

    epochs: Count = 45
    rate: Positive = 0.005
    decay: NonNegative = 0.1
    task_weight: NonNegative = 0.01
    patience: Annotated[int, Range(least=0)] = 6
    validation: Share = 0.08  # the share of people or photos that early stopping watches
    size: CropSize = 32
    margin: Margin = 1.1
    jitter: Jitter = 0.025
    components: Components = 12

    @property
    def crop(self) -> CropSettings:
        """What the network sees."""
        return CropSettings(size=self.size, margin=self.margin)


def task_labels(angles: np.ndarray, points68: np.ndarray) -> np.ndarray:
    """Each face's class in each auxiliary task, (N, 3)."""
    turn = np.digitize(angles[:, 1], _TURN_EDGES)
    nod = np.digitize(angles[:, 0], _NOD_EDGES)
    gap = np.linalg.norm(points68[:, _UPPER_LIP] - points68[:, _LOWER_LIP], axis=1)
    open_mouth = gap > _OPEN_GAP * box_sizes(bounding_boxes(points68))
    return np.stack([turn, nod, open_mouth], axis=1)


def should_stop(losses: np.ndarray, patience: int) -> bool:
    """Task-wise early stopping: has this task's validation loss gone that long without a low?"""
    return bool(len(losses) - 1 - np.argmin(losses) >= patience)
