import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

import headpose_lib
from headpose_lib import HeadposeError
from headpose_lib.data import read_image, sample_photos

PHOTO = sample_photos()[0]
PICTURE, BOX = Image.fromarray(PHOTO.image(0)), PHOTO.boxes[0]


def sideways(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    PICTURE.transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)


def sixteen_bits(path):
    Image.fromarray(np.asarray(PICTURE.convert("L")).astype(np.uint16) * 257).save(path)


def heic(path):
    pytest.importorskip("pillow_heif").from_pillow(PICTURE).save(path)


@pytest.mark.parametrize(
    ("name", "write", "tolerance"),
    [
        *((f"a.{suffix}", PICTURE.save, 1.5) for suffix in ("jpg", "png", "webp", "tiff", "bmp")),
        ("a.heic", heic, 1.5),
        ("rgba.png", PICTURE.convert("RGBA").save, 1.5),
        ("cmyk.jpg", PICTURE.convert("CMYK").save, 1.5),
        *((f"sideways.{suffix}", sideways, 1.5) for suffix in ("jpg", "png", "tiff", "webp")),
        ("grey.png", PICTURE.convert("L").save, 4),
        ("palette.png", PICTURE.convert("P").save, 4),
        ("deep.png", sixteen_bits, 4),
        ("deep.tiff", sixteen_bits, 4),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_file_form_gives_the_same_pose(tmp_path, name, write, tolerance):
    write(tmp_path / name)
    found, expected = (headpose_lib.estimate(p, BOX).angles for p in (tmp_path / name, PICTURE))
    assert np.abs(found - expected).max() <= tolerance


def test_arrays_of_bytes_and_floats_are_the_same_picture():
    pixels = PHOTO.image(0)
    for form in (pixels / 255, pixels.astype(int), pixels.astype(np.uint16) * 257):
        assert np.array_equal(read_image(form), pixels)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.full((9, 9), 200.0), "from 0 to 1"),
        (np.full((9, 9), np.nan), "from 0 to 1"),
        (np.zeros((3, 9, 9)), "height, width"),
        (np.zeros((0, 0)), "height, width"),
    ],
)
def test_an_array_that_is_no_image_is_refused(array, message):
    with pytest.raises(HeadposeError, match=message):
        read_image(array)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_500, 40_000])
def test_a_huge_image_is_refused_from_its_header(tmp_path, side):
    PICTURE.save(path := tmp_path / "huge.png")
    content = bytearray(path.read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(HeadposeError, match="150 megapixels"):
        read_image(path)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_what_pillow_shows(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    PICTURE.crop((0, 0, 40, 30)).save(path := tmp_path / "a.jpg", exif=exif)
    with Image.open(path) as image:
        assert np.array_equal(read_image(path), ImageOps.exif_transpose(image))


def test_a_mistyped_tag_does_not_matter(tmp_path):
    tags = struct.pack("<HHIHH", 0x0112, 3, 1, 6, 0) + struct.pack("<HHI4s", 282, 2, 3, b"72")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + tags + bytes(4)
    PICTURE.crop((0, 0, 40, 30)).save(tmp_path / "a.jpg", exif=exif)
    assert read_image(tmp_path / "a.jpg").shape == (40, 30, 3)


def test_a_failed_imread_is_named():
    with pytest.raises(HeadposeError, match="not NoneType"):
        headpose_lib.estimate(None)


def test_an_image_whose_file_was_closed_is_named(tmp_path):
    PICTURE.save(path := tmp_path / "a.png")
    with Image.open(path) as image:
        pass
    with pytest.raises(HeadposeError, match="closed before it was loaded"):
        read_image(image)


@pytest.mark.parametrize("bits", [10, 12])
@pytest.mark.parametrize("name", ["colour.png", "colour.tif", "grey.png", "grey.tif"])
def test_a_cameras_few_bits_in_a_16_bit_file_keep_their_detail(tmp_path, name, bits):
    shares = np.random.default_rng(0).random((20, 30, 3 if "colour" in name else 1))
    cv2.imwrite(tmp_path / name, np.rint(shares[..., ::-1] * (2**bits - 1)).astype(np.uint16))
    assert np.abs(read_image(tmp_path / name) - 255 * shares).max() < 3
