"""Draw boxes, axes and angles on a photo, so that they can be read on tiny faces too."""

import io
import re
from itertools import chain, count
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from headpose_lib.app.poses import Poses
from headpose_lib.data.cropping import box_centres, box_sizes
from headpose_lib.geometry import projected_axes
from headpose_lib.writing import write_new

AXIS_COLOURS = ("#e8503a", "#2fbf71", "#3d9bff")  # sideways, to the chin, out of the nose
_BOX_COLOUR = "#ffd23f"
_AXIS_LENGTH = 0.55  # of the face's size
_PADDING = 2  # pixels around a label
_LONGEST_STEM = 100  # letters of a photo's name that are kept in its drawing's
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
        side = min(box_sizes(box), max(size))
        width = max(2, round(side / 40))
        pen.rectangle(box.tolist(), outline=_BOX_COLOUR, width=width // 2)
        if np.isfinite(angles).any():
            centre = box_centres(box)
            tips = centre + _AXIS_LENGTH * side * projected_axes(np.nan_to_num(angles))
            for tip, colour in zip(tips, AXIS_COLOURS, strict=True):
                pen.line([*centre, *tip], fill=colour, width=width)
        _write_under(picture, box, _label(angles), font_size=max(16, side / 8))
    return picture


def _label(angles: np.ndarray) -> str:
    known = [
        f"{initial} {round(angle):+d}"
        for initial, angle in zip("pyr", angles, strict=True)
        if np.isfinite(angle)
    ]
    return "   ".join(known) or "no face"


def _write_under(picture: Image.Image, box: np.ndarray, text: str, font_size: float) -> None:
    """White on black, below a box, but moved as far as it takes to stay in the picture."""
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(font_size)
    width, height = font.getlength(text), font.getbbox(text)[3] + 1
    x = max(_PADDING, min(box[0], picture.width - width - _PADDING))
    y = max(0, min(box[3] + _PADDING, picture.height - height - _PADDING))
    left, top, right, bottom = pen.textbbox((x, y), text, font)
    pen.rectangle([left - _PADDING, top - _PADDING, right + _PADDING, bottom + _PADDING], "black")
    pen.text((x, y), text, fill="white", font=font)


def is_drawing(path: Path, folder: Path | None) -> bool:
    """Is this a file that `save_drawing` wrote to that folder?"""
    named_so = re.search(r"-pose(-\d+)?\.png$", path.name)
    return bool(folder and named_so and path.parent.resolve() == folder.resolve())


def save_drawing(image: np.ndarray, poses: Poses, folder: Path, source: Path) -> Path:
    """Write the drawing whole, under a name that no file in the folder has yet."""
    encoded = io.BytesIO()
    draw(image, poses).save(encoded, "PNG", compress_level=1)
    stem = f"{source.stem[:_LONGEST_STEM]}-pose"
    names = chain([f"{stem}.png"], (f"{stem}-{number}.png" for number in count(2)))
    return write_new(folder, names, encoded.getvalue())
