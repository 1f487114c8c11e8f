"""Notice labels that follow another convention, by comparing them with estimates."""

from itertools import combinations

import numpy as np

from headpose_lib.geometry import ANGLES

_MEANING = ("looks up", "turns the nose to the image's left", "is clockwise")
_FEWEST = 8  # faces, for a correlation to mean anything


def label_faults(estimated: np.ndarray, labels: np.ndarray) -> list[str]:
    """A sentence for each sign of radians, an opposite sign, or swapped columns."""
    faults = []
    known = np.isfinite(estimated) & np.isfinite(labels)
    largest = np.abs(labels[known]).max(initial=0)
    if (
        0 < largest <= np.pi
        and np.abs(estimated[known]).mean() > 5 * np.abs(labels[known]).mean() + 3
    ):
        faults.append(f"The labels look like radians: none exceeds {largest:.2f}. Use degrees.")
    agreement = np.array([[_agreement(e, label) for label in labels.T] for e in estimated.T])
    for index, angle in enumerate(ANGLES):
        if agreement[index, index] < -0.6:
            faults.append(
                f"The {angle} labels seem to have the opposite sign. Here positive {angle} "
                f"{_MEANING[index]}."
            )
    strength = np.abs(agreement)
    for a, b in combinations(range(3), 2):
        if min(strength[a, b], strength[b, a]) > max(
            0.7, strength[a, a] + 0.4, strength[b, b] + 0.4
        ):
            faults.append(f"The {ANGLES[a]} and {ANGLES[b]} labels seem to be swapped.")
    return faults


def _agreement(estimated: np.ndarray, labels: np.ndarray) -> float:
    """The correlation, or 0 where the faces are too few or too alike to tell."""
    known = np.isfinite(estimated + labels)
    estimated, labels = estimated[known], labels[known]
    if len(labels) < _FEWEST or estimated.std() < 3 or labels.std() == 0:
        return 0.0
    correlation = float(np.corrcoef(estimated, labels)[0, 1])
    return correlation if abs(correlation) * len(labels) ** 0.5 > 2.6 else 0.0
