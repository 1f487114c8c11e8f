"""From a network's own sense of its error to 90% intervals, and to calling a crop no-face."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.data.faces import Faces
from headpose_lib.geometry import angle_errors, to_angles
from headpose_lib.methods.net.distribution import PoseDistribution

_COVERAGE = 0.9
_FEWEST_TO_NARROW = 5  # people or photos. Fewer may all happen to be easy ones.
_MOSTLY_LABELLED = 0.9  # the share of faces that must have an angle's label, to calibrate it
# The share of damaged validation faces that may be called no-face. The damage leaves little or
# nothing to see in about this many.
_REFUSED_FACES = 0.015


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibration:
    """What a network's outputs are worth."""

    widening: np.ndarray  # (3,): from an expected error to a 90% interval
    threshold: float  # on the face logit


def measured(belief: PoseDistribution, rotations: np.ndarray) -> Calibration:
    """The calibration that suits held-out faces, whose true rotations are (N, 3, 3)."""
    angles, expected_error = belief.summary()
    errors = angle_errors(angles, to_angles(Rotation.from_matrix(rotations)))
    return Calibration(
        widening=np.quantile(errors / expected_error, _COVERAGE, axis=0),
        threshold=float(np.quantile(belief.face_logit, _REFUSED_FACES)),
    )


def inherited(belief: PoseDistribution, intervals: np.ndarray, threshold: float) -> Calibration:
    """The calibration under which intervals are typically as wide as another network's.

    Fine-tuning makes a network surer of itself, so the other's own widening would be too little.
    """
    _, expected_error = belief.summary()
    return Calibration(widening=np.median(intervals / expected_error, axis=0), threshold=threshold)


def updated(old: Calibration, new: Calibration, validation: Faces) -> Calibration:
    """``new``, as far as its validation faces are enough to show it, or else ``old``."""
    people = len(set(validation.groups))
    labelled = np.isfinite(validation.angles).mean(axis=0) >= _MOSTLY_LABELLED
    widening = np.where(labelled, new.widening, old.widening)
    if people < _FEWEST_TO_NARROW:
        widening = np.maximum(widening, old.widening)
    shows_rare_cases = people >= 1 / _REFUSED_FACES
    return Calibration(
        widening=widening, threshold=new.threshold if shows_rare_cases else old.threshold
    )
