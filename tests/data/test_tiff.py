"""TIFFs written by tifffile, which shares no code with Pillow."""

import numpy as np
import pytest
import tifffile
from PIL import Image

from headpose_lib import HeadposeError
from headpose_lib.data import read_image

RNG = np.random.default_rng(0)
RGB, PALETTE = RNG.integers(0, 256, (20, 36, 3), np.uint8), RNG.integers(0, 256, (256, 3))
GREY = RGB[..., 0]
OPAQUE, AS_RGB = np.full_like(GREY, 255), np.dstack([GREY] * 3)
# How a picture is stored under each orientation, from the TIFF standard's rows and columns.
STORED = {
    1: lambda pixels: pixels,
    2: np.fliplr,
    3: lambda pixels: np.rot90(pixels, 2),
    4: np.flipud,
    5: lambda pixels: pixels.swapaxes(0, 1),
    6: np.rot90,
    7: lambda pixels: np.rot90(pixels, 2).swapaxes(0, 1),
    8: lambda pixels: np.rot90(pixels, -1),
}


def deep(pixels):
    """16 bits, with two bytes that differ, so that their order matters."""
    return (pixels.astype(np.uint16) * 257) ^ 0x15


RGBA = np.dstack([RGB, OPAQUE])
PLANES = {"photometric": "rgb", "planarconfig": "separate"}
WHITE = {"photometric": "miniswhite"}
# name: the samples, how they are written, and the picture
LAYOUTS = {
    "grey": (GREY, {}, AS_RGB),
    "16-bit grey": (deep(GREY), {}, AS_RGB),
    "big-endian 16-bit grey": (deep(GREY), {"byteorder": ">"}, AS_RGB),
    "min-is-white": (~GREY, WHITE, AS_RGB),
    "16-bit min-is-white": (~deep(GREY), WHITE, AS_RGB),
    "float min-is-white": (1 - GREY / np.float32(255), WHITE, AS_RGB),
    "palette": (GREY, {"colormap": (257 * PALETTE.T).astype(np.uint16)}, PALETTE[GREY]),
    "palette of bytes": (GREY, {"colormap": PALETTE.T.astype(np.uint16)}, PALETTE[GREY]),
    "RGBA": (RGBA, {"photometric": "rgb"}, RGB),
    "CMYK": (~RGBA, {"photometric": "separated"}, RGB),
    "planar RGB": (RGB, PLANES, RGB),
    "planar 16-bit RGB": (deep(RGB), PLANES, RGB),
    "tiled planar 16-bit RGB": (deep(RGB), PLANES | {"tile": (16, 16)}, RGB),
    "big-endian planar 16-bit RGBA": (deep(RGBA), PLANES | {"byteorder": ">"}, RGB),
}


def write(path, samples, orientation=1, **options):
    samples = STORED[orientation](samples)
    if options.get("planarconfig") == "separate":
        samples = np.moveaxis(samples, -1, 0)
    tifffile.imwrite(path, samples, extratags=[(274, "H", 1, orientation)], **options)
    return path


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_the_picture_in_every_orientation(tmp_path, layout, compression):
    samples, options, picture = LAYOUTS[layout]
    for orientation in STORED:
        path = write(tmp_path / "a.tif", samples, orientation, compression=compression, **options)
        with Image.open(path) as image, path.open("rb") as file:
            for form in (path, file, image, image):
                assert np.array_equal(read_image(form), picture), (orientation, form)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_what_pillow_has_already_loaded_is_right_or_refused(tmp_path, layout, orientation):
    samples, options, picture = LAYOUTS[layout]
    with Image.open(write(tmp_path / "a.tif", samples, orientation, **options)) as image:
        image.load()
    try:
        assert np.array_equal(read_image(image), picture)
    except HeadposeError as error:
        assert "Give its path" in str(error) and (orientation == 6 or "planar 16" in layout)


def test_twelve_bits_reach_white(tmp_path):
    path = write(tmp_path / "a.tif", np.zeros((1, 2), np.uint16))
    with tifffile.TiffFile(path, mode="r+") as file:
        file.pages[0].tags["BitsPerSample"].overwrite(12)
        file.filehandle.seek(file.pages[0].dataoffsets[0])
        file.filehandle.write(bytes.fromhex("fff333"))
    assert read_image(path)[0, :, 0].tolist() == [255, 51]


def test_a_pil_image_gives_the_page_that_it_is_on(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", np.stack([~GREY, GREY]))
    with Image.open(path) as image:
        image.seek(1)
        assert np.array_equal(read_image(image), AS_RGB)


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (GREY.astype(np.int8), {}, "signed 8-bit"),
        (GREY.astype(np.int32) * 10**6, {}, "beyond 0 to 65535"),
        (GREY.astype(np.float32), {}, "from 0 to 1"),
        (GREY / np.float32(255), {"byteorder": ">", "compression": "zlib"}, "big-endian"),
        (RGB / np.float32(255), {"photometric": "rgb"}, "floating-point RGB"),
        (deep(~RGBA), PLANES | {"photometric": "separated"}, "16-bit samples in separate planes"),
        (RGBA, PLANES | {"extrasamples": ["assocalpha"]}, "premultiplied"),
        (
            RGBA[..., 2:],
            PLANES | {"photometric": 1, "extrasamples": ["unassalpha"], "compression": "zlib"},
            "grey and transparency",
        ),
        (RGB, {"subfiletype": 1}, "preview"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_layouts_are_refused_by_name(tmp_path, samples, options, message):
    with pytest.raises(HeadposeError, match=rf"scan\.tif .*{message}"):
        read_image(write(tmp_path / "scan.tif", samples, **options))
