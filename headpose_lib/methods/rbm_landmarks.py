"""The three methods on one RBM over image and landmarks: `rbm-kl`, `rbm-gradient`, `rbm-maxout`."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np

from headpose_lib.data.augment.views import Views
from headpose_lib.geometry import Fit
from headpose_lib.methods import fitters
from headpose_lib.methods.base import Prediction, from_landmarks
from headpose_lib.methods.features import Standardiser
from headpose_lib.methods.rbm_model import RBMModel


class LandmarkRBM(RBMModel):
    """An RBM whose x is a face's landmarks."""

    kind = "rbm"
    needs = ("landmarks",)

    @classmethod
    def labels(cls, views: Views, deviation: float) -> tuple[np.ndarray, Standardiser]:
        x = views.points.reshape(len(views.points), -1)
        units = Standardiser.of(x, deviation)
        # A point's two coordinates share one unit, so that turning the face changes no weight.
        shared = np.sqrt((units.unit.reshape(-1, 2) ** 2).mean(axis=1))
        units = replace(units, unit=shared.repeat(2))
        return units.apply(x), units

    @classmethod
    def sharing(cls, other: "LandmarkRBM", **changes: Any) -> Self:
        """This method on another's trained RBM, with any changes to the settings of inference."""
        return replace(cls(**vars(other)), settings=replace(other.settings, **changes))

    def belief(self, crops: np.ndarray) -> fitters.Belief:
        """p(x | I) for each crop."""
        mean, unit = (np.reshape(a, (-1, 2)).astype(float) for a in vars(self.x_units).values())
        return fitters.Belief(self.given(crops), mean, unit[:, :1])


class FittingRBM(LandmarkRBM):
    """The paper's proposal: a pose from all of p(x | I), with no landmarks detected on the way."""

    @abstractmethod
    def infer(self, crops: np.ndarray) -> Fit:
        """The fit for each crop, in face units, with its iterations."""

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        fit = self.infer(crops)
        return Prediction(fit.angles, landmarks=fit.points)


class RBMKL(FittingRBM):
    """Sample landmarks from the RBM, and fit one pose to all the samples."""

    name = "rbm-kl"

    def infer(self, crops: np.ndarray, seed: int = 0) -> fitters.SampleFit:
        settings = self.settings
        samples = self.belief(crops).chains(settings.samples, settings.burn_in, seed)[-1]
        return fitters.fit_kl(self.shape_model, samples, settings.noise, settings.squared)


class RBMGradient(FittingRBM):
    """Move the 3D model until the RBM finds its projection most probable."""

    name = "rbm-gradient"

    def infer(self, crops: np.ndarray) -> Fit:
        belief, rate, limit = (
            self.belief(crops),
            self.settings.ascent_rate,
            self.settings.ascent_limit,
        )
        if rate is None:
            return fitters.fit_fixed_point(self.shape_model, belief)
        every = max(1, limit // 1000)  # a long climb's whole path would fill the memory
        return fitters.fit_ascent(self.shape_model, belief, rate, limit=limit, keep_every=every)


class RBMMaxout(LandmarkRBM):
    """The baseline of Table VI: commit to the most probable landmarks, then use Eq. 7."""

    name = "rbm-maxout"

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return from_landmarks(self.shape_model, self.belief(crops).mode(), self.settings.noise)
