"""`net`, the default method: a network's distribution over pose, summed up as intervals.

A small network reads every face. The shipped model also holds a large one, which is a `Net` of its
own, and which gets more of the say as a face grows.
"""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from scipy.special import expit

from headpose_lib.data.augment.scenes import Batch, Scenes
from headpose_lib.data.cropping import CropSettings, box_sizes, crop
from headpose_lib.data.faces import Faces
from headpose_lib.errors import HeadposeError
from headpose_lib.geometry import bounding_boxes, to_rotation
from headpose_lib.methods.base import Method, Prediction, expect_crop
from headpose_lib.methods.net.calibration import Calibration, inherited, measured, updated
from headpose_lib.methods.net.distribution import PoseDistribution
from headpose_lib.methods.net.labels import chances_of, completed, learned_and_held
from headpose_lib.methods.net.looking import Looking, middle
from headpose_lib.methods.net.settings import PRESETS, NetSettings
from headpose_lib.methods.runtime import Network
from headpose_lib.methods.settings import build, changed, checked
from headpose_lib.storage import ModelFile

# The face sizes at which the large network begins to count, and counts for its full share.
_LARGE_SIZES, _LARGE_SHARE = (32, 48), 0.75
_LOGITS_PER_SCORE = 4  # spreads the scores out, which would otherwise all round to 1
# Between these scores the intervals open up to ±180°. A box that it only half believes in may hold
# the back of a head, whose pose its spreads know nothing of.
_HALF_BELIEVED = 0.65, 0.74
_CHUNK_PIXELS = 64 * 32**2  # at once; more would fall out of the processor's cache
_CALIBRATION_SCENES = 8000
_QUANTISING_SCENES = 512  # the first of those set the scales of the 8-bit network
_PLAIN_FACES = 1000  # at most, to set intervals on without any damage


