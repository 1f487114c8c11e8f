"""Notice a cut: a frame that does not follow from the one before."""

from collections import deque
from statistics import median

import cv2
import numpy as np

_THUMBNAIL = 48, 27
_SAMPLES = 4  # pixels along each side of a thumbnail's one; reading all of them would be slow
# At a cut, most of the picture changes, unlike when a hand passes. The two pictures hardly
# correlate, unlike when a lamp is lit. If they do a little, the change is sudden, unlike in a pan.
_LEAST_CHANGE = 6  # grey levels, at the median pixel
_UNRELATED, _RELATED = 0.25, 0.7
_SUDDEN, _RECENT_FRAMES = 3, 5


class Cuts:
    """Watches one frame after another."""

    def __init__(self) -> None:
        self._shape: tuple[int, ...] = ()
        self._last: np.ndarray = np.empty(0)
        self._changes = deque([0.0], maxlen=_RECENT_FRAMES)

    def is_cut(self, frame: np.ndarray) -> bool:
        """Does this frame begin a scene? The first one does."""
        step = max(1, min(np.floor_divide(frame.shape[1::-1], _THUMBNAIL)) // _SAMPLES)
        now = cv2.resize(frame[::step, ::step], _THUMBNAIL, interpolation=cv2.INTER_AREA)
        now = now.reshape(-1, 3).astype(float)
        before, shape = self._last, self._shape
        self._last, self._shape = now, frame.shape
        if shape != frame.shape:
            return True
        change, usual = float(np.median(np.abs(now - before).mean(axis=1))), median(self._changes)
        self._changes.append(change)
        most_alike = _RELATED if change > _SUDDEN * usual else _UNRELATED
        return change > _LEAST_CHANGE and _correlation(now, before) < most_alike


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Of two pictures' (N, 3) colours. It is 0 if either is blank."""
    a, b = ((one - one.mean(axis=0)).ravel() for one in (first, second))
    lengths = np.linalg.norm(a) * np.linalg.norm(b)
    return float(a @ b / lengths) if lengths else 0.0
