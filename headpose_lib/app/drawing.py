"""Draw boxes, axes and angles on a photo, so that they can be read on tiny faces too."""

import re
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from headpose_lib.app.poses import Poses
from headpose_lib.data.cropping import box_centres, box_sizes
from headpose_lib.geometry import projected_axes

AXIS_COLOURS = ("#e8503a", "#2fbf71", "#3d9bff")  # sideways, to the chin, out of the nose
_LEGIBLE = 110  # the photo is enlarged until its smallest face has this many pixels,
_LONGEST = 4000  # or until it is this long


def draw(image: np.ndarray, poses: Poses) -> Image.Image:
    """A copy of an RGB image with its poses drawn on it."""
    poses = poses[np.isfinite(poses.boxes).all(axis=1) & (poses.status != "error")]
    smallest = box_sizes(poses.boxes).min(initial=_LEGIBLE)
    zoom = max(1, min(int(np.ceil(_LEGIBLE / smallest)), _LONGEST // max(image.shape)))
    size = image.shape[1] * zoom, image.shape[0] * zoom
    picture = Image.fromarray(image).resize(size, Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(picture)
    for box, angles in zip(poses.boxes * zoom, poses.angles, strict=True):
        side, centre = min(box_sizes(box), max(size)), box_centres(box)
        width = max(2, round(side / 40))
        pen.rectangle(box.tolist(), outline="#ffd23f", width=width // 2)
        if np.isfinite(angles).any():
            for axis, colour in zip(
                projected_axes(np.nan_to_num(angles)), AXIS_COLOURS, strict=True
            ):
                pen.line([*centre, *(centre + 0.55 * side * axis)], colour, width)
        known = (f"{n} {round(a):+d}" for n, a in zip("pyr", angles, strict=True) if np.isfinite(a))
        label, font = "   ".join(known) or "no face", ImageFont.load_default(max(16, side / 8))
        x = np.clip(box[0], 2, max(2, size[0] - font.getlength(label) - 2))
        y = np.clip(box[3] + 2, 0, max(0, size[1] - font.getbbox(label)[3] - 3))
        pen.rectangle(np.add(pen.textbbox((x, y), label, font), [-2, -2, 2, 2]).tolist(), "black")
        pen.text((x, y), label, "white", font)
    return picture


def is_drawing(path: Path, folder: Path | None) -> bool:
    """Is this a file that `save_drawing` wrote to that folder?"""
    named_so = re.search(r"-pose(-\d+)?\.png$", path.name)
    return bool(folder and named_so and path.parent.resolve() == folder.resolve())


def save_drawing(image: np.ndarray, poses: Poses, folder: Path, source: Path) -> Path:
    """Write the drawing under a name that no file in the folder has yet."""
    picture = draw(image, poses)
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{source.stem[:100]}-pose{f'-{n}' if n > 1 else ''}.png" for n in count(1))
    path = next(folder / name for name in names if not (folder / name).exists())
    with path.open("xb") as file:
        picture.save(file, "PNG", compress_level=1)
    return path
