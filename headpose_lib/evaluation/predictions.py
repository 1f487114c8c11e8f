"""Another estimator's CSV file, matched to labelled faces."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from headpose_lib.data import Faces
from headpose_lib.data.cropping import box_centres, box_sizes
from headpose_lib.data.table import BOX, Row, Table
from headpose_lib.errors import HeadposeError
from headpose_lib.evaluation.scoring import Score, from_answers, scored
from headpose_lib.geometry import ANGLES

_SAME_FACE = 0.5  # the most that a predicted box is off centre, in sizes of the labelled one


def score_file(path: Path, faces: Faces) -> Score:
    """The score of a table with ``image``, any of the three angles, and perhaps boxes."""
    table = Table(path, box_names=[BOX, ()])
    if not set(ANGLES) & set(table.columns):
        raise HeadposeError(f"{path} has no column pitch, yaw or roll.")
    photos: dict[Path, list[int]] = defaultdict(list)
    for index, (source, name) in enumerate(zip(faces.sources, faces.ids, strict=True)):
        photos[source.resolve() if isinstance(source, Path) else Path(name)].append(index)
    angles = np.full((len(faces), 3), np.nan)
    for photo, rows in _rows_by_photo(table, list(photos)).items():
        for face, row in _paired(faces.boxes[photos[photo]], rows):
            angles[photos[photo][face]] = row.numbers(ANGLES)
    if np.isnan(angles).all():
        raise HeadposeError(f"No row of {path} gives a pose for one of the faces in {faces.name}.")
    return scored(path.name, faces, from_answers(angles))


def _rows_by_photo(table: Table, photos: list[Path]) -> dict[Path, list[Row]]:
    """By the file that a row names. If that is not there, by the end of its path."""
    by_name, found = defaultdict(list), defaultdict(list)
    for photo in photos:
        by_name[photo.name].append(photo)
    for row in table:
        path = row.path("image")
        if path.exists():
            meant = [photo for photo in by_name[path.resolve().name] if photo == path.resolve()]
        else:
            written = Path(row.cells["image"].replace("\\", "/"))
            meant = _ending_most_like(written, by_name[path.name])
        if len(meant) > 1:
            raise row.error(f"{row.cells['image']} could be {meant[0]} or {meant[1]}.")
        if meant:
            found[meant[0]].append(row)
    return found


def _ending_most_like(written: Path, photos: list[Path]) -> list[Path]:
    for count in range(len(written.parts), 0, -1):
        if alike := [photo for photo in photos if photo.parts[-count:] == written.parts[-count:]]:
            return alike
    return []


def _paired(boxes: np.ndarray, rows: list[Row]) -> list[tuple[int, Row]]:
    """Which row is for which of one photo's labelled boxes."""
    if not rows[0].table.has_boxes:
        if len(boxes) > 1 or len(rows) > 1:
            raise rows[-1].error("its image has several faces, so it needs x0, y0, x1 and y1.")
        return [(0, rows[0])]
    centres = box_centres(np.array([row.numbers(BOX) for row in rows]))
    apart = (
        np.linalg.norm(box_centres(boxes)[:, None] - centres, axis=2) / box_sizes(boxes)[:, None]
    )
    apart = np.fmin(apart, 2 * _SAME_FACE)
    pairs = zip(*linear_sum_assignment(apart), strict=True)
    return [(face, rows[row]) for face, row in pairs if apart[face, row] <= _SAME_FACE]
