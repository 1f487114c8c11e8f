"""Splits that keep each person or photo on one side."""

import numpy as np

from headpose_lib.data.faces import Faces, lottery
from headpose_lib.errors import HeadposeError

SPLITS = ("train", "validation", "test")


def fixed_split(groups: np.ndarray, shares: tuple[float, float] = (0.7, 0.1)) -> np.ndarray:
    """The split of each face, given the shares for training and validation.

    It depends on the group's name alone, so a partial copy of a set splits as the whole does.
    """
    return np.array(SPLITS)[np.searchsorted(np.cumsum(shares), lottery(groups, "split"))]


def hold_out(faces: Faces, share: float = 0.2, seed: int = 0) -> tuple[Faces, Faces]:
    """The kept and the held-out faces. Each side gets at least one group, however few there are."""
    groups = np.unique(faces.groups)
    if len(groups) < 2:
        raise HeadposeError(
            f"{faces.name} has only one person or photo, so none can be held out. Add another."
        )
    count = np.clip(round(share * len(groups)), 1, len(groups) - 1)
    held = np.isin(faces.groups, np.random.default_rng(seed).permutation(groups)[:count])
    return faces[~held], faces[held]
