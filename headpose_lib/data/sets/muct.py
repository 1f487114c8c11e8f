"""MUCT (Milborrow, Morkel and Nicolls 2010): 276 people in a studio, seen by five cameras."""

import numpy as np
import pandas as pd

from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.folder import find
from headpose_lib.data.sets.labels import Marked, label


def load() -> Faces:
    """Every face with an image, grouped by person."""
    return label(marked())


def marked() -> Marked:
    """The same faces before Eq. 7."""
    images = {path.stem: path for path in find("muct", "jpg/*.jpg")}
    table = pd.read_csv(find("muct", "muct-landmarks/muct76-opencv.csv")[0], index_col="name")
    table = table[table.index.isin(list(images))]
    points = table.loc[:, "x00":"y75"].to_numpy(float, copy=True).reshape(-1, 76, 2)
    points[(points == 0).all(axis=-1)] = np.nan
    ids = table.index.to_numpy(str)
    paths = [images[name] for name in ids]
    people = np.array([name[:4] for name in ids])
    return Marked(
        name="muct",
        ids=ids,
        groups=people,
        sources=as_sources(paths),
        scheme="muct76",
        landmarks=points,
    )
