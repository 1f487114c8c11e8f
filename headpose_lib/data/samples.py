"""The real photos that matplotlib and scikit-image ship, with a box for each face."""

from pathlib import Path

import numpy as np

from headpose_lib.data.faces import Faces, as_sources
from headpose_lib.data.images import read_image

# Model-labelled: each box is around the 68 points of a fit to the landmarks that `sdm` finds.
_BOXES = {
    "astronaut": (176, 91, 274, 179),
    "grace-hopper": (179, 159, 357, 335),
    "cameraman": (192, 135, 261, 200),
}


def sample_photos() -> Faces:
    """Eileen Collins (NASA), Grace Hopper (US Navy) and a cameraman. Their poses are unknown."""
    import matplotlib
    from skimage import data

    hopper = Path(matplotlib.get_data_path(), "sample_data", "grace_hopper.jpg")
    images = as_sources(map(read_image, (data.astronaut(), hopper, data.camera())))
    names, boxes = np.array(list(_BOXES)), np.array(list(_BOXES.values()), float)
    angles, points = np.full((3, 3), np.nan), np.full((3, 68, 2), np.nan)
    return Faces(
        name="samples",
        ids=names,
        groups=names,
        sources=images,
        boxes=boxes,
        angles=angles,
        scheme="ibug68",
        landmarks=points,
        completed=points,
        points68=points,
        truth="given",
    )
