"""`estimate`, the library's one call, and the `Poses` that it returns."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from headpose_lib.data.boxes import check_box
from headpose_lib.data.cropping import crop
from headpose_lib.data.images import Picture, read_image
from headpose_lib.data.table import BOX
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import ANGLES, to_rotation
from headpose_lib.methods import Method, load_method
from headpose_lib.threads import once

if TYPE_CHECKING:
    import pandas as pd

NUMBERS = (*BOX, *ANGLES, *(f"{angle}_pm90" for angle in ANGLES))
_NO_BOX = np.full(4, np.nan)


@dataclass(frozen=True, eq=False)
class Poses:
    """One row for each face. What a row lacks is NaN. Index it like an array."""

    boxes: np.ndarray  # (N, 4) x0, y0, x1, y1 in pixels
    angles: np.ndarray  # (N, 3) pitch, yaw, roll in degrees
    intervals: np.ndarray  # (N, 3) half-widths of 90% intervals
    status: np.ndarray  # (N,) "ok", "no-face" or "error"
    messages: np.ndarray  # (N,) the cause, where the status is not "ok"

    @property
    def rotation(self) -> Rotation:
        """The rotations from each head's frame to the camera's."""
        if np.isnan(self.angles).any():
            raise HeadposeError(
                'A rotation needs all three angles. Select rows with poses[poses.status == "ok"], '
                "from a method other than patch."
            )
        return to_rotation(self.angles)

    @property
    def numbers(self) -> np.ndarray:
        """Boxes, angles and intervals side by side, (N, 10)."""
        return np.hstack([self.boxes, self.angles, self.intervals])

    def to_frame(self) -> "pd.DataFrame":
        """A table with the command line's columns, less ``image``."""
        import pandas as pd

        table = pd.DataFrame(self.numbers, columns=NUMBERS)
        return table.assign(status=self.status, message=self.messages)

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, index: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    def __repr__(self) -> str:
        return self.to_frame().round(1).to_string(na_rep="", max_rows=60)

    def _repr_html_(self) -> str:
        return self.to_frame().round(1).to_html(na_rep="", max_rows=60)


@dataclass(frozen=True, eq=False)
class Cut:
    """A face on its way to a method: its crop, or the reason that there is none."""

    box: np.ndarray
    crop: np.ndarray | None = None
    status: str = "ok"
    message: str = ""

    @classmethod
    def failed(cls, error: Exception, box: np.ndarray | None = None) -> Self:
        """The row for an error."""
        return cls(box=_NO_BOX if box is None else box, status="error", message=str(error))


def estimate(
    image: Picture,
    boxes: ArrayLike | None = None,
    method: str | Method | None = None,
    model: str | Path | None = None,
) -> Poses:
    """The pose of each face in one image.

    ``image`` is a path, a PIL image, or an RGB or grey array of bytes or of floats from 0 to 1.
    ``boxes`` is one ``(x0, y0, x1, y1)`` or several. Without it the faces are detected, and an
    image with none gives one ``no-face`` row. ``method`` is a name, by default "net", or a trained
    method, and ``model`` is a model file to use instead of the shipped one.

    A bad box gives an ``error`` row. An unreadable image or model raises `HeadposeError`. Any
    number of threads may call this at once.
    """
    if not isinstance(method, Method):
        method = load_method(method, model) if model else _shipped(method)
    elif model:
        raise HeadposeError("Give a trained method or a model file, not both.")
    pixels = read_image(image)
    if boxes is None:
        return answer(method, cut_detected(method, pixels))
    return answer(method, [cut(method, pixels, box) for box in _as_boxes(boxes)])


def cut(method: Method, image: np.ndarray, box: np.ndarray) -> Cut:
    """The crop that a method needs for one box."""
    try:
        check_box(box, image.shape)
    except HeadposeError as error:
        return Cut.failed(error, box)
    return Cut(box, crop(image, box, method.crop))


def cut_detected(method: Method, image: np.ndarray) -> list[Cut]:
    """The crop of every face that can be found, or one row to say that there is none."""
    from headpose_lib.finding.detection import find_faces

    nothing = Cut(box=_NO_BOX, status="no-face", message="No face was found in the image.")
    return [cut(method, image, box) for box in find_faces(image)] or [nothing]


def answer(method: Method, cuts: list[Cut]) -> Poses:
    """A row for each cut, with the method's answer for those that have a crop."""
    angles, intervals = np.full((2, len(cuts), 3), np.nan)
    status = np.array([one.status for one in cuts], dtype="U7")
    messages = np.array([one.message for one in cuts], dtype=object)
    cropped = np.flatnonzero(status == "ok")
    found = method.predict_stream(one.crop for one in cuts if one.crop is not None)
    angles[cropped] = found.angles
    if found.intervals is not None:
        intervals[cropped] = found.intervals
    if found.is_face is not None:
        faceless = cropped[~found.is_face]
        angles[faceless] = intervals[faceless] = np.nan
        status[faceless], messages[faceless] = "no-face", "There is no face in the box."
    boxes = np.reshape([one.box for one in cuts], (-1, 4))
    return Poses(boxes=boxes, angles=angles, intervals=intervals, status=status, messages=messages)


_shipped = once(load_method)


def _as_boxes(boxes: ArrayLike) -> np.ndarray:
    problem = "boxes must be four numbers x0, y0, x1, y1, or a list of such boxes"
    try:
        array = np.asarray(boxes, float)
    except (TypeError, ValueError) as error:
        raise HeadposeError(f"{problem}: {error}") from error
    if array.size and (array.ndim not in (1, 2) or array.shape[-1] != 4):
        raise HeadposeError(f"{problem}, not an array of shape {array.shape}.")
    return array.reshape(-1, 4)
