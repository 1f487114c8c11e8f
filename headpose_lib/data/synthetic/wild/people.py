"""What stays the same in all of a person's photos: shape, colours, hair, beard and glasses."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from headpose_lib.data.synthetic import head_surface as head
from headpose_lib.data.synthetic.colours import random_palette
from headpose_lib.data.synthetic.wild import hair
from headpose_lib.data.synthetic.wild.glasses import Glasses, random_glasses

_LONG_HAIR, _BEARD, _GLASSES = 0.35, 0.4, 0.35  # chances; only the short-haired grow beards
_SHAPE_SPREAD = 0.8  # of the shape coefficients, where real faces have 1
_PERSON = 1  # the last part of a seed, which keeps these draws apart from a photo's


@dataclass(frozen=True, eq=False)
class Person:
    """A head as P coloured points. The first ``solid`` are its skin; the rest is hanging hair."""

    coefficients: np.ndarray  # (K,) of the deformable model
    points: np.ndarray  # (3, P)
    normals: np.ndarray  # (3, P)
    colours: np.ndarray  # (3, P)
    solid: int
    skin: np.ndarray  # (3,) RGB
    shirt: np.ndarray  # (3,) RGB
    glasses: Glasses | None


def random_person(size: int, rng: Generator) -> Person:
    """Someone to be drawn with a face of ``size`` pixels. Their looks do not depend on the size."""
    surface = _bare_head(head.surface_rows(size))
    coefficients = rng.normal(0, _SHAPE_SPREAD, head.COMPONENTS)
    palette = random_palette(rng).astype(np.float32)
    palette[head.LIP] += rng.uniform(0, 0.6) * (palette[head.SKIN] - palette[head.LIP])
    palette[head.BROW] += rng.uniform(0, 0.4) * (palette[head.SKIN] - palette[head.BROW])
    palette[head.EYE] += rng.uniform(0.2, 0.7) * (0.7 * palette[head.SKIN] - palette[head.EYE])

    long_hair = rng.random() < _LONG_HAIR
    cover, volume = hair.scalp(surface, long_hair, rng)
    if not long_hair and rng.random() < _BEARD:
        cover = np.maximum(cover, hair.beard(surface, rng))
    strands = hair.Strands.random(palette[head.HAIR], rng)
    colours = palette.T.take(surface.parts, axis=1)
    colours += cover * (strands.colours(surface.points) - colours)
    points, normals = surface.shape(coefficients), surface.normals
    points += volume * (points - head.CENTRE[:, None].astype(np.float32))
    if long_hair:
        hanging, outwards = hair.curtain(size, rng)
        points, normals = np.hstack([points, hanging]), np.hstack([normals, outwards])
        colours = np.hstack([colours, strands.colours(hanging)])

    landmarks = head.head_model().shape(coefficients)
    return Person(
        coefficients=coefficients,
        points=points,
        normals=normals,
        colours=colours,
        solid=len(surface.parts),
        skin=palette[head.SKIN],
        shirt=0.5 * (palette[head.SHIRT] + rng.uniform(0, 220)),
        glasses=random_glasses(landmarks, rng) if rng.random() < _GLASSES else None,
    )


def numbered_person(number: int, size: int, crowd: tuple[int, ...] = ()) -> Person:
    """The person who always has this number in this crowd."""
    return random_person(size, np.random.default_rng([*crowd, number, _PERSON]))


@cache
def _bare_head(rows: int) -> head.Surface:
    """The head without its neck, which here belongs to a body that does not turn with it."""
    whole = head.head_surface(rows)
    kept = ~np.isin(whole.parts, [head.NECK, head.SHIRT])
    arrays = whole.points, whole.normals, whole.parts, whole.bends
    return head.Surface(*(array.compress(kept, axis=-1) for array in arrays))
