"""`patch`: the patch model with its library, presets, calibration and model file."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from tqdm.auto import trange

from headpose_lib.data.augment.views import make_views
from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.data.splits import hold_out
from headpose_lib.errors import HeadposeError
from headpose_lib.methods import patch_model as model
from headpose_lib.methods.base import Method, Prediction
from headpose_lib.storage import ModelFile

_FEWEST_MEMBERS = 8  # patches behind a prototype, on average, so that none is anyone's face
# Shifts in pixels, and whether mirrored. A patch's choice can flip on one pixel; the mean is calm.
_LOOKS = ((0, 0, False), (0, 0, True), (1, 1, False), (-1, -1, False), (1, -1, True), (-1, 1, True))
_CLUSTERED = 12_000  # views that the prototypes are learned from, at most


@dataclass(frozen=True)
class PatchSettings:
    """All of these are ours: the paper's abstract gives none."""

    size: int  # of the crop, in pixels
    margin: float
    grid: int  # patches along each side
    contrast: float | None  # the width in pixels of local contrast normalisation; None is raw
    library: str  # "faces", or "prototypes" learned by k-means
    library_size: int  # faces, or prototypes for each patch
    reach: int  # pixels that a patch may slide over a library face
    bumps: int  # radial basis functions
    penalty: float
    copies: int  # views of each training face
    jitter: float
    looks: int = 1  # how many of `_LOOKS` to average over when predicting


PRESETS = {
    "paper": PatchSettings(60, 1.1, 10, None, "faces", 240, 2, 9, 0.3, 1, 0),
    "tuned": PatchSettings(40, 1.05, 10, 1.0, "prototypes", 512, 0, 9, 1.0, 6, 0.03),
}


@dataclass(frozen=True, eq=False)
class PatchResult:
    """The patch method's reasoning about N faces."""

    sites: np.ndarray  # (N, P): each patch's closest site
    evidence: np.ndarray  # (N, P, yaws): log Pr(site | yaw) at `patch_model.YAWS`

    @property
    def yaw(self) -> np.ndarray:
        """The posterior's peak."""
        return model.line_search(self.evidence.sum(axis=1, dtype=float))

    def posterior(self, temperature: float = 1.0) -> np.ndarray:
        """Eq. 1, (N, yaws)."""
        return model.posterior(self.evidence, temperature)

    def interval(self, temperature: float = 1.0) -> np.ndarray:
        """The half-width about `yaw` that holds 90% of the posterior."""
        return model.half_width(self.posterior(temperature), self.yaw)


