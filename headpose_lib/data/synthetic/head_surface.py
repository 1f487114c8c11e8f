"""The surface of a synthetic head: a dense cloud of points that bends with the deformable model.

The skin passes through the model's 68 landmarks, and eyes, brows and lips are painted between
them. So the landmarks of a rendered head are exact.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from matplotlib.path import Path as Outline
from scipy.interpolate import RBFInterpolator

from headpose_lib.geometry import DeformableModel, face_model

COMPONENTS = 10
SKIN, BROW, LIP, SHADOW, EYE, IRIS, EAR, NECK, SHIRT, HAIR = range(10)
CENTRE = np.array([0.0, -0.25, 0.38])
_SKULL = np.array([0.55, 0.7, 0.66])  # its half-widths


@dataclass(frozen=True, eq=False)
class Surface:
    """P points on the mean head."""

    points: np.ndarray  # (3, P)
    normals: np.ndarray  # (3, P)
    parts: np.ndarray  # (P,) SKIN, BROW, ...
    bends: np.ndarray  # (COMPONENTS, 3, P): how the points follow each shape coefficient

    def shape(self, coefficients: np.ndarray) -> np.ndarray:
        """The (3, P) points of the head with these shape coefficients."""
        return self.points + np.tensordot(coefficients.astype(np.float32), self.bends, 1)


def head_model(scheme: str = "ibug68") -> DeformableModel:
    """The part of the deformable model that the surface follows."""
    return face_model(scheme).truncated(COMPONENTS)


def surface_rows(size: float) -> int:
    """Rows of points enough to leave hardly a pixel empty in a face of ``size`` pixels."""
    return round(3.3 * size)


@cache
def head_surface(rows: int) -> Surface:
    """The surface, with ``rows`` points from the crown to under the chin."""
    model = head_model()
    marks = model.mean
    skin = _skin(marks, _sphere(rows))
    small = _sphere(rows // 5)
    ears = [small * [0.06, 0.15, 0.08] + marks[i] + [0, -0.04, 0.03] for i in (1, 15)]
    neck = _sphere(rows * 2 // 3)
    neck[..., ::2] /= np.maximum(np.linalg.norm(neck[..., ::2], axis=-1, keepdims=True), 1e-3)
    neck[..., 1] = np.linspace(-1, 1, len(neck))[:, None]
    neck = neck * [0.33, 0.5, 0.33] + [0, 0.55, 0.47]
    grids = [skin, *ears, neck]
    parts = [_paint(marks, skin), *[np.full(small.shape[:2], EAR)] * 2]
    parts.append(np.where(neck[..., 1] > 0.8, SHIRT, NECK))

    points = np.vstack([grid.reshape(-1, 3) for grid in grids])
    normals = np.vstack([_normals(grid).reshape(-1, 3) for grid in grids])
    moves = model.basis.transpose(1, 0, 2).reshape(68, -1)
    bends = RBFInterpolator(marks, moves, kernel="linear")(points).reshape(len(points), -1, 3)
    points, normals, bends = (
        np.ascontiguousarray(np.moveaxis(a, 0, -1), np.float32) for a in (points, normals, bends)
    )
    return Surface(points, normals, np.concatenate([p.ravel() for p in parts]), bends)


def _sphere(rows: int) -> np.ndarray:
    """A (rows, columns, 3) grid of directions, closer together in front, where the detail is."""
    even = np.linspace(-np.pi, np.pi, rows * 8 // 5)
    around, down = np.meshgrid(even - 0.3 * np.sin(even), np.linspace(-1.56, 1.56, rows))
    return np.dstack([np.cos(down) * np.sin(around), np.sin(down), -np.cos(down) * np.cos(around)])


def _skin(marks: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """The smoothest surface around the centre through the landmarks and a plain skull."""
    skull = _sphere(9)[1:-1, :-1].reshape(-1, 3) * _SKULL + CENTRE
    skull = skull[(skull[:, 1] < -0.62) | (skull[:, 2] > 0.6)]
    # The 68 points say nothing of the cheeks beside the nose, so we pin those too.
    cheeks = [
        (marks[eye] + marks[wing]) / 2 + [side * 0.04, 0, 0.025]
        for eye, wing, side in ((39, 31, -1), (42, 35, 1))
    ] + [marks[wing] + [side * 0.075, 0, 0.045] for wing, side in ((31, -1), (35, 1))]
    known = np.vstack([marks[:60], skull, cheeks]) - CENTRE
    radii = np.linalg.norm(known, axis=1)
    radius = RBFInterpolator(known / radii[:, None], radii, smoothing=1e-5)
    return CENTRE + directions * radius(directions.reshape(-1, 3)).reshape(len(directions), -1, 1)


def _normals(grid: np.ndarray) -> np.ndarray:
    normals = np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1))
    return normals / (np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-12)


def _paint(marks: np.ndarray, skin: np.ndarray) -> np.ndarray:
    """Which part of the face each point of the skin is, as seen from the front."""
    flat, marks = skin[..., :2].reshape(-1, 2), marks[:, :2]
    parts = np.full(len(flat), SKIN)

    def near(centre: np.ndarray, radius: float) -> np.ndarray:
        return np.linalg.norm(flat - centre, axis=1) < radius

    for brow in (marks[17:22], marks[22:27]):
        band = np.vstack([np.add(brow, [0, -0.02]), np.add(brow[::-1], [0, 0.03])])
        parts[Outline(band).contains_points(flat)] = BROW
    for eye in (marks[36:42], marks[42:48]):
        centre = eye.mean(axis=0)
        lids = (eye - centre) * [1.15, 1.7] + centre - [0, 0.006]
        parts[Outline(lids).contains_points(flat)] = SHADOW
        white = Outline((eye - centre) * [1, 1.15] + centre).contains_points(flat)
        parts[white] = EYE
        parts[white & near(centre, 0.038)] = IRIS
    parts[Outline(marks[48:60]).contains_points(flat)] = LIP
    parts[Outline(marks[60:68]).contains_points(flat)] = SHADOW
    parts[near(marks[32], 0.02) | near(marks[34], 0.02)] = SHADOW
    return np.where(skin[..., 2].ravel() < 0.2, parts, SKIN)
