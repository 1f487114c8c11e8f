"""The two simplest baselines: always the mean pose, and ridge regression to the angles."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np
from scipy.linalg import solve

from headpose_lib.data.augment.views import make_views
from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import ANGLES
from headpose_lib.methods import rbm_model
from headpose_lib.methods.base import Method, Prediction
from headpose_lib.methods.features import FEATURES
from headpose_lib.methods.settings import NonNegative
from headpose_lib.storage import ModelFile


def ridge(features: np.ndarray, targets: np.ndarray, penalty: float) -> np.ndarray:
    """The (F + 1, T) weights of least squares with a penalty on their size. The last row is a bias.

    ``penalty`` is relative to the features' mean variance. ``features`` is centred in place.
    """
    centre, level = features.mean(axis=0, dtype=float), targets.mean(axis=0)
    features -= centre
    gram = (features.T @ features).astype(float)
    gram += (penalty * gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
    weights = solve(gram, features.T @ (targets - level).astype(features.dtype), assume_a="pos")
    return np.vstack([weights, level - centre @ weights]).astype(np.float32)


def apply_linear(weights: np.ndarray, features: np.ndarray) -> np.ndarray:
    """The targets that `ridge` weights predict."""
    return features @ weights[:-1] + weights[-1]


@dataclass(frozen=True)
class MeanPoseSettings:
    """There is nothing to choose."""


@dataclass(frozen=True, eq=False)
class MeanPose(Method):
    """The training set's mean angles, whatever the image. A method must beat this to be of use."""

    name = kind = "mean-pose"
    needs = ANGLES
    presets: ClassVar[dict[str, MeanPoseSettings]] = {"tuned": MeanPoseSettings()}
    crop: CropSettings
    angles: np.ndarray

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
        cls.settings_for(preset, **changes)
        return cls(CropSettings(1), cls.usable(faces).angles.mean(axis=0))

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return Prediction(np.tile(self.angles, (len(crops), 1)))

    def to_file(self) -> ModelFile:
        return ModelFile(self.kind, {}, {"angles": self.angles})

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        return cls(crop, file.arrays["angles"])


@dataclass(frozen=True)
class RidgeSettings:
    """The penalty, and the RBM preset whose crops, views and features are used."""

    rbm: Literal["paper", "tuned"]
    penalty: NonNegative


@dataclass(frozen=True, eq=False, repr=False)
class Ridge(Method):
    """A linear map from exactly what the RBM sees to the three angles."""

    name = kind = "ridge"
    needs = ANGLES
    presets: ClassVar[dict[str, RidgeSettings]] = {
        "paper": RidgeSettings(rbm="paper", penalty=1.0),
        "tuned": RidgeSettings(rbm="tuned", penalty=0.3),
    }
    crop: CropSettings
    features: str
    weights: np.ndarray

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
        like = rbm_model.RBMModel.presets[settings.rbm]
        crop = CropSettings(like.size, like.margin)
        views = make_views(cls.usable(faces), crop, like.copies, like.jitter, seed)
        weights = ridge(FEATURES[like.features](views.crops), views.angles, settings.penalty)
        return cls(crop, like.features, weights)

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return Prediction(apply_linear(self.weights, FEATURES[self.features](crops)).astype(float))

    def to_file(self) -> ModelFile:
        return ModelFile(self.kind, {"features": self.features}, {"weights": self.weights})

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        return cls(crop, file.settings["features"], file.arrays["weights"])
