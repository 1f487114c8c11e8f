"""`estimate`, the library's one call, and the `Poses` that it returns."""

from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from headpose_lib.data.boxes import check_box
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
    scores: np.ndarray  # (N,) from 0 to 1: how sure it is that the box holds a face
    matrices: np.ndarray  # (N, 3, 3) of `rotation`, from a method that predicts one

    @property
    def rotation(self) -> Rotation:
        """The rotations from each head's frame to the camera's.

        `net`'s is its most probable one. Its angles are each a median, and can differ a little.
        """
        if np.isnan(self.angles).any():
            raise HeadposeError(
                'A rotation needs all three angles. Select rows with poses[poses.status == "ok"], '
                "from a method other than patch."
            )
        if np.isnan(self.matrices).any():
            return to_rotation(self.angles)
        return Rotation.from_matrix(self.matrices)

    @property
    def numbers(self) -> np.ndarray:
        """Boxes, angles and intervals side by side, (N, 10)."""
        return np.hstack([self.boxes, self.angles, self.intervals])

    def to_frame(self) -> "pd.DataFrame":
        """A table with the command line's columns, less ``image``."""
        import pandas as pd

        table = pd.DataFrame(self.numbers, columns=NUMBERS)
        return table.assign(status=self.status, message=self.messages, score=self.scores)

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, index: Any) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})

    def __repr__(self) -> str:
        return self._rounded().to_string(na_rep="", max_rows=60)

    def _repr_html_(self) -> str:
        return self._rounded().to_html(na_rep="", max_rows=60)

    def _rounded(self) -> "pd.DataFrame":
        return self.to_frame().round(dict.fromkeys(NUMBERS, 1) | {"score": 2})


@dataclass(frozen=True, eq=False)
class Cut:
    """A face on its way to a method: its cutout, or the reason that there is none."""

    box: np.ndarray
    cutout: Any = None
    status: str = "ok"
    message: str = ""
    score: float = np.nan  # of a face that was found, and not given

    @classmethod
    def failed(cls, error: Exception, box: np.ndarray | None = None) -> Self:
        """The row for an error."""
        return cls(box=_NO_BOX if box is None else box, status="error", message=str(error))


def estimate(
    image: Picture,
    boxes: ArrayLike | None = None,
    method: str | Method | None = None,
    model: str | Path | None = None,
    *,
    min_size: float | None = None,
) -> Poses:
    """The pose of each face in one image.

    ``image`` is a path, a PIL image, or an RGB or grey array of bytes or of floats from 0 to 1.
    ``boxes`` is one ``(x0, y0, x1, y1)`` or several. Without it the faces are detected, and an
    image with none gives one ``no-face`` row. ``min_size`` then passes over the faces of fewer
    pixels, which is quicker. ``method`` is a name, by default "net", or a trained method, and
    ``model`` is a model file to use instead of the shipped one.

    A bad box gives an ``error`` row. An unreadable image or model raises `HeadposeError`. Any
    number of threads may call this at once.
    """
    if not isinstance(method, Method):
        method = load_method(method, model) if model else _shipped(method)
    elif model:
        raise HeadposeError("Give a trained method or a model file, not both.")
    if min_size is not None:
        check_min_size(min_size, has_boxes=boxes is not None)
    pixels = read_image(image)
    if boxes is None:
        return answer(method, cut_detected(method, pixels, min_size))
    return answer(method, [cut(method, pixels, box) for box in _as_boxes(boxes)])


def check_min_size(min_size: float, has_boxes: bool) -> None:
    """Raise an error unless this is a size, for faces that are yet to be found."""
    if not (isinstance(min_size, Real) and 0 < min_size < np.inf):
        raise HeadposeError(f"The least size must be a number of pixels above 0, not {min_size!r}.")
    if has_boxes:
        raise HeadposeError("A least size is for finding faces. It cannot go with given boxes.")


def cut(method: Method, image: np.ndarray, box: np.ndarray, score: float = np.nan) -> Cut:
    """What a method needs for one box."""
    try:
        check_box(box, image.shape)
    except HeadposeError as error:
        return Cut.failed(error, box)
    return Cut(box, method.cut_out(image, box), score=score)


def cut_detected(method: Method, image: np.ndarray, min_size: float | None) -> list[Cut]:
    """The cutout of every face that can be found, or one row to say that there is none."""
    from headpose_lib.finding.detection import find_faces

    nothing = Cut(box=_NO_BOX, status="no-face", message="No face was found in the image.")
    found = find_faces(image, min_size=min_size)
    pairs = zip(found.boxes, found.scores, strict=True)
    return [cut(method, image, box, score) for box, score in pairs] or [nothing]


def answer(method: Method, cuts: list[Cut]) -> Poses:
    """A row for each cut, with the method's answer for those that have a cutout."""
    angles, intervals = np.full((2, len(cuts), 3), np.nan)
    matrices = np.full((len(cuts), 3, 3), np.nan)
    scores = np.array([one.score for one in cuts])
    status = np.array([one.status for one in cuts], dtype="U7")
    messages = np.array([one.message for one in cuts], dtype=object)
    cropped = np.flatnonzero(status == "ok")
    found = method.predict_stream(cuts[row].cutout for row in cropped)
    angles[cropped] = found.angles
    if found.intervals is not None:
        intervals[cropped] = found.intervals
    if found.rotations is not None:
        matrices[cropped] = found.rotations
    if found.scores is not None:
        scores[cropped] = found.scores
    if found.is_face is not None:
        faceless = cropped[~found.is_face]
        angles[faceless] = intervals[faceless] = matrices[faceless] = np.nan
        status[faceless], messages[faceless] = "no-face", "There is no face in the box."
    boxes = np.reshape([one.box for one in cuts], (-1, 4))
    return Poses(
        boxes=boxes,
        angles=angles,
        intervals=intervals,
        status=status,
        messages=messages,
        scores=scores,
        matrices=matrices,
    )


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
