"""An RBM trained on face crops: its presets, its training and its model file."""

from abc import abstractmethod
from dataclasses import asdict, dataclass, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from tqdm.auto import tqdm

from headpose_lib.data.augment.views import Views, make_views
from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import DeformableModel, face_model
from headpose_lib.methods import contrastive
from headpose_lib.methods.base import Method
from headpose_lib.methods.features import FEATURES, Standardiser
from headpose_lib.methods.rbm import RBM, Conditional
from headpose_lib.methods.settings import Range
from headpose_lib.storage import ModelFile


@dataclass(frozen=True)
class RBMSettings(contrastive.Schedule):
    """Every choice in the method. docs/methods.md says which ones the paper makes."""

    features: str  # "pixels" or "gradients"
    size: int  # of the crop, in pixels
    margin: float
    copies: int  # views of each training face
    jitter: float
    deviation: float  # of p(x | h), as a share of the training set's own deviation
    components: int  # of the deformable model
    noise: float  # √α of Eq. 6, as a share of the face's size
    samples: int
    burn_in: int  # Gibbs steps before each sample
    squared: bool  # Eq. 12 with the square that Eq. 6 implies
    ascent_rate: float | None  # None takes the fixed point instead
    ascent_limit: Annotated[int, Range(least=1, most=100_000)] = 1000  # steps


PAPER = RBMSettings(
    hidden=600, epochs=1000, clamped=False, gibbs_steps=1, optimiser="momentum", rate=0.001,
    decay=0.001, batch=100, dropout=0, features="pixels", size=30, margin=1.0, copies=1, jitter=0,
    deviation=1.0, components=12, noise=0.02, samples=20, burn_in=10, squared=False,
    ascent_rate=2.5e-5,
)  # fmt: skip
TUNED = RBMSettings(
    hidden=600, epochs=10, clamped=True, gibbs_steps=8, optimiser="adam", rate=0.0025,
    decay=0.1, batch=128, dropout=0.1, features="gradients", size=40, margin=1.05, copies=12,
    jitter=0.02, deviation=0.6, components=12, noise=0.02, samples=40, burn_in=10, squared=True,
    ascent_rate=None,
)  # fmt: skip
# Enough steps for the paper's own rule, that the pose no longer changes, to end the climb.
PAPER_CONVERGED = replace(PAPER, ascent_limit=20_000)


@dataclass(frozen=True, eq=False, repr=False)
class RBMModel(Method):
    """An RBM over a crop's features and some labels x, with the units of both."""

    presets: ClassVar[dict[str, RBMSettings]] = {
        "paper": PAPER,
        "paper-converged": PAPER_CONVERGED,
        "tuned": TUNED,
    }
    settings: RBMSettings
    crop: CropSettings
    rbm: RBM
    x_units: Standardiser
    image_units: Standardiser
    shape_model: DeformableModel
    history: np.ndarray  # `contrastive.landmark_error` after each epoch

    @classmethod
    @abstractmethod
    def labels(cls, views: Views, deviation: float) -> tuple[np.ndarray, Standardiser]:
        """The (N, X) values of x in standard units, and those units."""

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
        x, x_units = cls.labels(views, settings.deviation)
        image = FEATURES[settings.features](views.crops)
        image_units = Standardiser.of(image)
        image -= image_units.mean  # in place, since this is by far the largest array
        image /= image_units.unit
        rng = np.random.default_rng(seed)
        rbm = RBM.random(x.shape[1], image.shape[1], settings.hidden, rng)
        epochs = contrastive.train(rbm, x.astype(np.float32), image, settings, rng)
        history = list(tqdm(epochs, cls.name, settings.epochs, disable=not progress))
        rbm.w_image[:] = rbm.w_image.astype(np.float16)  # as its file will hold them
        shape_model = face_model(faces.scheme).truncated(settings.components)
        return cls(settings, crop, rbm, x_units, image_units, shape_model, np.array(history))

    def image_vector(self, crops: np.ndarray) -> np.ndarray:
        """The paper's I: the crops' features in standard units, (N, F)."""
        return self.image_units.apply(FEATURES[self.settings.features](crops))

    def given(self, crops: np.ndarray) -> Conditional:
        """The RBM with these crops clamped."""
        return self.rbm.given(self.image_vector(crops))

    def to_file(self) -> ModelFile:
        arrays = (
            vars(self.rbm)
            | self.shape_model.to_arrays()
            | {
                "w_image": self.rbm.w_image.astype(np.float16),
                "x_units": np.array([self.x_units.mean, self.x_units.unit]),
                "image_units": np.array([self.image_units.mean, self.image_units.unit]),
                "history": self.history,
            }
        )
        settings = {"scheme": self.shape_model.scheme, "rbm": asdict(self.settings)}
        return ModelFile(self.kind, settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        arrays = file.arrays
        rbm = RBM(*(arrays[name].astype(np.float32) for name in RBM.__dataclass_fields__))
        units = Standardiser(*arrays["x_units"]), Standardiser(*arrays["image_units"])
        settings = RBMSettings(**file.settings["rbm"])
        return cls(settings, crop, rbm, *units, DeformableModel.from_file(file), arrays["history"])