@dataclass(frozen=True, eq=False, repr=False)
class Patch(Method):
    """A library and each patch's affinities. It estimates yaw alone."""

    name = kind = "patch"
    needs = ("yaw",)
    presets = PRESETS
    settings: PatchSettings
    crop: CropSettings
    library: np.ndarray  # (library_size, size, size): faces, or prototypes laid out as images
    weights: np.ndarray  # (P, sites, bumps + 1)
    temperature: float  # that makes the 90% interval hold on validation faces
    left_out: int  # training faces beyond ±90°

    @classmethod
    def fit(
        cls,
        faces: Faces,
        preset: str = "tuned",
        *,
        seed: int = 0,
        progress: bool = False,
        library: Faces | str | None = None,
        validation: Faces | None = None,
        **changes: Any,
    ) -> Self:
        """Learn from faces. ``library`` and ``validation`` are held out of them unless given."""
        if library is not None:
            changes["library"] = library if isinstance(library, str) else "faces"
        settings = cls.settings_for(preset, **changes)
        if settings.size % settings.grid or settings.bumps < 2:
            raise HeadposeError("The grid must divide the crop's size, with at least 2 bumps.")
        crop = CropSettings(settings.size, settings.margin)
        faces = cls.usable(faces)
        left_out, faces = len(faces) - len(faces.within(90)), faces.within(90)
        if validation is None:
            faces, validation = hold_out(faces, 0.1, seed)
        if settings.library == "faces" and not isinstance(library, Faces):
            faces, library = hold_out(faces, min(settings.library_size / len(faces), 0.3), seed)

        views = make_views(faces, crop, settings.copies, settings.jitter, seed)
        patches = model.to_patches(prepare(views.crops, settings), settings.grid)
        if isinstance(library, Faces):
            images = prepare(make_views(library.take(settings.library_size), crop).crops, settings)
        else:
            images = prototypes(patches, settings.library_size, np.random.default_rng(seed))
        sites = model.library_sites(images.astype(np.float32), settings.grid, settings.reach)
        yaws, weights = views.angles[:, 1].clip(-90, 90), []
        for p in trange(len(sites), desc=cls.name, disable=not progress):
            picks = model.closest(patches[:, p].astype(np.float32), sites[p])
            weights.append(
                model.learn_affinities(picks, yaws, len(sites[p]), settings.bumps, settings.penalty)
            )
        method = cls(settings, crop, images, np.array(weights, np.float16), 1.0, left_out)
        held = make_views(validation.within(90)[:1000], crop, 2, settings.jitter, seed)
        return replace(method, temperature=calibrate(method.pooled(held.crops), held.angles[:, 1]))

    @cached_property
    def sites(self) -> np.ndarray:
        """Every patch's candidates, (P, sites, pixels)."""
        library = self.library.astype(np.float32)
        return model.library_sites(library, self.settings.grid, self.settings.reach)

    @cached_property
    def normalisers(self) -> np.ndarray:
        """Each patch's softmax denominator at each yaw."""
        return model.log_normalisers(self.weights)

    def infer(self, crops: np.ndarray) -> PatchResult:
        """Each patch's closest site, and what that says about yaw."""
        patches = model.to_patches(prepare(crops, self.settings), self.settings.grid)
        pairs = zip(patches.astype(np.float32).swapaxes(0, 1), self.sites, strict=True)
        picks = np.array([model.closest(*pair) for pair in pairs]).T
        return PatchResult(picks, model.evidence(self.weights, self.normalisers, picks))

    def pooled(self, crops: np.ndarray) -> PatchResult:
        """The whole face's evidence as if from one patch, averaged over the settings' looks."""
        padded, size = np.pad(crops, [(0, 0), (1, 1), (1, 1)], "edge"), self.crop.size
        totals = []
        for dx, dy, mirrored in _LOOKS[: self.settings.looks]:
            order = slice(None, None, -1 if mirrored else 1)
            result = self.infer(padded[:, 1 + dy :, 1 + dx :][:, :size, :size][..., order])
            totals.append(result.evidence.sum(axis=1, keepdims=True)[..., order])
        return PatchResult(np.empty((len(crops), 0), int), np.mean(totals, axis=0))

    def mosaic(self, result: PatchResult) -> np.ndarray:
        """Each face rebuilt from the sites that its patches chose, (N, size, size)."""
        return model.from_patches(self.sites[np.arange(len(self.sites)), result.sites])

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        result, only_yaw = self.pooled(crops), [np.nan, 1, np.nan]
        widths = result.interval(self.temperature)
        return Prediction(np.outer(result.yaw, only_yaw), np.outer(widths, only_yaw))

    def to_file(self) -> ModelFile:
        facts = {"temperature": self.temperature, "left_out": self.left_out}
        arrays = {"library": self.library, "weights": self.weights}
        return ModelFile(self.kind, {"patch": asdict(self.settings), **facts}, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        facts = file.settings["temperature"], file.settings["left_out"]
        settings = PatchSettings(**file.settings["patch"])
        return cls(settings, crop, file.arrays["library"], file.arrays["weights"], *facts)


def prepare(crops: np.ndarray, settings: PatchSettings) -> np.ndarray:
    """Crops as the patches see them, in half precision to save memory."""
    if settings.contrast is None:
        return crops.astype(np.float16)
    prepared = np.empty(crops.shape, np.float16)
    for rows in np.array_split(np.arange(len(crops)), len(crops) // 256 + 1):
        prepared[rows] = model.contrast_normalised(
            crops[rows].astype(np.float32), settings.contrast
        )
    return prepared


def prototypes(patches: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """The k-means centres of (N, P, pixels) patches at each place, laid out as images.

    A centre is a mean over many faces, and neighbours in one image come from unrelated ones.
    """
    patches = patches[rng.permutation(len(patches))[:_CLUSTERED]]
    count, centres = max(2, min(count, len(patches) // _FEWEST_MEMBERS)), []
    for place in range(patches.shape[1]):
        points = patches[:, place].astype(np.float32)
        means = points[rng.permutation(len(points))[:count]]
        for _ in range(5):
            nearest = model.closest(points, means)
            sums = np.array([np.bincount(nearest, column, count) for column in points.T]).T
            members = np.maximum(np.bincount(nearest, minlength=count), 1)
            means = (sums / members[:, None]).astype(np.float32)
        centres.append(means)
    # Steps of 1/16 are far finer than the patches' noise, and make the file much smaller.
    return model.from_patches(np.round(np.swapaxes(centres, 0, 1) * 16) / 16).astype(np.float16)


def calibrate(result: PatchResult, yaws: np.ndarray) -> float:
    """The lowest temperature at which 90% of true yaws lie inside their intervals."""
    errors = np.abs(result.yaw - yaws)
    for temperature in np.geomspace(1, 200, 100):
        if np.mean(errors <= result.interval(temperature)) >= 0.9:
            break
    return float(temperature)
