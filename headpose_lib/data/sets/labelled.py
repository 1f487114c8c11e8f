"""A user's own labelled ``faces.csv``."""

import re
from functools import lru_cache
from pathlib import Path

import numpy as np

from headpose_lib.data.boxes import check_box
from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.images import read_image
from headpose_lib.data.sets.labels import fit_labels
from headpose_lib.data.splits import SPLITS, hold_out
from headpose_lib.data.table import BOX, Row, Table, read_text
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import ANGLES, SCHEMES
from headpose_lib.geometry.fitting import MIN_POINTS
from headpose_lib.geometry.rotations import wrap

_SCHEME_OF = {len(scheme.anchors): name for name, scheme in SCHEMES.items()}


def load(path: Path, split: str | None = None) -> Faces:
    """The table's faces, or one split of them. Any bad row stops it, naming the line.

    An angle that a face with landmarks lacks comes from Eq. 7.
    """
    if not (rows := list(Table(path))):
        raise HeadposeError(f"{path} has a header but no faces.")
    shape_of = lru_cache(1)(lambda image: read_image(image).shape)
    images = [row.path("image") for row in rows]
    boxes, angles = (np.array([row.numbers(names) for row in rows]) for names in (BOX, ANGLES))
    points = {}
    for index, row in enumerate(rows):
        try:
            check_box(boxes[index], shape_of(images[index]))
            if (np.abs(angles[index]) > 360).any():
                raise HeadposeError("an angle is beyond 360°.")
            if row.cells.get("landmarks"):
                points[index] = read_points(row.path("landmarks"))
        except HeadposeError as error:
            raise row.error(str(error)) from error

    angles = wrap(angles)
    counts = sorted({len(found) for found in points.values()}) or [68]
    if len(counts) > 1:
        raise HeadposeError(f"{path} mixes landmark files of {counts[0]} and {counts[1]} points.")
    landmarks, completed, points68 = (np.full((len(rows), n, 2), np.nan) for n in (*counts * 2, 68))
    truth = "given" if np.isfinite(angles).any() else "eq7"
    if marked := list(points):
        landmarks[marked] = list(points.values())
        fitted, completed[marked], points68[marked] = fit_labels(
            _SCHEME_OF[counts[0]], landmarks[marked]
        ).values()
        angles[marked] = np.where(np.isnan(angles[marked]), fitted, angles[marked])

    ids = np.array([f"{row.cells['image']} {box}" for row, box in zip(rows, boxes, strict=True)])
    faces = Faces(
        path.name, ids, _groups(rows, images), as_sources(images), boxes, angles,
        _SCHEME_OF[counts[0]], landmarks, completed, points68, truth,
    )  # fmt: skip
    return _split(faces, rows, split) if split else faces


def read_points(path: Path) -> np.ndarray:
    """The (D, 2) points between the braces of a ``.pts`` file. "nan nan" or "-1 -1" is hidden."""
    try:
        body = re.split("[{}]", read_text(path))[1]
        points = np.array(body.split(), float).reshape(-1, 2)
    except HeadposeError:
        raise
    except (IndexError, ValueError) as error:
        raise HeadposeError(f"{path} does not hold pairs of numbers between braces.") from error
    points[(points == -1).all(axis=1) | ~np.isfinite(points).all(axis=1)] = np.nan
    if len(points) not in _SCHEME_OF:
        raise HeadposeError(f"{path} has {len(points)} points. We know {sorted(_SCHEME_OF)}.")
    if len(np.unique(points[np.isfinite(points[:, 0])], axis=0)) < MIN_POINTS:
        raise HeadposeError(f"{path} has fewer than {MIN_POINTS} distinct visible points.")
    return points


def _groups(rows: list[Row], images: list[Path]) -> np.ndarray:
    """Each face's subject, or else its photo."""
    subjects = (row.cells.get("subject", "").casefold() for row in rows)
    return np.array([name or str(image) for name, image in zip(subjects, images, strict=True)])


def given_splits(rows: list[Row], groups: np.ndarray) -> np.ndarray | None:
    """The table's ``split`` column, if it has one. No person may be in two splits."""
    if "split" not in rows[0].cells:
        return None
    names, seen = [row.cells["split"].lower() for row in rows], dict[str, str]()
    for row, name, group in zip(rows, names, groups, strict=True):
        if name not in SPLITS:
            raise row.error(f"split is {name!r}, not one of {', '.join(SPLITS)}.")
        if seen.setdefault(group, name) != name:
            raise row.error(f"{group} is in both {seen[group]} and {name}.")
    return np.array(names)


def _split(faces: Faces, rows: list[Row], split: str) -> Faces:
    """As the table says, or else 70, 10 and 20% of the people."""
    if (names := given_splits(rows, faces.groups)) is None:
        rest, test = hold_out(faces, 0.2)
    elif "validation" in names or "train" not in names:
        return faces[names == split]
    else:
        rest, test = faces[names == "train"], faces[names == "test"]
    return test if split == "test" else hold_out(rest, 0.125)[SPLITS.index(split)]
