"""AFLW (Köstinger et al. 2011) as cropped for 3DDFA: photos from the web, with up to 21 points."""

from pathlib import Path

import numpy as np
from PIL import Image

from headpose_lib.data import twins
from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.folder import Arrays, cached, find
from headpose_lib.data.labels import Marked, label
from headpose_lib.errors import HeadposeError

RESERVED = 2000  # the first entries are AFLW2000, the test set
_FEWEST_POINTS = 6  # fewer fix a pose too loosely to serve as its label
_MOST_DISAGREEMENT = 30  # degrees of yaw


def load() -> Faces:
    """The faces that are neither in AFLW2000 nor repeats of one that is.

    About 1% are left out because our yaw and the publisher's are far apart: one of them is wrong.
    """
    faces = label(marked())
    yaws = np.load(find("aflw", "test.configs/AFLW_GT_crop_yaws.npy")[0])
    published = dict(zip(_names(), yaws, strict=True))
    disagreement = np.abs(faces.angles[:, 1] - [published[name] for name in faces.ids])
    return faces[disagreement <= _MOST_DISAGREEMENT]


def marked() -> Marked:
    """The same faces before Eq. 7."""
    rows, paths = present()
    appearance = compare(paths)
    points = np.load(find("aflw", "test.configs/AFLW_GT_pts21.npy")[0])[rows].mT.astype(float)
    regions = np.load(find("aflw", "test.configs/AFLW_GT_crop_roi_box.npy")[0])[rows].astype(float)
    points[points[..., 0] == -1] = np.nan
    zoom = appearance["sizes"] / (regions[:, 2:] - regions[:, :2])
    points = (points - regions[:, None, :2]) * zoom[:, None]
    ids, first = np.array([path.stem for path in paths]), appearance["first"]
    keep = (rows[first] >= RESERVED) & (np.isfinite(points[..., 0]).sum(axis=1) >= _FEWEST_POINTS)
    if not keep.any():
        raise HeadposeError(
            "This copy of AFLW has only AFLW2000's faces, which are kept for testing. "
            "Get the rest with: python data_download.py aflw"
        )
    sources = as_sources(paths)
    return Marked("aflw", ids[keep], ids[first][keep], sources[keep], "aflw21", points[keep])


def present() -> tuple[np.ndarray, list[Path]]:
    """The images that are there, and their rows in the label files."""
    found = {path.stem: path for path in find("aflw", "test.data/AFLW_GT_crop/*.jpg")}
    names = _names()
    rows = [row for row, name in enumerate(names) if name in found]
    return np.array(rows), [found[names[row]] for row in rows]


def _names() -> list[str]:
    lines = find("aflw", "test.data/AFLW_GT_crop.list")[0].read_text().split()
    return [Path(line).stem for line in lines]


def compare(paths: list[Path]) -> Arrays:
    """Each image's size, and the first image that shows the same photo."""

    def compute() -> Arrays:
        sizes, thumbnails = [], []
        for path in paths:
            with Image.open(path) as image:
                sizes.append(image.size)
                small = image.convert("L").resize((twins.SIZE,) * 2, Image.Resampling.BOX)
            thumbnails.append(np.asarray(small))
        return {"sizes": np.array(sizes), "first": twins.group_twins(np.array(thumbnails))}

    inputs = [f"{path.name} {path.stat().st_size}" for path in paths]
    return cached("aflw-twins", [*inputs, np.array(twins.THRESHOLD)], compute)
