"""`net`, the default method: a small network's distribution over pose, summed up as intervals."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.data.cropping import CropSettings
from headpose_lib.data.faces import Faces
from headpose_lib.data.scenes import Batch, Scenes
from headpose_lib.data.splits import hold_out
from headpose_lib.geometry import angle_errors, to_angles
from headpose_lib.geometry.rotations import wrap
from headpose_lib.methods.base import Method, Prediction, choose
from headpose_lib.methods.runtime import Network
from headpose_lib.storage import ModelFile

CROP = CropSettings(32, 1.3, grey=False)
_CHUNK = 32  # crops at once; more would fall out of the processor's cache
_CALIBRATION_SCENES = 8000
_REFUSED_FACES = 0.005  # the share of damaged validation faces that may be called no-face

# The network's error e, in units of its spread, has density ∝ exp(−‖e‖). These stand for it: an
# icosahedron's 12 corners, at the mean of ‖e‖, which is 3.
_CORNERS = [np.roll([0, a, b * 1.618], k) for k in range(3) for a in (-1, 1) for b in (-1, 1)]
_TYPICAL_ERRORS = 3 * np.array(_CORNERS) / np.linalg.norm(_CORNERS[0])


@dataclass(frozen=True)
class NetSettings:
    """How the network is trained."""

    steps: int
    batch: int
    rate: float
    decay: float
    widths: tuple[int, ...] = (32, 64, 128)
    without: tuple[str, ...] = ()  # kinds of damage left out: see `data.scenes.Scenes`


PRESETS = {
    "tuned": NetSettings(steps=800, batch=64, rate=0.0003, decay=0),  # fine-tunes a trained one
    "scratch": NetSettings(steps=11_000, batch=256, rate=0.005, decay=0.1),
}


@dataclass(frozen=True, eq=False)
class PoseDistribution:
    """What the network believes about N crops."""

    rotation: np.ndarray  # (N, 3, 3), the most probable
    spread: np.ndarray  # (N, 3): the scale, in radians, of its error about each camera axis
    landmarks: np.ndarray  # (N, 68, 2) in face units
    landmark_spread: np.ndarray  # (N,)
    face_logit: np.ndarray  # (N,)

    def angles_at(self, errors: np.ndarray) -> np.ndarray:
        """The (S, N, 3) angles that lie (S, 3) standard errors from the most probable rotation."""
        turns = Rotation.from_rotvec((errors[:, None] * self.spread).reshape(-1, 3))
        centres = np.tile(Rotation.from_matrix(self.rotation).as_quat(), (len(errors), 1))
        return to_angles(turns * Rotation.from_quat(centres)).reshape(len(errors), -1, 3)

    def sample(self, count: int, seed: int = 0) -> np.ndarray:
        """Random poses from the distribution, (count, N, 3)."""
        rng = np.random.default_rng(seed)
        directions = Rotation.random(count, rng).apply([0, 0, 1])
        return self.angles_at(directions * rng.gamma(3, size=(count, 1)))

    def summary(self) -> tuple[np.ndarray, np.ndarray]:
        """Each angle's median, which minimises its expected error, and that expected error."""
        angles = self.angles_at(_TYPICAL_ERRORS)
        offsets = wrap(angles - angles[0])
        median = np.median(offsets, axis=0)
        return wrap(angles[0] + median), np.abs(offsets - median).mean(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class Net(Method):
    """A trained network. Training needs PyTorch; predicting does not."""

    name = kind = "net"
    needs = ("yaw",)
    settings: NetSettings
    crop: CropSettings
    network: Network  # in 8 bits, for speed
    weights: dict[str, np.ndarray]  # the same network in 16 bits, to fine-tune from
    widening: np.ndarray  # (3,): from an expected error to a 90% interval
    threshold: float  # on the face logit

    @classmethod
    def fit(
        cls,
        faces: Faces,
        preset: str = "tuned",
        *,
        seed: int = 0,
        progress: bool = False,
        start: "Net | None" = None,
        validation: Faces | None = None,
        chances: np.ndarray | None = None,
        checkpoint: Path | None = None,
        **changes: Any,
    ) -> Self:
        """Fine-tune ``start``, by default the shipped model, or train from "scratch".

        ``validation`` calibrates the intervals, and is held out of the faces unless given.
        ``chances`` weights each face. An angle that the labels lack is taken from ``start``.
        """
        settings, faces = choose(PRESETS, preset, changes), cls.usable(faces)
        from headpose_lib.methods.training import export, pose_training

        if validation is None:
            faces, validation = hold_out(faces, 0.1, seed)
        labelled = np.isfinite(validation.angles).all(axis=0)
        if preset != "scratch":
            start = start or cls.load()
            settings = replace(settings, widths=start.settings.widths)
        faces, validation = (_completed(part, start) for part in (faces, cls.usable(validation)))
        network = pose_training.new_network(settings.widths, seed, start.weights if start else None)
        scenes = Scenes(faces, CROP, chances, settings.without)
        pose_training.train(network, scenes, settings, seed, checkpoint, progress)

        held = Scenes(validation, CROP).batch(_CALIBRATION_SCENES, np.random.default_rng(seed))
        graph = export.export(network.fuse(), held.crops[:512], quantise=True)
        net = cls(settings, CROP, Network(graph), network.to_arrays(), np.ones(3), 0.0)
        widening, threshold = net.calibration(held)
        if start:  # a few people are too few to set these again
            widening, threshold = np.where(labelled, widening, start.widening), start.threshold
        return replace(net, widening=widening, threshold=threshold)

    def infer(self, crops: np.ndarray) -> PoseDistribution:
        """The network's distribution for each crop."""
        outputs = [self.network(crops[i : i + _CHUNK]) for i in range(0, len(crops), _CHUNK)]
        return PoseDistribution(*map(np.concatenate, zip(*outputs, strict=True)))

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        belief = self.infer(crops)
        angles, expected_error = belief.summary()
        intervals = np.minimum(expected_error * self.widening, 180)
        # A picture of one flat colour has no face, whatever the network makes of it.
        values = crops.reshape(len(crops), -1)
        varied = (values[:, 3:] != values[:, :-3]).any(axis=1)
        is_face = varied & (belief.face_logit >= self.threshold)
        return Prediction(angles, intervals, belief.landmarks, is_face)

    def calibration(self, held: Batch) -> tuple[np.ndarray, float]:
        """The widening and the threshold that suit held-out examples."""
        belief = self.infer(held.crops[held.is_face])
        angles, expected_error = belief.summary()
        errors = angle_errors(angles, to_angles(Rotation.from_matrix(held.rotations[held.is_face])))
        widening = np.quantile(errors / expected_error, 0.9, axis=0)
        return widening, float(np.quantile(belief.face_logit, _REFUSED_FACES))

    def to_file(self) -> ModelFile:
        settings = {"scheme": "ibug68", "net": asdict(self.settings), "threshold": self.threshold}
        weights = {f"weights.{name}": values for name, values in self.weights.items()}
        arrays = {"onnx": self.network.graph, "widening": self.widening, **weights}
        return ModelFile(self.kind, settings, arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        weights = {
            k.partition(".")[2]: v for k, v in file.arrays.items() if k.startswith("weights.")
        }
        settings, network = NetSettings(**file.settings["net"]), Network(file.arrays["onnx"])
        return cls(
            settings, crop, network, weights, file.arrays["widening"], file.settings["threshold"]
        )


def _completed(faces: Faces, teacher: Net | None) -> Faces:
    """Faces with all three angles. A missing one is the teacher's estimate, or else zero."""
    unknown = np.isnan(faces.angles)
    guess = teacher.predict(faces).angles if teacher and unknown.any() else 0.0
    return replace(faces, angles=np.where(unknown, guess, faces.angles))
