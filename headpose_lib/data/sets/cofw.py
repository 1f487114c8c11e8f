"""COFW (Burgos-Artizzu, Perona and Dollár 2013): heavily occluded faces with 29 points.

Written from descriptions of the format and tested on generated files. It is untried on the real
ones.
"""

from dataclasses import replace

import h5py
import numpy as np

from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.folder import find
from headpose_lib.data.images import read_image
from headpose_lib.data.sets.labels import Marked, label
from headpose_lib.errors import HeadposeError


def load() -> Faces:
    """Both of the publisher's files. A face's name starts with "train" or "test"."""
    ids, images, rows = [], [], []
    for path in find("cofw", "COFW_*_color.mat"):
        part, key = ("train", "Tr") if "train" in path.name else ("test", "T")
        with h5py.File(path) as file:  # MATLAB's arrays read back with their axes reversed
            found = [
                read_image(np.ascontiguousarray(file[r][()].T)) for r in file[f"Is{key}"][()].flat
            ]
            rows.append(file[f"phis{key}"][()].T.reshape(-1, 3, 29).mT)
        ids += [f"{part}-{index}" for index in range(len(found))]
        images += found
    table, names = np.concatenate(rows), np.array(ids)
    points = table[..., :2] - 0.5  # MATLAB puts the first pixel's centre at 1
    if np.median(points[:, 9, 0] - points[:, 8, 0]) < 0:
        raise HeadposeError("COFW's points are not in the order that docs/data.md describes.")
    # Its labellers placed the covered points too, so those help to fix the pose.
    faces = label(Marked("cofw", names, names, as_sources(images), "cofw29", points))
    return replace(faces, landmarks=np.where(table[..., 2:] > 0, np.nan, points))
