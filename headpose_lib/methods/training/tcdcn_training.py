"""Train the landmark network behind `tcdcn`, with auxiliary tasks that each stop in their turn."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm.auto import trange

from headpose_lib.data.augment.views import Views, make_views
from headpose_lib.data.faces import Faces
from headpose_lib.data.splits import hold_out
from headpose_lib.methods.tcdcn_tasks import TASKS, TCDCNSettings, should_stop, task_labels
from headpose_lib.methods.training.common import (
    check_loss,
    contrast_normalised,
    length,
    torch_threads,
)
from headpose_lib.threads import thread_count

_BATCH = 64


class Examples(NamedTuple):
    """Crops with their labels."""

    crops: Tensor
    points: Tensor  # (N, D, 2) in face units
    classes: Tensor  # (N, tasks)

    def rows(self, chosen: Tensor) -> "Examples":
        """Some of them."""
        return Examples(
            crops=self.crops[chosen], points=self.points[chosen], classes=self.classes[chosen]
        )


class LandmarkNetwork(nn.Module):
    """Four convolutions and a hidden layer that all tasks share, then a linear head for each."""

    def __init__(self, mean: np.ndarray, size: int) -> None:
        super().__init__()
        layers = [
            *_layer(1, 16, kernel=4, stride=2),
            *_layer(16, 48, kernel=3, stride=2),
            *_layer(48, 64, kernel=3, stride=1),
            *_layer(64, 64, kernel=3, stride=2),
        ]
        hidden = nn.Linear(64 * (size // 8) ** 2, 128)
        self.shared = nn.Sequential(*layers, nn.Flatten(), hidden, nn.BatchNorm1d(128), nn.ReLU())
        self.landmarks = nn.Linear(128, mean.size)
        self.tasks = nn.ModuleList(nn.Linear(128, classes) for classes in TASKS.values())
        self.register_buffer("mean", torch.tensor(mean).float())

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        shared = self.shared(contrast_normalised(crops)[:, None])
        points = self.mean + 0.1 * self.landmarks(shared).reshape(-1, *self.mean.shape)
        return points, *(task(shared) for task in self.tasks)


def _layer(before: int, after: int, *, kernel: int, stride: int) -> list[nn.Module]:
    convolution = nn.Conv2d(before, after, kernel, stride=stride, padding=1, bias=False)
    return [convolution, nn.BatchNorm2d(after), nn.ReLU()]


def train(
    faces: Faces, settings: TCDCNSettings, seed: int, progress: bool
) -> tuple[LandmarkNetwork, np.ndarray, dict[str, int]]:
    """The network, each task's validation loss by epoch, and the epoch where each task stopped."""
    with torch_threads(thread_count()):
        return _train(faces, settings, seed, progress)


def _train(
    faces: Faces, settings: TCDCNSettings, seed: int, progress: bool
) -> tuple[LandmarkNetwork, np.ndarray, dict[str, int]]:
    training, validation = hold_out(faces, settings.validation, seed)
    watched = _examples(make_views(validation, settings.crop, copies=2), validation)
    torch.manual_seed(seed)
    network = LandmarkNetwork(watched.points.mean(dim=0).numpy(), settings.size)
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.decay, fused=True)
    history: list[list[float]] = []
    stopped: dict[str, int] = {}
    for epoch in trange(settings.epochs, desc="tcdcn", disable=not progress):
        views = make_views(
            training, settings.crop, copies=2, jitter=settings.jitter, seed=seed * 10_000 + epoch
        )
        examples = _examples(views, training)
        weights = torch.tensor([1, *(settings.task_weight * (t not in stopped) for t in TASKS)])
        batches = torch.randperm(len(views.crops)).tensor_split(len(views.crops) // _BATCH + 1)
        network.train()
        for step, rows in enumerate(batches):
            done = (epoch + step / len(batches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.rate * min(20 * done + 0.01, 1 - done)
            loss = _losses(network, examples.rows(rows)) @ weights
            check_loss(loss)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        with torch.no_grad():
            history.append(_losses(network.eval(), watched).tolist())
        for task, losses in zip(TASKS, np.array(history).T[1:], strict=True):
            if task not in stopped and should_stop(losses, settings.patience):
                stopped[task] = epoch + 1
    return network, np.array(history), stopped


def _examples(views: Views, faces: Faces) -> Examples:
    return Examples(
        crops=torch.from_numpy(views.crops),
        points=torch.from_numpy(views.points).float(),
        classes=torch.from_numpy(task_labels(views.angles, faces.points68[views.face])),
    )


def _losses(network: LandmarkNetwork, examples: Examples) -> Tensor:
    """The landmarks' mean miss, then each auxiliary task's cross-entropy."""
    found, *scores = network(examples.crops)
    miss = length(found - examples.points).mean()
    return torch.stack([miss, *map(functional.cross_entropy, scores, examples.classes.T)])
