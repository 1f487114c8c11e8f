"""What every method shares: `fit`, `predict`, `save` and `load`, and the result of predicting."""

from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from headpose_lib.data.cropping import CropSettings, crop_all, to_image
from headpose_lib.data.faces import Faces
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import ANGLES, DeformableModel, fit_pose
from headpose_lib.storage import SHIPPED, ModelFile, explaining_damage, read_model, write_model

BATCH = 256  # faces predicted at once, which bounds the memory
Settings = TypeVar("Settings")


@dataclass(frozen=True, eq=False)
class Prediction:
    """A method's answer for N faces. What it cannot give is NaN or None."""

    angles: np.ndarray  # (N, 3) pitch, yaw, roll in degrees
    intervals: np.ndarray | None = None  # (N, 3) half-widths of 90% intervals
    landmarks: np.ndarray | None = None  # (N, D, 2)
    is_face: np.ndarray | None = None  # (N,)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Several batches as one."""
        columns = ([getattr(part, field.name) for part in parts] for field in fields(cls))
        joined: list[Any] = [None if c[0] is None else np.concatenate(c) for c in columns]
        return cls(*joined)


class Method(ABC):
    """A trained estimator of head pose."""

    name: ClassVar[str]
    kind: ClassVar[str]  # of its model file, which several methods may share
    needs: ClassVar[tuple[str, ...]]  # the labels that it learns from: "landmarks", or angles
    crop: CropSettings

    @classmethod
    @abstractmethod
    def fit(
        cls,
        faces: Faces,
        preset: str = "tuned",
        *,
        seed: int = 0,
        progress: bool = False,
        **changes: Any,
    ) -> Self:
        """Learn from faces, with a preset's settings and any changes to them."""

    @abstractmethod
    def predict_crops(self, crops: np.ndarray) -> Prediction:
        """The answer for one batch of crops, with landmarks in face units."""

    @abstractmethod
    def to_file(self) -> ModelFile:
        """Everything that `from_file` needs, apart from the crop settings."""

    @classmethod
    @abstractmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        """The inverse of `to_file`."""

    def crops(self, faces: Faces) -> np.ndarray:
        """The faces as this method sees them."""
        return crop_all(faces.images(), faces.boxes, self.crop)

    def predict(self, faces: Faces) -> Prediction:
        """The answer for each face, from its image and box alone. Landmarks are in pixels."""
        if not len(faces):
            return Prediction(np.empty((0, 3)))
        batches = (faces[start : start + BATCH] for start in range(0, len(faces), BATCH))
        answer = Prediction.join([self.predict_crops(self.crops(batch)) for batch in batches])
        if answer.landmarks is None:
            return answer
        return replace(answer, landmarks=to_image(answer.landmarks, faces.boxes))

    def save(self, path: str | Path) -> None:
        """Write a model file."""
        file = self.to_file()
        write_model(path, replace(file, settings={**file.settings, "crop": asdict(self.crop)}))

    @classmethod
    def load(cls, path: str | Path | None = None) -> Self:
        """Read a model file, or with no path the shipped model."""
        path = path or SHIPPED / f"{cls.kind}.npz"
        file = read_model(path)
        if file.kind != cls.kind:
            raise HeadposeError(f"{path} holds a {file.kind} model, which {cls.name} cannot use.")
        with explaining_damage(path):
            return cls.from_file(file, CropSettings(**file.settings["crop"]))

    @classmethod
    def usable(cls, faces: Faces) -> Faces:
        """The faces with the labels that this method learns from. There must be some."""
        known = dict(zip(ANGLES, np.isfinite(faces.angles).T, strict=True))
        known["landmarks"] = faces.has_landmarks
        usable = faces[np.all([known[label] for label in cls.needs], axis=0)]
        if not len(usable):
            raise HeadposeError(
                f"{cls.name} learns from {', '.join(cls.needs)}, and none of the "
                f"{len(faces)} faces in {faces.name} has that."
            )
        return usable


def from_landmarks(model: DeformableModel, points: np.ndarray, noise: float = 0.02) -> Prediction:
    """The model-based route: detected landmarks, and their pose by Eq. 7."""
    return Prediction(fit_pose(model, points, noise=noise, iterations=4).angles, landmarks=points)


def choose(presets: dict[str, Settings], preset: str, changes: dict[str, Any]) -> Settings:
    """A preset's settings, with changes."""
    if preset not in presets:
        raise HeadposeError(f"This method has no preset {preset!r}. It has: {', '.join(presets)}.")
    settings: Any = presets[preset]
    if unknown := set(changes) - set(vars(settings)):
        raise HeadposeError(
            f"Unknown setting {', '.join(sorted(unknown))}. There are: {', '.join(vars(settings))}."
        )
    return replace(settings, **changes)
