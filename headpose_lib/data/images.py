"""Pictures in whatever form they come, as RGB bytes the way a viewer shows them."""

import importlib.util
import io
import os
import warnings
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from headpose_lib.errors import HeadposeError

MAX_PIXELS = 150_000_000
HEIC_SUFFIXES = (".heic", ".heif")
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif")
SUFFIXES_ALL = SUFFIXES + HEIC_SUFFIXES

_UPRIGHT = {
    2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE", 6: "ROTATE_270",
    7: "TRANSVERSE", 8: "ROTATE_90",
}  # fmt: skip

Picture = str | Path | IO[bytes] | Image.Image | np.ndarray


def read_image(picture: Picture) -> np.ndarray:
    """An (H, W, 3) array of bytes from a path, an open file, a PIL image or an array."""
    if isinstance(picture, np.ndarray):
        return _from_array(picture)
    if not isinstance(picture, str | os.PathLike | Image.Image | io.IOBase):
        raise HeadposeError(
            "An image must be a path, an open file, a PIL image or a NumPy array, "
            f"not {type(picture).__name__}."
        )
    try:
        if isinstance(picture, Image.Image):
            return _from_pillow(picture)
        _register_heic()
        # Pillow warns of sizes below our limit, and of odd metadata that changes no pixel.
        with warnings.catch_warnings(action="ignore"), Image.open(picture) as image:
            return _from_pillow(image)
    except HeadposeError:
        raise
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise HeadposeError(_explain(picture, error)) from error


@cache
def _register_heic() -> bool:
    if found := importlib.util.find_spec("pillow_heif") is not None:
        importlib.import_module("pillow_heif").register_heif_opener()
    return found


def _from_pillow(image: Image.Image) -> np.ndarray:
    if image.width * image.height > MAX_PIXELS:
        raise HeadposeError(_too_large(f"{image.width} × {image.height} pixels"))
    image.load()
    # Pillow's `exif_transpose` also rewrites the other tags, and fails on a mistyped one.
    if turn := _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1)):
        image = image.transpose(Image.Transpose[turn])
    # 16-bit grey, which Pillow's own conversion turns white. Mode "I" may also hold mere bytes.
    if image.mode.startswith("I;") or (image.mode == "I" and np.asarray(image).max() > 255):
        return _from_array(np.asarray(image).clip(0, 65535).astype(np.uint16))
    if image.mode == "F":
        return _from_array(np.asarray(image))
    if image.has_transparency_data:  # what lies under a clear pixel is not part of the picture
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _from_array(pixels: np.ndarray) -> np.ndarray:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise HeadposeError(
            "An image array must be (height, width), or (height, width, 3 or 4) for RGB or RGBA, "
            f"not {pixels.shape}."
        )
    if pixels.shape[0] * pixels.shape[1] > MAX_PIXELS:
        raise HeadposeError(_too_large(f"{pixels.shape[1]} × {pixels.shape[0]} pixels"))
    if pixels.dtype != np.uint8:
        top = 1 if pixels.dtype.kind in "fb" else 65535 if pixels.dtype == np.uint16 else 255
        if not (pixels.min() >= -1e-3 and pixels.max() <= top + 1e-3):
            raise HeadposeError(
                f"An image of {pixels.dtype} must hold values from 0 to {top}, and this one runs "
                f"from {pixels.min():g} to {pixels.max():g}."
            )
        pixels = np.rint(pixels * np.float32(255 / top)).astype(np.uint8)
    return pixels if pixels.shape[2:] == (3,) else _from_pillow(Image.fromarray(pixels))


def _too_large(size: str) -> str:
    return f"The image is {size}, over the limit of {MAX_PIXELS // 10**6} megapixels."


def _explain(picture: Picture, error: Exception) -> str:
    path = Path(picture) if isinstance(picture, str | Path) else None
    name = f"The file {path}" if path else "The image"
    if isinstance(error, Image.DecompressionBombError):
        return _too_large("too large to decode")
    if isinstance(error, FileNotFoundError):
        return f"{name} does not exist."
    if isinstance(error, IsADirectoryError | PermissionError):
        return f"{name} cannot be read: {error.strerror}."
    if not isinstance(error, UnidentifiedImageError):
        return f"{name} is cut off or damaged: {error}"
    if path and not path.stat().st_size:
        return f"{name} is empty."
    if path and path.suffix.lower() in HEIC_SUFFIXES and not _register_heic():
        return f"{name} is a HEIC image. To read those: pip install pillow-heif"
    return f"{name} is not an image in a format that we can read."
