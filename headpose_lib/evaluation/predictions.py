"""Another estimator's CSV file, matched to labelled faces."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from headpose_lib.data import Faces
from headpose_lib.data.cropping import box_centres, box_sizes
from headpose_lib.data.table import BOX, BOX_NAMES, Row, Table
from headpose_lib.errors import HeadposeError
from headpose_lib.evaluation.scoring import Score, from_answers, scored
from headpose_lib.geometry import ANGLES

_SAME_FACE = 0.5  # the most that a predicted box is off centre, in sizes of the labelled one


def score_file(path: Path, faces: Faces) -> Score:
    """The score of a table with ``image``, any of the three angles, and perhaps boxes."""
    table = Table(path, box_names=[*BOX_NAMES["xyxy"], ()])
    if not set(ANGLES) & set(table.columns):
        raise HeadposeError(f"{path} has no column pitch, yaw or roll.")
    photos: dict[Path, list[int]] = defaultdict(list)
    for index, (source, name) in enumerate(zip(faces.sources, faces.ids, strict=True)):
        photos[source.resolve() if isinstance(source, Path) else Path(name)].append(index)
    angles = np.full((len(faces), 3), np.nan)
    by_photo, strays = _rows_by_photo(table, list(photos))
    for photo, rows in by_photo.items():
        for face, row in _paired(faces.boxes[photos[photo]], rows):
            angles[photos[photo][face]] = row.numbers(ANGLES)
    remarks = []
    if strays and (unanswered := [photo for photo in photos if photo not in by_photo]):
        remarks.append(
            f"Rows that name none of the scored photos: {len(strays)}, such as line "
            f"{strays[0].line}, {strays[0].cells['image']}. A photo with no row: {unanswered[0]}."
        )
    if np.isnan(angles).all():
        raise HeadposeError(" ".join([f"No row of {path} fits a face of {faces.name}.", *remarks]))
    result = scored(path.name, faces, from_answers(angles), is_ours=False)
    return replace(result, remarks=tuple(remarks))


def _rows_by_photo(table: Table, photos: list[Path]) -> tuple[dict[Path, list[Row]], list[Row]]:
    """Each photo's rows, and the rows that are for none of them.

    A row is for the file that it names. If that is not there, the end of its path decides.
    """
    by_name, found, strays = defaultdict(list), defaultdict(list), []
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
        else:
            strays.append(row)
    return found, strays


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
