"""Poses, boxes and missing points from landmarks, by Eq. 7. All of them are model-labelled."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from headpose_lib.caching import Arrays
from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.folder import derived
from headpose_lib.geometry import (
    SCHEMES,
    DeformableModel,
    Fit,
    bounding_boxes,
    face_model,
    fit_pose,
    project,
)

CLICK_NOISE = 0.015  # how far a person's click misses, as a share of the face's size
EXACT_NOISE = 0.003  # for points projected from a 3D shape: what our components cannot express
_CLICK_ITERATIONS = 12
_BATCH = 1000


@dataclass(frozen=True, eq=False)
class Marked:
    """Faces as their publisher gives them: images and landmarks, with no pose yet."""

    name: str
    ids: np.ndarray
    groups: np.ndarray
    sources: np.ndarray
    scheme: str
    landmarks: np.ndarray  # (N, D, 2), NaN where hidden


def fit_clicks(model: DeformableModel, landmarks: np.ndarray) -> Fit:
    """Eq. 7 as we use it on landmarks that people clicked."""
    weights = SCHEMES[model.scheme].weights
    return fit_pose(
        model, landmarks, weights, noise=CLICK_NOISE, robust=True, iterations=_CLICK_ITERATIONS
    )


def fit_labels(scheme: str, landmarks: np.ndarray) -> Arrays:
    """The angles, completed landmarks and 68 points of (N, D, 2) landmarks."""
    angles, completed, points68 = [], [], []
    for batch in np.array_split(landmarks, len(landmarks) // _BATCH + 1):
        fit = fit_clicks(face_model(scheme), batch)
        angles.append(fit.angles)
        completed.append(np.where(np.isnan(batch), fit.points, batch))
        points68.append(project(face_model(), fit.pose))
    return {
        "angles": np.concatenate(angles),
        "completed": np.concatenate(completed),
        "points68": np.concatenate(points68),
    }


def label(marked: Marked) -> Faces:
    """Marked faces with their poses and boxes, which are fitted once and then cached."""
    models = face_model(marked.scheme), face_model()
    choices = SCHEMES[marked.scheme].weights, CLICK_NOISE, _CLICK_ITERATIONS
    labels = derived(
        f"{marked.name}-eq7",
        [marked.landmarks, models, choices],
        lambda: fit_labels(marked.scheme, marked.landmarks),
    )
    return Faces(
        name=marked.name,
        ids=marked.ids,
        groups=marked.groups,
        sources=marked.sources,
        boxes=bounding_boxes(labels["points68"]),
        angles=labels["angles"],
        scheme=marked.scheme,
        landmarks=marked.landmarks,
        completed=labels["completed"],
        points68=labels["points68"],
        truth="eq7",
    )


def posed_faces(
    name: str,
    ids: Iterable[str],
    groups: Iterable[str],
    sources: Iterable[np.ndarray | Path],
    angles: np.ndarray,
    points: np.ndarray,
    truth: str = "published",
) -> Faces:
    """Faces whose poses and 68 projected 3D points are known, hidden points included."""
    return Faces(
        name=name,
        ids=np.array(list(ids)),
        groups=np.array(list(groups)),
        sources=as_sources(sources),
        boxes=bounding_boxes(points),
        angles=angles,
        scheme="ibug68",
        landmarks=points,
        completed=points,
        points68=points,
        truth=truth,
    )


def in_scheme(faces: Faces, scheme: str) -> Faces:
    """The same faces with another scheme's landmarks, projected from a fit to their 68 points."""
    if scheme == faces.scheme:
        return faces
    points = np.full((len(faces), len(SCHEMES[scheme].anchors), 2), np.nan)
    known = np.flatnonzero(faces.has_landmarks)
    for start in range(0, len(known), _BATCH):
        rows = known[start : start + _BATCH]
        fit = fit_pose(face_model(), faces.points68[rows], noise=EXACT_NOISE)
        points[rows] = project(face_model(scheme), fit.pose)
    return replace(faces, scheme=scheme, landmarks=points, completed=points)
