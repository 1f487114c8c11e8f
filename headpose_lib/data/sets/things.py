"""Photos of animals and things, one for every second class of ImageNet: examples with no face."""

from pathlib import Path

import numpy as np

from headpose_lib.data.folder import find
from headpose_lib.data.splits import fixed_split

_CLASSES = 1000
_FIRST_THING = "n0266"  # ImageNet's numbers put the animals first
_SHARES = 0.65, 0.15  # for training and validation
# Model-labelled, from the boxes that YuNet finds: animals' photos that also show a person, or may.
_WITH_PEOPLE = (
    *("n01944390", "n02066245", "n02088466", "n02093859", "n02097298", "n02098286", "n02102040"),
    *("n02105641", "n02108422", "n02111129", "n02111500", "n02514041", "n02536864", "n02641379"),
)


def animals(split: str) -> list[Path]:
    """Photos of animals with no person in them."""
    photos = (path for path in _photos(split) if path.name < _FIRST_THING)
    return [path for path in photos if not path.name.startswith(_WITH_PEOPLE)]


def objects(split: str) -> list[Path]:
    """Photos of everything else. Many of them hold people too."""
    return [path for path in _photos(split) if path.name >= _FIRST_THING]


def _photos(split: str) -> list[Path]:
    paths = find("things", "n*")
    if len(paths) == _CLASSES:  # the publisher's whole set, of which only these were looked at
        paths = paths[1::2]
    splits = fixed_split(np.array([path.stem for path in paths]), _SHARES)
    return [path for path, its in zip(paths, splits, strict=True) if its == split]
