"""`tcdcn`: a landmark network with auxiliary tasks (after Zhang et al. 2014), then Eq. 7.

The original's tasks were pose, glasses, smiling and sex. Our sets lack the last three, so the
tasks here are ones whose labels follow from the landmarks.
"""

from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from headpose_lib.data.cropping import CropSettings, box_sizes
from headpose_lib.data.faces import Faces
from headpose_lib.geometry import DeformableModel, bounding_boxes, face_model
from headpose_lib.methods.base import Method, Prediction, from_landmarks
from headpose_lib.methods.runtime import Network
from headpose_lib.storage import ModelFile

TASKS = {"turn": 5, "nod": 3, "open mouth": 2}  # and the number of classes of each


@dataclass(frozen=True)
class TCDCNSettings:
    """The network's training settings. An epoch shows each face and its mirror image once."""

    epochs: int = 45
    rate: float = 0.005
    decay: float = 0.1
    task_weight: float = 0.01
    patience: int = 6
    validation: float = 0.08  # the share of people or photos that early stopping watches
    size: int = 32
    margin: float = 1.1
    jitter: float = 0.025
    components: int = 12

    @property
    def crop(self) -> CropSettings:
        """What the network sees."""
        return CropSettings(self.size, self.margin)


def task_labels(angles: np.ndarray, points68: np.ndarray) -> np.ndarray:
    """Each face's class in each auxiliary task, (N, 3)."""
    gap = np.linalg.norm(points68[:, 62] - points68[:, 66], axis=1)
    turn, nod = np.digitize(angles[:, 1], [-45, -15, 15, 45]), np.digitize(angles[:, 0], [-12, 5])
    return np.stack([turn, nod, gap > 0.04 * box_sizes(bounding_boxes(points68))], axis=1)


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
        from headpose_lib.methods.training import export, tcdcn_training

        network, history, stopped = tcdcn_training.train(faces, settings, seed, progress)
        graph = export.export(network, np.zeros((2, settings.size, settings.size), np.uint8))
        shape_model = face_model(faces.scheme).truncated(settings.components)
        return cls(settings, settings.crop, Network(graph), shape_model, history, stopped)

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        return from_landmarks(self.shape_model, self.network(crops)[0])

    def to_file(self) -> ModelFile:
        settings = {"tcdcn": asdict(self.settings), "stopped": self.stopped}
        arrays = {"onnx": self.network.graph, "history": self.history}
        scheme = {"scheme": self.shape_model.scheme}
        return ModelFile(self.kind, settings | scheme, arrays | self.shape_model.to_arrays())

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        settings, model = TCDCNSettings(**file.settings["tcdcn"]), DeformableModel.from_file(file)
        network, history = Network(file.arrays["onnx"]), file.arrays["history"]
        return cls(settings, crop, network, model, history, file.settings["stopped"])
