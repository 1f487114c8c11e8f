"""The colours of a synthetic person."""

import numpy as np
from numpy.random import Generator

_SKIN_TONES = np.array([[250, 212, 190], [222, 170, 130], [165, 110, 75], [105, 68, 48]])
_HAIR_TONES = np.array([[22, 18, 18], [50, 32, 22], [105, 65, 35], [195, 160, 95], [165, 165, 165]])


def random_palette(rng: Generator) -> np.ndarray:
    """A colour for each part, in the order of `head_surface`."""
    skin, hair = _between(_SKIN_TONES, rng.random()), _between(_HAIR_TONES, rng.random() ** 2)
    lip = skin * [0.85, rng.uniform(0.45, 0.65), 0.62]
    iris, shirt = rng.uniform(15, 60, 3), rng.uniform(20, 220, 3)
    colours = [skin, hair * 0.6, lip, skin * 0.3, [235] * 3, iris, skin * [0.97, 0.86, 0.85]]
    return np.array([*colours, skin * 0.8, shirt, hair])


def _between(tones: np.ndarray, place: float) -> np.ndarray:
    return np.array([np.interp(place, np.linspace(0, 1, len(tones)), c) for c in tones.T])
