"""`sdm`: the supervised descent method (Xiong and De la Torre 2013), then Eq. 7.

From the mean shape, each stage reads the edges around the current landmarks and moves them all by
one learned linear map.
"""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from tqdm.auto import tqdm

from headpose_lib.data.augment.views import Views, make_views
from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import DeformableModel, face_model
from headpose_lib.methods.base import Method, Prediction, expect_crop, from_landmarks
from headpose_lib.methods.features import CELL_WIDTH, ORIENTATIONS, orientation_maps, pooled
from headpose_lib.methods.linear import apply_linear, centred, ridge
from headpose_lib.methods.settings import (
    Components,
    Count,
    CropSize,
    Jitter,
    Margin,
    NonNegative,
    Range,
    Seed,
    build,
    checked,
)
from headpose_lib.storage import ModelFile

_GRID = np.mgrid[-1:2, -1:2].reshape(2, -1).T  # 3×3 cells around a landmark
_MOST_PROBES = 24  # neighbours in a denser scheme would read the same pixels
_PROBE_FEATURES = len(_GRID) * ORIENTATIONS
_CONTRAST_FLOOR = 0.05  # so that a flat area's noise does not count as edges
_CHUNK = 128  # crops at once; more would fall out of the processor's cache
CellSize = Annotated[float, Range(least=0.001, most=1)]  # in face units


@dataclass(frozen=True)
class SDMSettings:
    """The cascade's settings."""

    cells: tuple[CellSize, ...] = (0.2, 0.16, 0.13, 0.1, 0.08)  # one for each stage
    penalty: NonNegative = 1.0
    size: CropSize = 40
    margin: Margin = 1.15
    copies: Count = 12
    jitter: Jitter = 0.02
    components: Components = 12

    def __post_init__(self) -> None:
        if not self.cells:
            raise HeadposeError("The setting cells needs a size for at least one stage.")

    @property
    def crop(self) -> CropSettings:
        """What the cascade sees."""
        return CropSettings(size=self.size, margin=self.margin)


def probed(count: int) -> np.ndarray:
    """Which of a scheme's ``count`` landmarks have their surroundings read."""
    return np.unique(np.linspace(0, count - 1, _MOST_PROBES).astype(int))


def local_features(
    crops: np.ndarray, points: np.ndarray, cell: float, crop: CropSettings
) -> np.ndarray:
    """A 3×3 grid of edge histograms around each landmark, each grid of about unit length."""
    probes = points[:, probed(points.shape[1])]
    features = np.empty((*probes.shape[:2], _PROBE_FEATURES), np.float32)
    width = CELL_WIDTH * cell * crop.size / crop.margin  # in pixels
    for start in range(0, len(crops), _CHUNK):
        rows = slice(start, start + _CHUNK)
        maps = pooled(orientation_maps(crops[rows]), crop.size, width)
        places = crop.to_pixels(probes[rows, :, None] + cell * _GRID)
        histograms = _values_at(maps, places).reshape(features[rows].shape)
        contrast = np.linalg.norm(histograms, axis=-1, keepdims=True)
        features[rows] = np.sqrt(histograms / (contrast + _CONTRAST_FLOOR))
    return features.reshape(len(crops), -1)


def _values_at(maps: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(N, 8, S, S) maps at the pixels nearest to (N, probes, 9, 2) places, (N, probes, 9, 8)."""
    pixels = places.clip(0, maps.shape[-1] - 1).astype(int)
    face, x, y = np.arange(len(maps))[:, None, None], pixels[..., 0], pixels[..., 1]
    return maps[face, :, y, x]


def learn_stage(
    views: Views, points: np.ndarray, cell: float, settings: SDMSettings
) -> tuple[np.ndarray, np.ndarray]:
    """One stage's weights, and where they move the training views' current points."""
    features = local_features(views.crops, points, cell, settings.crop)
    to_go = (views.points - points).reshape(len(points), -1)
    weights = ridge(features, to_go, settings.penalty)
    moves = centred(features) @ weights[:-1] + to_go.mean(axis=0)  # `apply_linear`, less rounded
    return weights, points + moves.reshape(points.shape)


@dataclass(frozen=True, eq=False, repr=False)
class SDM(Method):
    """A trained cascade."""

    name = kind = "sdm"
    needs = ("landmarks",)
    presets: ClassVar[dict[str, SDMSettings]] = {"tuned": SDMSettings()}
    settings: SDMSettings
    crop: CropSettings
    start: np.ndarray  # (D, 2)
    stages: np.ndarray  # (stages, features + 1, 2D)
    shape_model: DeformableModel

    @classmethod
    def fit(
        cls,
        faces: Faces,
        preset: str = "tuned",
        *,
        seed: int = 0,
        progress: bool = False,
        **changes: Any,
    ) -> Self:
        checked("seed", seed, Seed)
        settings = cls.settings_for(preset, **changes)
        views = make_views(
            cls.usable(faces),
            settings.crop,
            copies=settings.copies,
            jitter=settings.jitter,
            seed=seed,
        )
        start = views.points.mean(axis=0)
        points, stages = np.broadcast_to(start, views.points.shape), []
        for cell in tqdm(settings.cells, desc=cls.name, disable=not progress):
            weights, points = learn_stage(views, points, cell, settings)
            stages.append(weights)
        return cls(
            settings=settings,
            crop=settings.crop,
            start=start,
            stages=np.array(stages),
            shape_model=face_model(faces.scheme).truncated(settings.components),
        )

    def descend(self, crops: np.ndarray) -> np.ndarray:
        """The landmarks at the start and after each stage, (stages + 1, N, D, 2) in face units."""
        path = [np.broadcast_to(self.start, (len(crops), *self.start.shape))]
        for weights, cell in zip(self.stages, self.settings.cells, strict=True):
            moves = apply_linear(weights, local_features(crops, path[-1], cell, self.crop))
            path.append(path[-1] + moves.reshape(path[-1].shape))
        return np.array(path)

    @property
    def landmark_count(self) -> int:
        return len(self.shape_model.mean)

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return from_landmarks(self.shape_model, self.descend(crops)[-1])

    def to_file(self) -> ModelFile:
        settings = {"scheme": self.shape_model.scheme, "sdm": asdict(self.settings)}
        arrays = {"start": self.start, "stages": self.stages, **self.shape_model.to_arrays()}
        return ModelFile(kind=self.kind, settings=settings, arrays=arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        settings = build(SDMSettings, file.settings["sdm"])
        expect_crop(crop, settings.crop)
        shape_model = DeformableModel.of_known_scheme(file)
        points = len(shape_model.mean)
        features = len(probed(points)) * _PROBE_FEATURES
        return cls(
            settings=settings,
            crop=crop,
            start=file.array("start", (points, 2)),
            stages=file.array("stages", (len(settings.cells), features + 1, 2 * points)),
            shape_model=shape_model,
        )
