"""The network behind `net`, and its loss.

It predicts M, t and q, so its landmarks are always a projection of the deformable model
(Eqs. 3 to 5). Beside them it predicts how far off the rotation and the landmarks may be.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from headpose_lib.geometry import SCHEMES, DeformableModel, face_model
from headpose_lib.methods.net.settings import LAST_SIDE
from headpose_lib.methods.training.common import contrast_normalised, length

_COMPONENTS = 20
_HIDDEN = 256
_LANDMARK_WEIGHT = 1.5
_SPREAD_WEIGHT = 0.02


class Output(NamedTuple):
    """The network's answer for N crops."""

    rotation: Tensor  # (N, 3, 3)
    spread: Tensor  # (N, 3): the scale, in radians, of its error about each camera axis
    landmarks: Tensor  # (N, 68, 2) in face units
    landmark_spread: Tensor  # (N,): the scale of their error
    face_logit: Tensor  # (N,)


class HeadPart(NamedTuple):
    """Some of the last layer's outputs."""

    start: list[float]  # their values before training
    mirror: list[int]  # the sign that each takes when the crop is mirrored


def head_parts(model: DeformableModel) -> dict[str, HeadPart]:
    """What the last layer puts out, in order. It starts as a frontal mean face."""
    # In a mirror, each basis shape either stays as it is or changes its sign.
    flipped = model.basis[:, SCHEMES["ibug68"].mirror] * [-1, 1, 1]
    parities = np.sign((flipped * model.basis).sum(axis=(1, 2))).astype(int).tolist()
    return {
        "first_row": HeadPart(start=[1, 0, 0], mirror=[1, -1, -1]),  # of the rotation
        "second_row": HeadPart(start=[0, 1, 0], mirror=[-1, 1, 1]),
        "log_scale": HeadPart(start=[0], mirror=[1]),
        "t": HeadPart(start=[0, 0], mirror=[-1, 1]),
        "q": HeadPart(start=[0] * len(parities), mirror=parities),
        "log_spread": HeadPart(start=[-2.5, -2.5, -2.5], mirror=[1, 1, 1]),
        "log_landmark_spread": HeadPart(start=[-3], mirror=[1]),
        "face_logit": HeadPart(start=[2], mirror=[1]),
    }


class Layer(nn.Sequential):
    """A convolution and its batch norm."""

    def __init__(self, before: int, after: int, kernel: int = 3, stride: int = 1, pad: int = 1):
        super().__init__(
            nn.Conv2d(before, after, kernel, stride=stride, padding=pad, bias=False),
            nn.BatchNorm2d(after),
        )


