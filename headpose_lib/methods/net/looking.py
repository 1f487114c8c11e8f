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
# A box this far off, in face sizes, shows the face too poorly for the first look to count at all.
_FAR_OFF, _THIRD_SHARE = (0.09, 0.15), 0.6
_UPRIGHT = 40  # degrees of tilt that the network reads as well as none
# With less doubt than this, in radians, and a higher face logit, the first look's tilt is believed.
_DOUBTFUL, _SURELY_A_FACE = 0.075, 7
_SEARCHED_TILTS = np.array([45, 90, 135, 180, -135, -90, -45])
# A look costs the logarithm of its doubt, less this share of its face logit. Most heads are
# upright, so the unturned look has a head start, and it costs more to lean past `_OVERTURNED`.
_PER_LOGIT, _HEAD_START, _OVERTURNED, _OVERTURNED_COST = 0.4, 1.0, 70, 0.4
_HIGHEST_COST = -3.0  # of a turned look: one of seven turns of a wall may be a little like a face
_WITH_A_CHANCE = 2.0  # the most by which a glance may cost more than the best
_SAME_TILT = 20  # degrees

See = Callable[[np.ndarray], PoseDistribution]  # from views


def middle(crops: np.ndarray) -> np.ndarray:
    """Each crop's first view."""
    border = round(crops.shape[1] * (1 - 1 / CROP_PER_VIEW) / 2)
    return np.ascontiguousarray(crops[:, border:-border, border:-border])


@dataclass(frozen=True)
class Looking:
    """The ways of using one network."""

    look: See  # at views, and at their mirror images
    glance: See  # at the views alone
    settings: NetSettings

    def at_any_tilt(self, crops: np.ndarray) -> PoseDistribution:
        """The belief about crops whose faces may be any way up."""
        first = self.look(middle(crops))
        tilts = first.tilt
        unsure = (first.doubt > _DOUBTFUL) | (first.face_logit < _SURELY_A_FACE)
        if len(rows := np.flatnonzero(unsure)):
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
        """Each face's tilt according to the surest of the first look and several turned glances.

        Where one of the best two disagrees with the first look, it is followed up: the face is
        righted as it says, and gets a whole look.
        """
        count, turns = len(crops), len(_SEARCHED_TILTS)
        glanced = self._tried(self.glance, crops.repeat(turns, 0), np.tile(_SEARCHED_TILTS, count))
        tilts = np.c_[first.tilt, glanced[0].reshape(count, turns)]
        to_beat = np.minimum(_cost(first, first.tilt) - _HEAD_START, _HIGHEST_COST)
        costs = np.c_[to_beat, glanced[1].reshape(count, turns)]
        best, second_best = np.sort(costs, axis=1).T[:2, :, None]
        has_chance = costs <= np.minimum(second_best, best + _WITH_A_CHANCE)
        rows, columns = np.nonzero(has_chance & (np.abs(wrap(tilts - tilts[:, :1])) > _SAME_TILT))
        if len(rows):
            tilts[rows, columns], looked = self._tried(self.look, crops[rows], tilts[rows, columns])
            costs[rows, columns] = (costs[rows, columns] + 2 * looked) / 3  # a look is two glances
        return tilts[np.arange(count), costs.argmin(axis=1)]

    def _tried(self, see: See, crops: np.ndarray, tilts: np.ndarray) -> tuple[np.ndarray, ...]:
        """Right each crop by a guess at its tilt. What tilt does it then read, and at what cost?"""
        seen = see(middle(self._righted(crops, tilts)))
        read = wrap(tilts + seen.tilt)
        return read, _cost(seen, read)

    def _righted(self, crops: np.ndarray, tilts: np.ndarray) -> np.ndarray:
        framing = self.settings.crop
        box = framing.to_pixels(np.array([-0.5, -0.5, 0.5, 0.5]))
        pairs = zip(crops, tilts, strict=True)
        return np.array([crop(one, box, framing, turn=-tilt) for one, tilt in pairs])

    def _again(self, crops: np.ndarray, first: PoseDistribution) -> PoseDistribution:
        """Where the box fits badly, add a look through a box around the first one's landmarks.

        Where it is far off, add a glance through the second's. The spreads move only half of the
        way even then: the network takes a tight box for evidence, and these are its own guesses.
        """
        boxes = bounding_boxes(first.landmarks)
        misfit = np.maximum(np.abs(box_centres(boxes)).max(1), np.abs(np.log(box_sizes(boxes))) / 2)
        in_spreads = misfit / np.maximum(first.landmark_spread, _LEAST_SPREAD)
        shares = np.interp(in_spreads, _MISFITS, (0, _SECOND_SHARE))
        if not len(rows := np.flatnonzero(shares)):
            return first
        second = self._through_landmarks(self.look, crops[rows], first[rows])
        belief = first[rows].towards(second, shares[rows])
        far_off = np.interp(misfit[rows], _FAR_OFF, (0, 1)) * shares[rows] / _SECOND_SHARE
        if len(far := np.flatnonzero(far_off)):
            third = self._through_landmarks(self.glance, crops[rows[far]], second[far])
            closer = second[far].towards(third, np.full(len(far), _THIRD_SHARE))
            moved = belief[far].towards(closer, far_off[far])
            spread = moved.spread * (closer.spread / moved.spread) ** (far_off[far, None] / 2)
            belief = belief.with_rows(far, replace(moved, spread=spread))
        return first.with_rows(rows, belief)

    def _through_landmarks(
        self, see: See, crops: np.ndarray, earlier: PoseDistribution
    ) -> PoseDistribution:
        boxes = bounding_boxes(earlier.landmarks)
        seen = see(crop_all(crops, self.settings.crop.to_pixels(boxes), self.settings.view))
        return replace(seen, landmarks=to_image(seen.landmarks, boxes))


def _cost(belief: PoseDistribution, tilts: np.ndarray) -> np.ndarray:
    leaning = _OVERTURNED_COST * (np.abs(tilts) > _OVERTURNED)
    return np.log(belief.doubt) - _PER_LOGIT * belief.face_logit + leaning
