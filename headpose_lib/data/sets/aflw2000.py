"""AFLW2000-3D (Zhu et al. 2016): the benchmark. It only reports; nothing learns from it."""

from dataclasses import replace

import numpy as np
from scipy.io import loadmat

from headpose_lib.data.faces import Faces
from headpose_lib.data.folder import find
from headpose_lib.data.sets.labels import fit_labels, posed_faces


def load(manual: bool = False) -> Faces:
    """The standard test: the faces with every angle within 99°, 1,969 in the whole set.

    The landmarks are the 68 projected 3D points or, with ``manual``, AFLW's 21 clicked ones.
    """
    paths = [p for p in find("aflw2000", "AFLW2000/*.jpg") if p.with_suffix(".mat").exists()]
    paths = paths or find("aflw2000", "AFLW2000/*.mat")
    labels = [loadmat(path.with_suffix(".mat")) for path in paths]
    angles = np.degrees([label["Pose_Para"][0, :3] for label in labels], dtype=float)
    points = np.array([label["pt3d_68"][:2].T for label in labels], float)
    ids = [path.stem for path in paths]
    faces = posed_faces(
        "aflw2000", ids=ids, groups=ids, sources=paths, angles=angles, points=points
    )
    if manual:
        clicks = np.array([label["pt2d"].T[:21] for label in labels], float)
        clicks[clicks[..., 0] == -1] = np.nan
        completed = fit_labels("aflw21", clicks)["completed"]
        faces = replace(faces, scheme="aflw21", landmarks=clicks, completed=completed)
    return faces[np.abs(angles).max(axis=1) <= 99]
