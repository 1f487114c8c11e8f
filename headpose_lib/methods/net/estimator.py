"""`net`, the default method: a small network's distribution over pose, summed up as intervals."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from headpose_lib.data.augment.scenes import Batch, Scenes
from headpose_lib.data.cropping import CropSettings, box_centres, box_sizes, crop_all, to_image
from headpose_lib.data.faces import Faces
from headpose_lib.data.splits import FEWEST_TO_CALIBRATE, spare_for_calibration
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import bounding_boxes, to_rotation
from headpose_lib.methods.base import Method, Prediction, expect_crop
from headpose_lib.methods.net.calibration import Calibration, inherited, measured, updated
from headpose_lib.methods.net.distribution import PoseDistribution
from headpose_lib.methods.net.labels import chances_of, completed
from headpose_lib.methods.net.settings import PRESETS, NetSettings
from headpose_lib.methods.runtime import Network
from headpose_lib.methods.settings import build, checked
from headpose_lib.storage import ModelFile

VIEW = CropSettings(size=32, margin=1.3, grey=False)  # what the network sees at a look
_BORDER = 6  # pixels kept around it, from which a second look can be cut
CROP = CropSettings(size=44, margin=VIEW.margin * 44 / 32, grey=False)
# How far the box must be from the landmarks' own, in units of their spread, for a second look to
# begin to count, and to count for its full share. The spread has a floor, since a box that is only
# a little off gains nothing from a second look. All chosen on validation faces.
_MISFITS, _SECOND_SHARE, _LEAST_SPREAD = (1.4, 2.4), 0.7, 0.025
_CHUNK = 32  # crops at once; more would fall out of the processor's cache
_CALIBRATION_SCENES = 8000
_QUANTISING_SCENES = 512  # the first of those set the scales of the 8-bit network
_PLAIN_FACES = 1000  # at most, to set intervals on without any damage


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

        ``validation`` calibrates the intervals, and is held out of the faces unless given. With
        too few for that, they stay as wide as ``start``'s. ``chances`` weights each face. An angle
        that the labels lack is taken from ``start``, so from scratch they may lack none.
        """
        start = cls._start_for(preset, start)
        settings = cls.settings_for(preset, **changes)
        if start:
            if "widths" in changes and settings.widths != start.settings.widths:
                raise HeadposeError("Fine-tuning keeps a network's widths. Train from scratch.")
            settings = replace(settings, widths=start.settings.widths)
        learned = cls.usable(faces)
        if validation is None:
            learned, validation = spare_for_calibration(learned, seed)
        elif len(validation := cls.usable(validation)) < FEWEST_TO_CALIBRATE:
            validation = None
        if start and "steps" not in changes:
            settings = settings.shortened_for(len(learned))
        scenes = Scenes(
            completed(learned, start),
            VIEW,
            weights=None if chances is None else chances_of(learned, faces, chances),
            without=settings.without,
            tight=settings.tight,
            empty=settings.empty,
        )
        rng = np.random.default_rng(seed)
        if validation is not None:
            held = Scenes(completed(validation, start), CROP).batch(_CALIBRATION_SCENES, rng)
        elif start:
            held = Scenes(scenes.faces, CROP).batch(_QUANTISING_SCENES, rng)
        else:
            raise HeadposeError(
                f"From scratch, net needs {FEWEST_TO_CALIBRATE} faces to calibrate its intervals "
                "on, and more, of other people, to learn from. Add faces, or fine-tune."
            )

        from headpose_lib.methods.training import export  # first: it says if PyTorch is missing

        from headpose_lib.methods.net import pose_training  # isort: skip

        network = pose_training.new_network(settings.widths, seed, start.weights if start else None)
        pose_training.train(
            network, scenes, settings, seed=seed, checkpoint=checkpoint, progress=progress
        )
        graph = export.export(
            network.fuse(), middle(held.crops[:_QUANTISING_SCENES]), quantise=True
        )
        net = cls(
            settings=settings,
            crop=CROP,
            network=Network(graph),
            weights=network.to_arrays(),
            widening=np.ones(3),
            threshold=0.0,
        )
        result = net._measured(held) if start is None else net._inherited(start, learned)
        if start and validation is not None:
            plain = completed(validation.take(_PLAIN_FACES), start)
            result = updated(result, net._measured_also_on(plain, held), validation)
        return replace(net, widening=result.widening, threshold=result.threshold)

    @classmethod
    def _start_for(cls, preset: str, start: "Net | None") -> "Net | None":
        if preset != "scratch":
            return start or cls.load()
        if start:
            raise HeadposeError("Training from scratch takes no model to start from.")
        return None

    def _measured(self, held: Batch) -> Calibration:
        belief = self.infer(held.crops[held.is_face])
        return measured(belief, held.rotations[held.is_face])

    def _measured_also_on(self, faces: Faces, held: Batch) -> Calibration:
        """Wide enough for the user's faces as they are, too, which are what it will be run on."""
        damaged = self._measured(held)
        plain = measured(self.infer(self.crops(faces)), to_rotation(faces.angles).as_matrix())
        return replace(damaged, widening=np.maximum(damaged.widening, plain.widening))

    def _inherited(self, start: "Net", faces: Faces) -> Calibration:
        crops = self.crops(faces.take(_PLAIN_FACES))
        intervals = np.asarray(start.predict_crops(crops).intervals)
        return inherited(self.infer(crops), intervals, start.threshold)

    def look(self, views: np.ndarray) -> PoseDistribution:
        """The network's distribution for each view."""
        outputs = [self.network(views[i : i + _CHUNK]) for i in range(0, len(views), _CHUNK)]
        rotation, spread, landmarks, landmark_spread, face_logit = map(
            np.concatenate, zip(*outputs, strict=True)
        )
        return PoseDistribution(
            rotation=rotation,
            spread=spread,
            landmarks=landmarks,
            landmark_spread=landmark_spread,
            face_logit=face_logit,
        )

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
        return Prediction(
            angles=angles, intervals=intervals, landmarks=belief.landmarks, is_face=is_face
        )

    def to_file(self) -> ModelFile:
        settings = {"scheme": "ibug68", "net": asdict(self.settings), "threshold": self.threshold}
        weights = {f"weights.{name}": values for name, values in self.weights.items()}
        arrays = {"onnx": self.network.graph, "widening": self.widening, **weights}
        return ModelFile(kind=self.kind, settings=settings, arrays=arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        expect_crop(crop, CROP)
        widening = file.array("widening", (3,))
        if widening.min() <= 0:
            raise HeadposeError("Its widening is not positive.")
        return cls(
            settings=build(NetSettings, file.settings["net"]),
            crop=crop,
            network=Network(file.arrays["onnx"]),
            weights={
                name.removeprefix("weights."): file.array(name, values.shape)
                for name, values in file.arrays.items()
                if name.startswith("weights.")
            },
            widening=widening,
            threshold=checked("threshold", file.settings["threshold"], float),
        )


def middle(crops: np.ndarray) -> np.ndarray:
    """Each crop's first view."""
    return np.ascontiguousarray(crops[:, _BORDER:-_BORDER, _BORDER:-_BORDER])
