"""Synthetic heads with exact poses and landmarks, so that the course needs no download.

They show how a method works. They say nothing about how well it works on real faces.
"""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import ArrayLike

from headpose_lib.data.degradation import texture, to_bytes
from headpose_lib.data.faces import Faces
from headpose_lib.data.sets.labels import posed_faces
from headpose_lib.data.splits import SPLITS
from headpose_lib.data.synthetic import head_surface as head
from headpose_lib.geometry import Pose, face_model, project, to_rotation

Rng = np.random.Generator
_SKIN_TONES = np.array([[250, 212, 190], [222, 170, 130], [165, 110, 75], [105, 68, 48]])
_HAIR_TONES = np.array([[22, 18, 18], [50, 32, 22], [105, 65, 35], [195, 160, 95], [165, 165, 165]])
_IMAGE_PER_FACE = 1.9


def synthetic_faces(
    count: int, split: str = "train", seed: int = 0, yaw: float = 90, size: int = 40
) -> Faces:
    """``count`` heads in random poses, up to ``yaw``. No two splits or seeds share a head."""
    keys = [(seed, SPLITS.index(split), index) for index in range(count)]
    generators = [np.random.default_rng(key) for key in keys]
    angles = [
        (rng.normal(-3, 12), rng.triangular(-yaw, 0, yaw), rng.normal(0, 10)) for rng in generators
    ]
    return _faces([f"{split}-{seed}-{i}" for i in range(count)], angles, generators, size)


def render_heads(
    angles: ArrayLike, person: int = 0, size: int = 80, coefficients: ArrayLike | None = None
) -> Faces:
    """One person, in one light, at each of the given (pitch, yaw, roll).

    ``coefficients`` replaces the person's first shape coefficients.
    """
    poses = np.atleast_2d(angles)
    generators = [np.random.default_rng(person) for _ in poses]
    return _faces([f"person-{person}"] * len(poses), poses, generators, size, coefficients)


def _faces(
    people: list[str],
    angles: ArrayLike,
    generators: Iterable[Rng],
    size: int,
    coefficients: ArrayLike | None = None,
) -> Faces:
    model, side = face_model().truncated(head.COMPONENTS), round(size * _IMAGE_PER_FACE)
    poses, images, points = np.array(angles, float), [], []
    for angle, rng in zip(poses, generators, strict=True):
        q = rng.normal(0, 0.8, head.COMPONENTS)
        if coefficients is not None:
            q[: np.size(coefficients)] = coefficients
        middle = to_rotation(angle).apply([0, -0.12, 0.2])[:2]
        shift = side / 2 + size * (rng.normal(0, 0.03, 2) - middle)
        pose = Pose.from_angles(model, angle, size, shift, q)
        images.append(_render(pose, side, rng))
        points.append(project(model, pose)[0])
    ids = [f"{person}-{index}" for index, person in enumerate(people)]
    return posed_faces("synthetic", ids, people, images, poses, np.array(points), truth="exact")


def _render(pose: Pose, side: int, rng: Rng) -> np.ndarray:
    """Shade the points that face the camera, and average the nearest ones in each pixel."""
    surface = head.head_surface(round(3.3 * pose.scale[0]))
    rotation = pose.rotation[0].astype(np.float32)
    parts, palette = _dress(surface, rng), _palette(rng)
    shape = surface.points + np.tensordot(pose.coefficients[0].astype(np.float32), surface.bends, 1)
    x, y, depth = rotation @ shape
    column, row = (pose.scale[0] * np.stack([x, y]) + pose.translation.T).astype(np.float32)
    seen = (rotation[2] @ surface.normals < 0.25) & (np.minimum(column, row) >= 0)
    seen = np.flatnonzero(seen & (np.maximum(column, row) < side))
    pixel, depth = row[seen].astype(int) * side + column[seen].astype(int), depth[seen]
    nearest = np.full(side * side, np.inf, np.float32)
    np.minimum.at(nearest, pixel, depth)
    front = depth < nearest[pixel] + 0.1
    seen, pixel = seen[front], pixel[front]

    light = np.array([rng.normal(0, 0.55), rng.normal(-0.35, 0.3), -1])
    ambient = rng.uniform(0.25, 0.5)
    facing = (light / np.linalg.norm(light) @ rotation).astype(np.float32) @ surface.normals
    shade = (ambient + (1.08 - ambient) * facing[seen].clip(0)) * rng.uniform(0.85, 1.1)
    sums = [np.bincount(pixel, channel[parts[seen]] * shade, side**2) for channel in palette.T]
    layers = np.dstack([*sums, np.bincount(pixel, minlength=side**2)]).reshape(side, side, 4)
    # A slight blur closes pinholes between the points and softens the outline.
    layers = cv2.GaussianBlur(layers.astype(np.float32), (3, 3), 0.4)
    blotches = texture(side, rng)
    backdrop = 0.25 * blotches + 0.45 * blotches.mean(axis=2, keepdims=True) + rng.uniform(10, 80)
    gap = np.maximum(0.12 - layers[..., 3:], 0)
    return to_bytes((layers[..., :3] + gap * backdrop) / (layers[..., 3:] + gap))


def _dress(surface: head.Surface, rng: Rng) -> np.ndarray:
    """The part of each point once this person has hair, and perhaps a beard."""
    x, y, z = surface.points
    fringe, parting, length = rng.uniform(-0.78, -0.58), rng.normal(0, 0.12), rng.uniform(0, 0.5)
    behind = (z * 4 - 1.1).clip(0, 1.4) / 1.4
    hair = y < fringe + parting * x + behind * (length - fringe)
    if rng.random() < 0.15:
        hair |= (y > 0.33 - 0.7 * z.clip(0)) & (z < 0.4)
    return np.where(hair & (surface.parts == head.SKIN), head.HAIR, surface.parts)


def _palette(rng: Rng) -> np.ndarray:
    """A colour for each part, in the order of `head_surface`."""
    skin, hair = _between(_SKIN_TONES, rng.random()), _between(_HAIR_TONES, rng.random() ** 2)
    lip = skin * [0.85, rng.uniform(0.45, 0.65), 0.62]
    iris, shirt = rng.uniform(15, 60, 3), rng.uniform(20, 220, 3)
    colours = [skin, hair * 0.6, lip, skin * 0.3, [235] * 3, iris, skin * [0.97, 0.86, 0.85]]
    return np.array([*colours, skin * 0.8, shirt, hair])


def _between(tones: np.ndarray, place: float) -> np.ndarray:
    return np.array([np.interp(place, np.linspace(0, 1, len(tones)), c) for c in tones.T])
