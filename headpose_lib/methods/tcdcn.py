"""`tcdcn`: a landmark network with auxiliary tasks (after Zhang et al. 2014), then Eq. 7.

The original's tasks were pose, glasses, smiling and sex. Our sets lack the last three, so the
tasks here are ones whose labels follow from the landmarks.
"""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np

from headpose_lib.data.cropping import CropSettings, box_sizes
from headpose_lib.data.faces import Faces
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import DeformableModel, bounding_boxes, face_model
from headpose_lib.methods.base import Method, Prediction, expect_crop, from_landmarks
from headpose_lib.methods.runtime import Network
from headpose_lib.methods.settings import (
    Components,
    Count,
    CropSize,
    Jitter,
    Margin,
    NonNegative,
    Positive,
    Range,
    Share,
    build,
)
from headpose_lib.storage import ModelFile

TASKS = {"turn": 5, "nod": 3, "open mouth": 2}  # and the number of classes of each
_TURN_EDGES, _NOD_EDGES = (-45, -15, 15, 45), (-12, 5)  # between the classes, in degrees
_UPPER_LIP, _LOWER_LIP = 62, 66  # the middles of their inner edges, among the 68 points
_OPEN_GAP = 0.04  # between those, as a share of the face's size
_STRIDE = 8  # by which the network's convolutions shrink a crop


@dataclass(frozen=True)
class TCDCNSettings:
    """The network's training settings. An epoch shows each face and its mirror image once."""

    epochs: Count = 45
    rate: Positive = 0.005
    decay: NonNegative = 0.1
    task_weight: NonNegative = 0.01
    patience: Annotated[int, Range(least=0)] = 6
    validation: Share = 0.08  # the share of people or photos that early stopping watches
    size: CropSize = 32
    margin: Margin = 1.1
    jitter: Jitter = 0.025
    components: Components = 12

    @property
    def crop(self) -> CropSettings:
        """What the network sees."""
        return CropSettings(size=self.size, margin=self.margin)


def task_labels(angles: np.ndarray, points68: np.ndarray) -> np.ndarray:
    """Each face's class in each auxiliary task, (N, 3)."""
    turn = np.digitize(angles[:, 1], _TURN_EDGES)
    nod = np.digitize(angles[:, 0], _NOD_EDGES)
    gap = np.linalg.norm(points68[:, _UPPER_LIP] - points68[:, _LOWER_LIP], axis=1)
    open_mouth = gap > _OPEN_GAP * box_sizes(bounding_boxes(points68))
    return np.stack([turn, nod, open_mouth], axis=1)


def should_stop(losses: np.ndarray, patience: int) -> bool:
    """Task-wise early stopping: has this task's validation loss gone that long without a low?"""
    return bool(len(losses) - 1 - np.argmin(losses) >= patience)


@dataclass(frozen=True, eq=False, repr=False)
class TCDCN(Method):
    """A trained network. Training needs PyTorch; predicting does not."""

    name = kind = "tcdcn"
    needs = ("landmarks",)
    presets: ClassVar[dict[str, TCDCNSettings]] = {"tuned": TCDCNSettings()}
    settings: TCDCNSettings
    crop: CropSettings
    network: Network
    shape_model: DeformableModel
    history: np.ndarray  # (epochs, 1 + tasks) validation losses, the landmarks' first
    stopped: dict[str, int]  # the epoch after which a task stopped, if it did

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
        settings, faces = cls.settings_for(preset, **changes), cls.usable(faces)
        if settings.size % _STRIDE:
            raise HeadposeError(
                f"The setting size must be a multiple of {_STRIDE}, not {settings.size}."
            )
        from headpose_lib.methods.training import export, tcdcn_training

        network, history, stopped = tcdcn_training.train(faces, settings, seed, progress)
        if not np.isfinite(history).all():
            raise HeadposeError(
                f"{cls.name}'s weights grew without bound at the rate {settings.rate}. Lower it."
            )
        graph = export.export(network, np.zeros((2, settings.size, settings.size), np.uint8))
        return cls(
            settings=settings,
            crop=settings.crop,
            network=Network(graph),
            shape_model=face_model(faces.scheme).truncated(settings.components),
            history=history,
            stopped=stopped,
        )

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return from_landmarks(self.shape_model, self.network(crops)[0])

    def to_file(self) -> ModelFile:
        settings = {
            "tcdcn": asdict(self.settings),
            "stopped": self.stopped,
            "scheme": self.shape_model.scheme,
        }
        arrays = {
            "onnx": self.network.graph,
            "history": self.history,
            **self.shape_model.to_arrays(),
        }
        return ModelFile(kind=self.kind, settings=settings, arrays=arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        settings = build(TCDCNSettings, file.settings["tcdcn"])
        expect_crop(crop, settings.crop)
        return cls(
            settings=settings,
            crop=crop,
            network=Network(file.arrays["onnx"]),
            shape_model=DeformableModel.of_known_scheme(file),
            history=file.array("history", (None, 1 + len(TASKS)), finite=False),
            stopped=dict(file.settings["stopped"]),
        )
