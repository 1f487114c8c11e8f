"""A photo's camera, from what its EXIF tags say of the lens."""

import math
from pathlib import Path

from PIL import ExifTags, Image

from headpose_lib.data.images import Picture
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry.camera import Camera

_FILM_DIAGONAL = math.hypot(36, 24)  # millimetres
_MILLIMETRES = {2: 25.4, 3: 10, 4: 1}  # in each of EXIF's units of resolution
_SAME_SHAPE = 0.02  # the most that resizing changes a picture's proportions
Tag = ExifTags.Base


def camera_from_exif(picture: Picture, width: int, height: int) -> Camera:
    """The camera of a readable photo, whose upright size is given. It is an error not to know."""
    tags = _exif_tags(picture)
    taken = [_number(tags, tag) for tag in (Tag.ExifImageWidth, Tag.ExifImageHeight)]
    shape = max(width, height) / min(width, height)
    if all(taken) and abs(math.log(max(taken) / min(taken) / shape)) > _SAME_SHAPE:
        raise _unknown("its tags are those of another shape of picture, so it has been cropped")
    centre = width / 2, height / 2
    if equivalent := _number(tags, Tag.FocalLengthIn35mmFilm):
        return Camera(equivalent * math.hypot(width, height) / _FILM_DIAGONAL, centre)
    unit = _MILLIMETRES.get(tags.get(Tag.FocalPlaneResolutionUnit, 2), math.inf)
    focal = _number(tags, Tag.FocalLength) * _number(tags, Tag.FocalPlaneXResolution) / unit
    if focal and all(taken):
        return Camera(focal * max(width, height) / max(taken), centre)
    raise _unknown("it has no EXIF tags for the focal length and the sensor's size")


def _exif_tags(picture: Picture) -> dict:
    if isinstance(picture, Image.Image):
        return picture.getexif().get_ifd(ExifTags.IFD.Exif)
    if not isinstance(picture, str | Path):
        return {}
    with Image.open(picture) as image:
        return _exif_tags(image)


def _number(tags: dict, tag: int) -> float:
    """A tag's value, or 0 if it is missing or is no positive number."""
    try:
        value = float(tags.get(tag, 0))
    except (TypeError, ValueError):
        return 0
    return value if 0 < value < math.inf else 0


def _unknown(reason: str) -> HeadposeError:
    return HeadposeError(f"The photo's field of view is unknown: {reason}. Give it in degrees.")
