"""Where a network looks in a crop: again if the box fits badly, and turned if the face leans.

Every constant was chosen on validation faces.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from headpose_lib.data.cropping import box_centres, box_sizes, crop, crop_all, to_image
from headpose_lib.geometry import bounding_boxes
from headpose_lib.geometry.rotations import wrap
from headpose_lib.methods.net.distribution import PoseDistribution
from headpose_lib.methods.net.settings import CROP_PER_VIEW, NetSettings

# How far the box must be from the landmarks' own, in units of their spread, for a second look to
# begin to count, and to count for its full share. The spread has a floor, since a box that is only
# a little off gains nothing from a second look.
_MISFITS, _SECOND_SHARE, _LEAST_SPREAD = (1.4, 2.4), 0.7, 0.025
_UPRIGHT = 35  # degrees of tilt that the network reads as well as none
_DOUBTFUL = 0.05  # radians. With less doubt than this, the first look's tilt is believed.
_SEARCHED_TILTS = np.array([60, 120, 180, -120, -60])
_HEAD_START = 1.6  # a turned look must be this many times surer, since most faces are upright


def middle(crops: np.ndarray) -> np.ndarray:
    """Each crop's first view."""
    border = round(crops.shape[1] * (1 - 1 / CROP_PER_VIEW) / 2)
    return np.ascontiguousarray(crops[:, border:-border, border:-border])


@dataclass(frozen=True)
class Looking:
    """The ways of using one network."""

    look: Callable[[np.ndarray], PoseDistribution]  # at views
    settings: NetSettings

    def at_any_tilt(self, crops: np.ndarray) -> PoseDistribution:
        """The belief about crops whose faces may be any way up."""
        first = self.look(middle(crops))
        tilts = first.tilt
        if len(rows := np.flatnonzero(first.doubt > _DOUBTFUL)):
            tilts[rows] = self._searched_tilts(crops[rows], first[rows])
        return self.at_tilts(crops, tilts, first)

    def at_tilts(
        self, crops: np.ndarray, tilts: np.ndarray, first: PoseDistribution | None = None
    ) -> PoseDistribution:
        """The belief about faces whose tilt is roughly known. ``first`` saves a look."""
        tilts = np.where(np.abs(tilts) > _UPRIGHT, tilts, 0)
        if not len(rows := np.flatnonzero(tilts)):
            return self._again(crops, first or self.look(middle(crops)))
        crops = crops.copy()
        crops[rows] = self._righted(crops[rows], tilts[rows])
        if first is not None:
            first = first.with_rows(rows, self.look(middle(crops[rows])))
        return self._again(crops, first or self.look(middle(crops))).turned(tilts)

    def _searched_tilts(self, crops: np.ndarray, first: PoseDistribution) -> np.ndarray:
        """Each face's tilt according to the surest of several turned looks."""
        tried = np.tile(_SEARCHED_TILTS, len(crops))
        seen = self.look(middle(self._righted(crops.repeat(len(_SEARCHED_TILTS), axis=0), tried)))
        tilts = np.c_[first.tilt, wrap(tried + seen.tilt).reshape(len(crops), -1)]
        doubts = np.c_[first.doubt, seen.doubt.reshape(len(crops), -1)]
        doubts[np.abs(tilts) > 2 * _UPRIGHT] *= _HEAD_START
        return tilts[np.arange(len(crops)), doubts.argmin(axis=1)]

    def _righted(self, crops: np.ndarray, tilts: np.ndarray) -> np.ndarray:
        framing = self.settings.crop
        box = framing.to_pixels(np.array([-0.5, -0.5, 0.5, 0.5]))
        pairs = zip(crops, tilts, strict=True)
        return np.array([crop(one, box, framing, turn=-tilt) for one, tilt in pairs])

    def _again(self, crops: np.ndarray, first: PoseDistribution) -> PoseDistribution:
        """Where the box fits badly, add a look through a box around the first one's landmarks.

        It leaves the spreads alone: the network takes a tight box for evidence, and this one is
        only its own guess.
        """
        boxes = bounding_boxes(first.landmarks)
        misfit = np.maximum(np.abs(box_centres(boxes)).max(1), np.abs(np.log(box_sizes(boxes))) / 2)
        misfit /= np.maximum(first.landmark_spread, _LEAST_SPREAD)
        shares = np.interp(misfit, _MISFITS, (0, _SECOND_SHARE))
        if not len(rows := np.flatnonzero(shares)):
            return first
        in_pixels = self.settings.crop.to_pixels(boxes[rows])
        second = self.look(crop_all(crops[rows], in_pixels, self.settings.view))
        second = replace(second, landmarks=to_image(second.landmarks, boxes[rows]))
        return first.with_rows(rows, first[rows].towards(second, shares[rows]))