@dataclass(frozen=True, eq=False)
class Cutout:
    """What `net` takes from an image for one face."""

    crop: np.ndarray
    large_crop: np.ndarray | None = None
    size: float = 0  # of its box, in pixels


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
    large: "Net | None" = None

    def look(self, views: np.ndarray) -> PoseDistribution:
        """The mean of the network's distributions for each view and for its mirror image."""
        if "mirror" in self.weights:  # a network from release 0.1.0 does that by itself
            return self.glance(views)
        both, count = self.glance(np.concatenate([views, _flipped(views)])), len(views)
        return both[:count].blended(both[count:].mirrored(), np.full(count, 0.5))

    def glance(self, views: np.ndarray) -> PoseDistribution:
        """The network's distribution for each view as it is, in half the time of a look."""
        chunk = _CHUNK_PIXELS // self.settings.size**2
        outputs = [self.network(views[i : i + chunk]) for i in range(0, len(views), chunk)]
        rotation, spread, landmarks, landmark_spread, face_logit = (
            np.concatenate(parts, dtype=float) for parts in zip(*outputs, strict=True)
        )
        return PoseDistribution(
            rotation=rotation,
            spread=spread,
            landmarks=landmarks,
            landmark_spread=landmark_spread,
            face_logit=face_logit,
        )

    @property
    def _looking(self) -> Looking:
        return Looking(look=self.look, glance=self.glance, settings=self.settings)

    def infer(self, crops: np.ndarray) -> PoseDistribution:
        """This one network's distribution for each crop, after as many looks as it needs."""
        return self._looking.at_any_tilt(crops)

    @property
    def landmark_count(self) -> int:
        return 68

    def cut_out(
        self, image: np.ndarray, box: np.ndarray, stretch: np.ndarray | None = None
    ) -> Cutout:
        size = float(max(box[2] - box[0], box[3] - box[1]))
        if self.large is None or size <= _LARGE_SIZES[0]:
            return Cutout(crop(image, box, self.crop, stretch=stretch))
        large_crop = crop(image, box, self.large.crop, stretch=stretch)
        small_crop = cv2.resize(large_crop, (self.crop.size,) * 2, interpolation=cv2.INTER_AREA)
        return Cutout(small_crop, large_crop, size)

    def predict_crops(self, crops: np.ndarray) -> Prediction:
        """The answer of this one network. Its crops are too coarse for the large one."""
        return self.predict_cutouts([Cutout(one) for one in crops])

    def predict_cutouts(self, cutouts: list[Cutout]) -> Prediction:
        crops = np.array([one.crop for one in cutouts])
        belief, widening, threshold = self.infer(crops), self.widening, np.array(self.threshold)
        filled = np.minimum(box_sizes(bounding_boxes(belief.landmarks)), 1)  # of a loose box
        shares = np.interp(filled * [one.size for one in cutouts], _LARGE_SIZES, (0, _LARGE_SHARE))
        if self.large and len(rows := np.flatnonzero(shares)):
            large, small = self.large, belief[rows]
            large_crops = np.array([cutouts[row].large_crop for row in rows])
            closer = large._looking.at_tilts(large_crops, small.tilt)
            belief = belief.with_rows(rows, small.blended(closer, shares[rows]))
            widening = widening + shares[:, None] * (large.widening - widening)
            threshold = threshold + shares * (large.threshold - threshold)
        angles, expected_error = belief.summary()
        # A picture of one flat colour has no face, whatever the network makes of it.
        values = middle(crops).reshape(len(crops), -1)
        varied = (values[:, 3:] != values[:, :-3]).any(axis=1)
        scores = varied * expit((belief.face_logit - threshold) / _LOGITS_PER_SCORE)
        intervals = np.minimum(expected_error * widening, 180)
        disbelief = np.interp(scores, _HALF_BELIEVED, (1, 0))[:, None]
        return Prediction(
            angles=angles,
            intervals=intervals * (180 / intervals) ** disbelief,
            landmarks=belief.landmarks,
            is_face=scores >= 0.5,
            scores=scores,
            rotations=belief.rotation,
            spreads=belief.spread,
        )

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
        decoys: Faces | None = None,
        checkpoint: Path | None = None,
        **changes: Any,
    ) -> Self:
        """Fine-tune ``start``, by default the shipped model, or train one network from "scratch".

        ``validation`` calibrates the intervals, and is held out of the faces unless given. With
        too few for that, they stay as wide as ``start``'s. ``chances`` weights each face, and
        ``decoys`` are boxes with no face. An angle that the labels lack is taken from ``start``,
        so from scratch they may lack none.
        """
        if preset == "scratch" and start:
            raise HeadposeError("Training from scratch takes no model to start from.")
        start = None if preset == "scratch" else start or cls.load()
        learned, validation = learned_and_held(cls.usable(faces), validation, start, seed)
        weights = None if chances is None else chances_of(learned, faces, chances)
        examples = completed(learned, start)

        nets = []
        for earlier in [start, start.large] if start and start.large else [start]:
            settings = _settings(preset, changes, earlier, len(learned))
            scenes = Scenes(examples, settings.view, settings, weights=weights, decoys=decoys)
            nets.append(
                cls._trained(scenes, settings, earlier, validation, seed, checkpoint, progress)
            )
            checkpoint = checkpoint and checkpoint.with_stem(f"{checkpoint.stem}-large")
        return replace(nets[0], large=nets[1] if len(nets) > 1 else None)

    @classmethod
    def _trained(
        cls,
        scenes: Scenes,
        settings: NetSettings,
        start: "Net | None",
        validation: Faces | None,
        seed: int,
        checkpoint: Path | None,
        progress: bool,
    ) -> Self:
        """One network, trained and calibrated."""
        from headpose_lib.methods.training import export  # first: it says if PyTorch is missing

        from headpose_lib.methods.net import pose_training  # isort: skip

        network = pose_training.new_network(settings.widths, seed, start.weights if start else None)
        pose_training.train(
            network, scenes, settings, seed=seed, checkpoint=checkpoint, progress=progress
        )
        labelled = completed(validation, start) if validation else scenes.faces
        held = Scenes(labelled, settings.crop, settings.for_calibration()).batch(
            _CALIBRATION_SCENES if validation else _QUANTISING_SCENES, np.random.default_rng(seed)
        )
        views = middle(held.crops[:_QUANTISING_SCENES])
        net = cls(
            settings=settings,
            crop=settings.crop,
            network=Network(export.export(network.fuse(), views, quantise=True)),
            weights=network.to_arrays(),
            widening=np.ones(3),
            threshold=0.0,
        )
        result = net._measured(held) if start is None else net._inherited(start, scenes.faces)
        if start and validation:
            plain = labelled.take(_PLAIN_FACES)
            result = updated(result, net._measured_also_on(plain, held), validation)
        return replace(net, widening=result.widening, threshold=result.threshold)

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

    def to_file(self) -> ModelFile:
        settings = {"scheme": "ibug68", "net": asdict(self.settings), "threshold": self.threshold}
        weights = {f"weights.{name}": values for name, values in self.weights.items()}
        arrays = {"onnx": self.network.graph, "widening": self.widening, **weights}
        if self.large:
            large = self.large.to_file()
            settings["large"] = large.settings
            arrays |= {f"large.{name}": values for name, values in large.arrays.items()}
        return ModelFile(kind=self.kind, settings=settings, arrays=arrays)

    @classmethod
    def from_file(cls, file: ModelFile, crop: CropSettings) -> Self:
        net = cls._from_arrays(file, prefix="", stored=file.settings)
        expect_crop(crop, net.crop)
        if "large" not in file.settings:
            return net
        return replace(net, large=cls._from_arrays(file, "large.", file.settings["large"]))

    @classmethod
    def _from_arrays(cls, file: ModelFile, prefix: str, stored: Any) -> Self:
        settings, widening = (
            build(NetSettings, stored["net"]),
            file.array(f"{prefix}widening", (3,)),
        )
        if widening.min() <= 0:
            raise HeadposeError("Its widening is not positive.")
        return cls(
            settings=settings,
            crop=settings.crop,
            network=Network(file.arrays[f"{prefix}onnx"]),
            weights={
                name.removeprefix(f"{prefix}weights."): file.array(name, values.shape)
                for name, values in file.arrays.items()
                if name.startswith(f"{prefix}weights.")
            },
            widening=widening,
            threshold=checked("threshold", stored["threshold"], float),
        )

    def try_out(self) -> None:
        super().try_out()
        if self.large:
            self.large.try_out()


def _flipped(views: np.ndarray) -> np.ndarray:
    """The mirror image of each view. OpenCV does this much faster than NumPy."""
    return cv2.flip(views.reshape(-1, *views.shape[2:]), 1).reshape(views.shape)


def _settings(preset: str, changes: dict[str, Any], start: Net | None, faces: int) -> NetSettings:
    """A preset with changes. Fine-tuning also suits it to its start, and to the number of faces."""
    if start is None:
        return Net.settings_for(preset, **changes)
    settings = changed(Net.settings_for(preset).suited_to(start.settings), changes)
    if settings.widths != start.settings.widths:
        raise HeadposeError("Fine-tuning keeps a network's widths. Train from scratch.")
    return settings if "steps" in changes else settings.shortened_for(faces)
