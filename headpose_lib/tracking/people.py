"""Which face is whose, from frame to frame: by place and motion, and never by looks."""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from headpose_lib.data.cropping import box_centres, box_sizes, square_boxes

_REMEMBERED = 3.0  # seconds for which someone who is hidden keeps their number
_BELIEVED = 1.5  # seconds for which a doubtful face is followed, after it was last a sure one
_SPEED_MEMORY = 0.15  # seconds over which a velocity is averaged
_COASTING = 1.5  # seconds, after which a hidden person is no longer thought to be moving on
# How far from its expected place a face may be, in its sizes: at once, and more for each second.
_REACH, _REACH_PER_SECOND = 0.9, 2.0
_MOST_GROWTH = 1.7
_CROWDED = 0.9  # face sizes. Two people this close may be mixed up, so their velocities are kept.
_IMPOSSIBLE = 1e6


@dataclass(eq=False)
class Person:
    """One track."""

    number: int
    centre: np.ndarray  # of the face when it was last seen, in pixels
    size: float
    nose: np.ndarray  # its unit direction
    seen: float  # the time
    sure: float  # the last time that it was a face beyond doubt
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))  # pixels a second
    sightings: int = 1

    def expected_centre(self, time: float) -> np.ndarray:
        """Where the face would be, had it moved on as it was."""
        return self.centre + self.velocity * min(time - self.seen, _COASTING)

    def move(self, time: float, centre: np.ndarray, size: float, is_alone: bool) -> None:
        """Take in a new sighting."""
        if is_alone:
            weight = max(-np.expm1((self.seen - time) / _SPEED_MEMORY), 1 / self.sightings)
            self.velocity += weight * ((centre - self.centre) / (time - self.seen) - self.velocity)
        self.centre, self.size, self.seen = centre, size, time
        self.sightings += 1


class People:
    """Everyone who is in view, or was a moment ago. Times must rise."""

    def __init__(self) -> None:
        self.present: list[Person] = []
        self._count = 0

    def forget_all(self) -> None:
        """End every track. Their numbers are not used again."""
        self.present = []

    def expected_boxes(self, time: float) -> np.ndarray:
        """Where to look for each of them, (N, 4)."""
        self.present = [one for one in self.present if time - one.seen <= _REMEMBERED]
        centres = np.reshape([one.expected_centre(time) for one in self.present], (-1, 2))
        return square_boxes(centres, np.array([one.size for one in self.present]))

    def identify(
        self, time: float, boxes: np.ndarray, noses: np.ndarray, is_sure: np.ndarray
    ) -> np.ndarray:
        """The track number of each of a frame's distinct faces.

        Only a sure face starts a track. A doubtful one that is nobody's gets −1.
        """
        expected, centres, sizes = self.expected_boxes(time), box_centres(boxes), box_sizes(boxes)
        apart = np.linalg.norm(box_centres(expected)[:, None] - centres, axis=-1)
        apart /= box_sizes(expected)[:, None]
        costs = self._costs(time, apart, sizes, noses, is_sure)
        numbers = np.full(len(boxes), -1)
        for index, row in zip(*linear_sum_assignment(costs), strict=True):
            if costs[index, row] < _IMPOSSIBLE:
                person = self.present[index]
                is_alone = np.count_nonzero(apart[:, row] < _CROWDED) <= 1
                person.move(time, centres[row], sizes[row], is_alone)
                person.nose, person.sure = noses[row], time if is_sure[row] else person.sure
                numbers[row] = person.number
        for row in np.flatnonzero((numbers < 0) & is_sure):
            numbers[row] = self._count
            self.present.append(
                Person(self._count, centres[row], sizes[row], noses[row], seen=time, sure=time)
            )
            self._count += 1
        return numbers

    def _costs(
        self,
        time: float,
        apart: np.ndarray,
        sizes: np.ndarray,
        noses: np.ndarray,
        is_sure: np.ndarray,
    ) -> np.ndarray:
        """How badly each face, in a column, continues each person's track."""
        costs = np.empty(apart.shape)
        for index, person in enumerate(self.present):
            absence, growth = time - person.seen, np.abs(np.log(sizes / person.size))
            turn = np.linalg.norm(noses - person.nose, axis=1)
            possible = apart[index] <= _REACH + _REACH_PER_SECOND * absence
            possible &= growth <= np.log(_MOST_GROWTH)
            possible &= is_sure | (time - person.sure <= _BELIEVED)
            cost = apart[index] + growth + turn + absence / _REMEMBERED
            costs[index] = np.where(possible, cost, _IMPOSSIBLE)
        return costs