class Stage(nn.Module):
    """Halve the resolution, then refine with one residual block."""

    def __init__(self, before: int, after: int, kernel: int) -> None:
        super().__init__()
        self.down = Layer(before, after, kernel, stride=2)
        self.first, self.second = Layer(after, after), Layer(after, after)
        nn.init.constant_(self.second[1].weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        x = self.down(x).relu()
        return (x + self.second(self.first(x).relu())).relu()


class PoseNetwork(nn.Module):
    """From (N, size, size, 3) bytes to a distribution over pose and landmarks."""

    def __init__(self, widths: tuple[int, ...]) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            Stage(3, widths[0], kernel=4),
            *(Stage(before, after, kernel=3) for before, after in pairwise(widths)),
            Layer(widths[-1], _HIDDEN, kernel=LAST_SIDE, pad=0),
            nn.ReLU(),
        )
        model = face_model().truncated(_COMPONENTS)
        self.parts = head_parts(model)
        starts = [value for part in self.parts.values() for value in part.start]
        signs = [sign for part in self.parts.values() for sign in part.mirror]
        self.head = nn.Linear(_HIDDEN, len(starts))
        nn.init.normal_(self.head.weight, std=0.003)
        self.head.bias.data = torch.tensor(starts)
        self.register_buffer("mean", torch.tensor(model.mean).float())
        self.register_buffer("basis", torch.tensor(model.basis).float().flatten(1))
        self.register_buffer("mirror", torch.tensor(signs).float())

    def forward(self, crops: Tensor) -> Output:
        pixels = contrast_normalised(crops)
        if not self.training:  # a second opinion from the mirror image
            pixels = torch.cat([pixels, pixels.flip(2)])
        features = self.trunk(pixels.permute(0, 3, 1, 2)).flatten(1)
        with torch.autocast("cpu", enabled=False):
            raw = self.head(features.float())
            if not self.training:
                plain, mirrored = raw.reshape(2, -1, raw.shape[1])
                raw = (plain + self.mirror * mirrored) / 2
            return self.decode(raw)

    def decode(self, raw: Tensor) -> Output:
        """The last layer's outputs as a pose, and the model's landmarks in it (Eqs. 3 to 5)."""
        sizes = [len(part.start) for part in self.parts.values()]
        head = dict(zip(self.parts, raw.split(sizes, dim=1), strict=True))
        rotation = orthonormal(head["first_row"], head["second_row"])
        shape = self.mean + (head["q"] @ self.basis).reshape(-1, 68, 3)
        matrix = head["log_scale"].exp()[:, None] * rotation[:, :2]
        return Output(
            rotation=rotation,
            spread=head["log_spread"].exp(),
            landmarks=shape @ matrix.mT + head["t"][:, None],
            landmark_spread=head["log_landmark_spread"].exp()[:, 0],
            face_logit=head["face_logit"][:, 0],
        )

    def fuse(self) -> "PoseNetwork":
        """Fold each batch norm into its convolution, as a model file stores them."""
        for layer in self.eval().modules():
            if isinstance(layer, Layer) and isinstance(layer[1], nn.BatchNorm2d):
                layer[0], layer[1] = fuse_conv_bn_eval(layer[0], layer[1]), nn.Identity()
        # The last convolution has one position. As a matrix product it runs five times as fast.
        if isinstance(self.trunk[-2], Layer):
            last = self.trunk[-2][0]
            linear = nn.Linear(last.weight[0].numel(), _HIDDEN)
            linear.load_state_dict({"weight": last.weight.flatten(1), "bias": last.bias})
            self.trunk[-2] = nn.Sequential(nn.Flatten(), linear)
        return self

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights in half precision, by name."""
        return {name: values.half().numpy() for name, values in self.state_dict().items()}


def orthonormal(first: Tensor, second: Tensor) -> Tensor:
    """The rotation whose first two rows follow two free vectors (Gram-Schmidt)."""
    first = functional.normalize(first)
    second = functional.normalize(second - (first * second).sum(dim=1, keepdim=True) * first)
    return torch.stack([first, second, torch.linalg.cross(first, second)], dim=1)


def turn_between(predicted: Tensor, true: Tensor) -> Tensor:
    """The rotation vector, in the camera's frame, that takes one rotation to the other."""
    turn = true @ predicted.mT
    axis = (turn - turn.mT)[:, [2, 0, 1], [1, 2, 0]] / 2
    sine = (axis.square().sum(dim=1) + 1e-10).sqrt()
    cosine = (turn.diagonal(dim1=1, dim2=2).sum(dim=1) - 1) / 2
    return axis * (torch.atan2(sine, cosine) / sine)[:, None]


def loss(
    output: Output, *, rotations: Tensor, points: Tensor, is_face: Tensor, face_weight: float
) -> Tensor:
    """The mean loss of a batch.

    The spreads learn from the Laplace likelihood of the errors. Under that likelihood the pose
    would weight each face by 1 / spread and neglect the hard ones, so it takes the square root.
    """
    turn = turn_between(output.rotation, rotations)
    pose = length(turn)
    spread = length(turn.detach() / output.spread) + output.spread.log().sum(dim=1)
    miss = length(output.landmarks - points.nan_to_num()).mean(dim=1)
    noise = 2 * output.landmark_spread.log() + miss.detach() / output.landmark_spread
    landmarks = points[:, 0, 0].isfinite() * (_LANDMARK_WEIGHT * miss + _SPREAD_WEIGHT * noise / 2)
    face = functional.binary_cross_entropy_with_logits(output.face_logit, is_face)
    trust = output.spread.detach().prod(dim=1) ** (-1 / 6)
    fit = trust / trust.mean() * (pose + landmarks) + _SPREAD_WEIGHT * spread
    return (is_face * fit).mean() + face_weight * face
