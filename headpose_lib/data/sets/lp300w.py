"""300W-LP (Zhu et al. 2016): real photos, each warped to many yaws."""

import re
from pathlib import Path

import numpy as np
from scipy.io import loadmat

from headpose_lib.caching import Arrays
from headpose_lib.data.faces import Faces
from headpose_lib.data.folder import MissingDataError, derived, find
from headpose_lib.data.sets.labels import posed_faces


def load() -> Faces:
    """Every view that has its labels, grouped by photo. We make our own mirror images."""
    paths, labels = views()
    ids = [path.stem for path in paths]
    return posed_faces(
        "300w-lp",
        ids=ids,
        groups=map(photo_of, ids),
        sources=paths,
        angles=labels["angles"],
        points=labels["points"],
    )


def views() -> tuple[list[Path], Arrays]:
    """The images, and their angles, scales and 68 projected points."""
    images = find("300w-lp", "300W_LP/*/*.jpg")
    paths = [p for p in images if p.with_suffix(".mat").exists() and _landmark_file(p).exists()]
    if not paths:
        raise MissingDataError("300w-lp", "the .mat files of its images")
    pose_files = [path.with_suffix(".mat") for path in paths]
    landmark_files = [_landmark_file(path) for path in paths]

    def read() -> Arrays:
        poses = np.array([loadmat(file)["Pose_Para"][0] for file in pose_files], float)
        points = np.array([loadmat(file)["pts_3d"] for file in landmark_files], float)
        return {"angles": np.degrees(poses[:, :3]), "scales": poses[:, 6], "points": points}

    return paths, derived("300w-lp", [pose_files, landmark_files], read)


def photo_of(view: str) -> str:
    """The photo behind a view: its name up to the first number, such as ``AFW_134212``."""
    return re.sub(r"(_\d+)_.*", r"\1", view)


def _landmark_file(image: Path) -> Path:
    return image.parents[1] / "landmarks" / image.parent.name / f"{image.stem}_pts.mat"
