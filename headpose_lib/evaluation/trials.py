"""Train each method once for a protocol, test it under any condition, and keep both on disk."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from headpose_lib.data import Faces
from headpose_lib.data.sets.labels import EXACT_NOISE, fit_clicks
from headpose_lib.evaluation.intervals import bootstrap_mean
from headpose_lib.evaluation.protocols import PROTOCOLS
from headpose_lib.geometry import ANGLES, SCHEMES, angle_errors, face_model, fit_pose
from headpose_lib.methods import Method, Prediction, method_class
from headpose_lib.methods.linear import MeanPose, Ridge
from headpose_lib.storage import ModelFile, read_model, write_model

TRUE_LANDMARKS = "true-landmarks"  # Eq. 7 on the labelled points: no image is looked at
_RBMS = ("rbm-direct", "rbm-maxout", "rbm-kl", "rbm-gradient")
# (method, preset), in the order of a table's rows
ROWS = (
    ("mean-pose", "tuned"),
    *((method, "paper") for method in ("ridge", *_RBMS)),
    *((method, "tuned") for method in ("sdm", "tcdcn", "ridge", *_RBMS, TRUE_LANDMARKS)),
)


def class_of(method: str) -> type[Method]:
    """A method's class, the two simplest baselines included."""
    simplest: dict[str, type[Method]] = {"mean-pose": MeanPose, "ridge": Ridge}
    return simplest.get(method) or method_class(method)


def from_true_landmarks(faces: Faces) -> Prediction:
    """The best that a landmark detector could do. Where that defines the truth, it is NaN."""
    if faces.truth == "eq7":
        return Prediction(np.full((len(faces), 3), np.nan))
    if faces.scheme == "ibug68":
        return Prediction(fit_pose(face_model(), faces.landmarks, noise=EXACT_NOISE).angles)
    return Prediction(fit_clicks(face_model(faces.scheme), faces.landmarks).angles)


def summary(faces: Faces, prediction: Prediction) -> dict[str, float]:
    """One row's figures. The landmark error is a percentage of the distance between the eyes."""
    errors = angle_errors(prediction.angles, faces.angles)
    row = {"faces": len(faces), **dict(zip(ANGLES, errors.mean(axis=0), strict=True))}
    mean = bootstrap_mean(errors.mean(axis=1), faces.groups)
    row |= dict(zip(("mean", "low", "high"), mean, strict=True))
    if prediction.landmarks is not None and prediction.landmarks.shape == faces.landmarks.shape:
        misses = np.nanmean(np.linalg.norm(prediction.landmarks - faces.landmarks, axis=-1), axis=1)
        row["landmarks"] = 100 * np.mean(
            misses / SCHEMES[faces.scheme].interocular(faces.completed)
        )
    return row


@cache
def protocol_faces(protocol: str, split: str) -> Faces:
    """A named protocol's faces, loaded once."""
    return PROTOCOLS[protocol].faces(split)


@dataclass(frozen=True)
class Trials:
    """Models and predictions, each computed once and then read from ``folder``."""

    folder: Path
    announce: Callable[[str], None] = field(default=lambda message: None)

    def model(self, protocol: str, method: str, preset: str, **changes: Any) -> Method:
        """A method trained on a protocol's training faces."""
        kind, faces = class_of(method), protocol_faces(protocol, "train")
        path = self.path(f"{protocol}-{kind.kind}-{preset}", changes, faces.ids, faces.angles)
        if not path.exists():
            self.announce(f"training {kind.kind} ({preset}) on {protocol}")
            kind.fit(faces, preset, progress=True, **changes).save(path)
        return kind.load(path)

    def predict(
        self, protocol: str, method: str, preset: str, faces: Faces, **changes: Any
    ) -> Prediction:
        """That model's answers for any faces."""
        if method == TRUE_LANDMARKS:
            return from_true_landmarks(faces)
        training = protocol_faces(protocol, "train")
        path = self.path(
            f"{protocol}-{method}-{preset}-test",
            changes,
            training.angles,
            faces.boxes,
            *faces.images(),
        )
        if not path.exists():
            found = self.model(protocol, method, preset, **changes).predict(faces)
            arrays = {name: values for name, values in vars(found).items() if values is not None}
            write_model(path, ModelFile("prediction", {}, arrays))
        return Prediction(**read_model(path).arrays)

    def table(self, name: str, compute: Callable[[], pd.DataFrame], *inputs: Any) -> pd.DataFrame:
        """Any other table that is slow to compute."""
        if not (path := self.path(name, *inputs)).exists():
            self.announce(name)
            columns = {str(k): np.array(v.tolist()) for k, v in compute().items()}
            write_model(path, ModelFile("table", {}, columns))
        return pd.DataFrame(read_model(path).arrays)

    def path(self, name: str, *inputs: Any) -> Path:
        """A file's name, which changes with whatever it was computed from."""
        digest = hashlib.sha256()
        for value in inputs:
            digest.update(
                value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
            )
        return self.folder / f"{name}-{digest.hexdigest()[:12]}.npz"
