"""A broad family of random damage for training: what cameras, light and the world do to a face."""

from collections.abc import Callable

import cv2
import numpy as np

from headpose_lib.data.degradation import texture, to_bytes

Rng = np.random.Generator
_LARGE_COVERS, _MASKS = 0.07, 0.07  # shares of the covers


def cover(image: np.ndarray, rng: Rng) -> np.ndarray:
    """One or two blocks, bars, ellipses or triangles, flat or textured, near the image's middle.

    The face fills the middle half. Now and then a cover hides most of it, or sits like a mask.
    """
    side = len(image)
    image = image.copy()
    for _ in range(1 + (rng.random() < 0.25)):
        centre = 0.5 + rng.uniform(-0.22, 0.22, 2)
        extent = rng.uniform(0.1, 0.27) * np.exp(rng.normal(0, 0.4)) ** np.array([1, -1])
        slant, kind = rng.uniform(0, 180) * (rng.random() < 0.6), rng.random()
        if (rarity := rng.random()) < _LARGE_COVERS:
            centre, extent = 0.5 + rng.uniform(-0.13, 0.13, 2), rng.uniform(0.3, 0.6, 2)
        elif rarity < _LARGE_COVERS + _MASKS:
            centre, extent = rng.normal([0.5, 0.61], 0.02), rng.normal([0.46, 0.3], 0.04)
            slant, kind = rng.normal(0, 8), 0.0
        outline = (tuple(side * centre), tuple(side * np.abs(extent)), slant)
        mask = np.zeros((side, side), np.uint8)
        if kind < 0.3:
            cv2.ellipse(mask, outline, 1, cv2.FILLED)
        else:
            corners = cv2.boxPoints(outline)[: 3 if kind < 0.4 else 4]
            cv2.fillConvexPoly(mask, np.rint(corners).astype(np.int32), 1)
        if (kind := rng.random()) < 0.45:
            image[mask > 0] = rng.integers(0, 256, 3) if kind < 0.38 else rng.integers(0, 256)
        elif kind < 0.75:
            cv2.copyTo(texture(side, rng), mask, image)
        else:  # another part of the picture: skin and hair, as a hand or a neighbour would bring
            cv2.copyTo(np.roll(image[::-1], tuple(rng.integers(0, side, 2)), (0, 1)), mask, image)
    return image


def darken_skin(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Darken whatever has the hue of the image's middle, and leave the background and highlights.

    Few training faces are dark, and on those the features have far less contrast than the outline.
    """
    pixels = image.astype(np.float32) + 8  # so that black has a hue too
    brightness = pixels.mean(axis=2, keepdims=True)
    hues = pixels / brightness
    middle = slice(len(image) * 2 // 5, len(image) * 3 // 5 + 1)
    apart = np.square(hues - np.median(hues[middle, middle], axis=(0, 1))).sum(axis=2)
    skin = cv2.blur(np.exp(-apart / 0.09), (3, 3))[..., None] * (1 - (brightness / 300) ** 6)
    return to_bytes(image * (1 - np.float32(rng.uniform(0.3, 0.72)) * np.minimum(1.3 * skin, 1)))


def relight(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Another tone curve, colour cast and saturation; sometimes dim, or lit from one side."""
    pixels = (image * np.float32(1 / 255)) ** np.float32(np.exp(rng.normal(0, 0.3)))
    saturation = rng.uniform(0.4, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    gain = rng.uniform(0.08, 0.5) if rng.random() < 0.12 else rng.uniform(0.7, 1.25)
    pixels = cv2.transform(pixels, 255 * gain * np.exp(rng.normal(0, 0.1, (3, 1))) * mix)
    if rng.random() < 0.3:
        shade = rng.uniform(0.4, 1.3, (3, 3)).astype(np.float32)
        pixels = pixels * cv2.resize(shade, image.shape[1::-1])[..., None]
    return to_bytes(pixels + np.float32(rng.uniform(0, 50) * (rng.random() < 0.2)))


def blur(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Out of focus, or smeared by motion."""
    reach = len(image) * rng.uniform(0.008, 0.03)
    if rng.random() < 0.6:
        return cv2.GaussianBlur(image, (0, 0), reach)
    dx, dy = np.rint(rng.normal(0, 1.5 * reach, 2)).clip(-4, 4).astype(int).tolist()
    streak = cv2.line(np.zeros((9, 9), np.float32), (4 - dx, 4 - dy), (4 + dx, 4 + dy), 1)
    return cv2.filter2D(image, -1, streak / streak.sum())


def grain(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Sensor noise in colour or brightness, or dead and hot pixels."""
    if (kind := rng.random()) < 0.08:
        dots = rng.random((*image.shape[:2], 1)) < rng.uniform(0, 0.06)
        return np.where(dots, rng.integers(0, 2, dots.shape, np.uint8) * np.uint8(255), image)
    noise = rng.standard_normal((*image.shape[:2], 1 if kind < 0.3 else 3), np.float32)
    level = rng.uniform(2, 30) * min(1, 0.25 + cv2.mean(image)[1] / 100)
    return to_bytes(image + np.float32(level) * noise)


def compress(image: np.ndarray, rng: Rng) -> np.ndarray:
    """JPEG from very poor to good, with its grid of blocks anywhere."""
    dx, dy = rng.integers(0, 16, 2).tolist()
    padded = cv2.copyMakeBorder(image[..., ::-1], dy, 0, dx, 0, cv2.BORDER_REPLICATE)
    quality = int(np.exp(rng.uniform(np.log(10), np.log(85))))
    data = cv2.imencode(".jpg", padded, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))[dy:, dx:, ::-1].copy()


def desaturate(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Grey, from a random mix of the three channels."""
    return cv2.transform(image, np.tile(rng.dirichlet([3, 6, 1]), (3, 1)))


# name: (function, how often), in the order in which they happen to a real picture
DAMAGE: dict[str, tuple[Callable[[np.ndarray, Rng], np.ndarray], float]] = {
    "skin": (darken_skin, 0.15),
    "occlusion": (cover, 0.35),
    "light": (relight, 0.6),
    "blur": (blur, 0.12),
    "noise": (grain, 0.3),
    "grey": (desaturate, 0.15),
    "compression": (compress, 0.3),
}


def damage(
    image: np.ndarray, rng: Rng, without: tuple[str, ...] = (), harshness: float = 1
) -> np.ndarray:
    """A square RGB image after a random choice from `DAMAGE`, ``harshness`` times as often."""
    for name, (function, chance) in DAMAGE.items():
        if rng.random() < harshness * chance and name not in without:
            image = function(image, rng)
    return image
