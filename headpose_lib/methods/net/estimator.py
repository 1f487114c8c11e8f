"""`net`, the default method: a small network's distribution over pose, summed up as intervals."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy.spatial.transform import Rotation

from headpose_lib.data.augment.scenes import Batch, Scenes
from headpose_lib.data.cropping import CropSettings, box_centres, box_sizes, crop_all, to_image
from headpose_lib.data.faces import Faces
from headpose_lib.data.splits import hold_out
from headpose_lib.geometry import angle_errors, bounding_boxes, to_angles
from headpose_lib.methods.base import Method, Prediction
from headpose_lib.methods.net.distribution import PoseDistribution
from headpose_lib.methods.net.settings import PRESETS, NetSettings
from headpose_lib.methods.runtime import Network
from headpose_lib.storage import ModelFile

VIEW = CropSettings(32, 1.3, grey=False)  # what the network sees at a look
_BORDER = 6  # pixels kept around it, from which a second look can be cut
CROP = CropSettings(44, VIEW.margin * 44 / 32, grey=False)
# How far the box must be from the landmarks' own, in units of their spread, for a second look to
# begin to count, and to count for its full share. The spread has a floor, since a box that is only
# a little off gains nothing from a second look. All chosen on validation faces.
_MISFITS, _SECOND_SHARE, _LEAST_SPREAD = (1.4, 2.4), 0.7, 0.025
_CHUNK = 32  # crops at once; more would fall out of the processor's cache
_CALIBRATION_SCENES = 8000
# The share of damaged validation faces that may be called no-face. The damage leaves little or
# nothing to see in about this many.
_REFUSED_FACES = 0.015


@dataclass(frozen=True, eq=False, repr=False)
class Net(Method):
    """A trained network. Training needs PyTorch; predicting does not."""

    name = kind = "net"
    needs = ("yaw",)
    presets = PRESETS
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
        settings, faces = cls.settings_for(preset, **changes), cls.usable(faces)
        from headpose_lib.methods.training import export  # first: it says if PyTorch is missing

        from headpose_lib.methods.net import pose_training  # isort: skip

        if validation is None:
            faces, validation = hold_out(faces, 0.1, seed)
        labelled = np.isfinite(validation.angles).all(axis=0)
        if preset != "scratch":
            start = start or cls.load()
            settings = replace(settings, widths=start.settings.widths)
        faces, validation = (_completed(part, start) for part in (faces, cls.usable(validation)))
        network = pose_training.new_network(settings.widths, seed, start.weights if start else None)
        scenes = Scenes(faces, VIEW, chances, settings.without, settings.tight, settings.empty)
        pose_training.train(network, scenes, settings, seed, checkpoint, progress)

        held = Scenes(validation, CROP).batch(_CALIBRATION_SCENES, np.random.default_rng(seed))
        graph = export.export(network.fuse(), middle(held.crops[:512]), quantise=True)
        net = cls(settings, CROP, Network(graph), network.to_arrays(), np.ones(3), 0.0)
        widening, threshold = net.calibration(held)
        if start:
            widening = np.where(labelled, widening, start.widening)
            if len(set(validation.groups)) < 1 / _REFUSED_FACES:  # too few to show so rare a case
                threshold = start.threshold
        return replace(net, widening=widening, threshold=threshold)

    def look(self, views: np.ndarray) -> PoseDistribution:
        """The network's distribution for each view."""
        outputs = [self.network(views[i : i + _CHUNK]) for i in range(0, len(views), _CHUNK)]
        return PoseDistribution(*map(np.concatenate, zip(*outputs, strict=True)))

    def infer(self, crops: np.ndarray) -> PoseDistribution:
        """The distribution for each crop. Where the box fits the face badly, it looks again.

        The second look is through a box around the first one's landmarks. It leaves the spreads
        alone: the network takes a tight box for evidence, and this one is only its own guess.
        """
        first = self.look(middle(crops))
        boxes = bounding_boxes(first.landmarks)
        misfit = np.abs(np.c_[box_centres(boxes), np.log(box_sizes(boxes)) / 2]).max(axis=1)
        misfit /= np.maximum(first.landmark_spread, _LEAST_SPREAD)
        shares = np.interp(misfit, _MISFITS, (0, _SECOND_SHARE))
        if not len(rows := np.flatnonzero(shares > 0)):
            return first
        second = self.look(crop_all(crops[rows], CROP.to_pixels(boxes[rows]), VIEW))
        second = replace(second, landmarks=to_image(second.landmarks, boxes[rows]))
        return first.towards(second, rows, shares[rows])

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        belief = self.infer(crops)
        angles, expected_error = belief.summary()
        intervals = np.minimum(expected_error * self.widening, 180)
        # A picture of one flat colour has no face, whatever the network makes of it.
        values = middle(crops).reshape(len(crops), -1)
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


def middle(crops: np.ndarray) -> np.ndarray:
    """Each crop's first view."""
    return np.ascontiguousarray(crops[:, _BORDER:-_BORDER, _BORDER:-_BORDER])


def _completed(faces: Faces, teacher: Net | None) -> Faces:
    """Faces with all three angles. A missing one is the teacher's estimate, or else zero."""
    unknown = np.isnan(faces.angles)
    guess = teacher.predict(faces).angles if teacher and unknown.any() else 0.0
    return replace(faces, angles=np.where(unknown, guess, faces.angles))
