"""`sdm`: the supervised descent method (Xiong and De la Torre 2013), then Eq. 7.

From the mean shape, each stage reads the edges around the current landmarks and moves them all by
one learned linear map.
"""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from tqdm.auto import trange

from headpose_lib.data.augment.views import make_views
from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import DeformableModel, face_model
from headpose_lib.methods.base import Method, Prediction, from_landmarks
from headpose_lib.methods.features import ORIENTATIONS, orientation_maps, pooled
from headpose_lib.methods.linear import apply_linear, ridge
from headpose_lib.storage import ModelFile

_GRID = np.mgrid[-1:2, -1:2].reshape(2, -1).T  # 3×3 cells around a landmark
_MOST_PROBES = 24  # neighbours in a denser scheme would read the same pixels
_CHUNK = 128


@dataclass(frozen=True)
class SDMSettings:
    """The cascade's settings."""

    cells: tuple[float, ...] = (0.2, 0.16, 0.13, 0.1, 0.08)  # each stage's, in face units
    penalty: float = 1.0
    size: int = 40
    margin: float = 1.15
    copies: int = 12
    jitter: float = 0.02
    components: int = 12


def local_features(
    crops: np.ndarray, points: np.ndarray, cell: float, crop: CropSettings
) -> np.ndarray:
    """A 3×3 grid of edge histograms around each landmark, each grid of about unit length."""
    probes = points[:, np.unique(np.linspace(0, points.shape[1] - 1, _MOST_PROBES).astype(int))]
    features = np.empty((*probes.shape[:2], len(_GRID) * ORIENTATIONS), np.float32)
    width = 0.45 * cell * crop.size / crop.margin
    for start in range(0, len(crops), _CHUNK):
        rows = slice(start, start + _CHUNK)
        maps = pooled(orientation_maps(crops[rows]), crop.size, width)
        places = crop.to_pixels(probes[rows, :, None] + cell * _GRID).clip(0, crop.size - 1)
        x, y = np.moveaxis(places.astype(int), -1, 0)
        found = maps[np.arange(len(maps))[:, None, None], :, y, x].reshape(features[rows].shape)
        features[rows] = np.sqrt(found / (np.linalg.norm(found, axis=-1, keepdims=True) + 0.05))
    return features.reshape(len(crops), -1)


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
        settings = cls.settings_for(preset, **changes)
        crop = CropSettings(settings.size, settings.margin)
        views = make_views(cls.usable(faces), crop, settings.copies, settings.jitter, seed)
        start = views.points.mean(axis=0)
        points, stages = np.broadcast_to(start, views.points.shape), []
        for stage in trange(len(settings.cells), desc=cls.name, disable=not progress):
            features = local_features(views.crops, points, settings.cells[stage], crop)
            to_go = (views.points - points).reshape(len(points), -1)
            stages.append(ridge(features, to_go, settings.penalty))
            moves = features @ stages[-1][:-1] + to_go.mean(axis=0)  # `ridge` centred the features
            points = points + moves.reshape(points.shape)
        shape_model = face_model(faces.scheme).truncated(settings.components)
        return cls(settings, crop, start, np.array(stages), shape_model)

    def descend(self, crops: np.ndarray) -> np.ndarray:
        """The landmarks at the start and after each stage, (stages + 1, N, D, 2) in face units."""
        path = [np.broadcast_to(self.start, (len(crops), *self.start.shape))]
        for weights, cell in zip(self.stages, self.settings.cells, strict=True):
            moves = apply_linear(weights, local_features(crops, path[-1], cell, self.crop))
            path.append(path[-1] + moves.reshape(path[-1].shape))
        return np.array(path)

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return from_landmarks(self.shape_model, self.descend(crops)[-1])

    def to_file(self) -> ModelFile:
        settings = {"scheme": self.shape_model.scheme, "sdm": asdict(self.settings)}
        arrays = {"start": self.start, "stages": self.stages, **self.shape_model.to_arrays()}
        return ModelFile(self.kind, settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        settings, model = SDMSettings(**file.settings["sdm"]), DeformableModel.from_file(file)
        return cls(settings, crop, file.arrays["start"], file.arrays["stages"], model)
