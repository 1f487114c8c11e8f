"""The measures of Aghajanian and Prince, and their subset of faces that is uniform in yaw."""

import numpy as np

from headpose_lib.data import Faces
from headpose_lib.evaluation.intervals import bootstrap_mean

_FEWEST_IN_A_BAND = 5  # an almost empty band does not empty the others


def uniform_subset(yaws: np.ndarray, step: float = 20) -> np.ndarray:
    """The indices of equally many faces from each band of yaw that has any."""
    bands = np.digitize(yaws, np.arange(-90 + step, 90, step))
    members = [np.flatnonzero(bands == band) for band in np.unique(bands)]
    count = max(min(map(len, members)), _FEWEST_IN_A_BAND)
    return np.concatenate([indices[:count] for indices in members])


def yaw_figures(faces: Faces, estimated: np.ndarray) -> dict[str, float]:
    """The paper's two measures: Pearson's correlation and the mean absolute error."""
    true = faces.angles[:, 1]
    mae, low, high = bootstrap_mean(np.abs(estimated - true), faces.groups)
    pcc = np.corrcoef(estimated, true)[0, 1]
    return {"faces": len(faces), "pcc": pcc, "mae": mae, "low": low, "high": high}
