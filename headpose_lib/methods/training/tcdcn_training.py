"""Train the landmark network behind `tcdcn`, with auxiliary tasks that each stop in their turn."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm.auto import trange

from headpose_lib.data.augment.views import Views, make_views
from headpose_lib.data.faces import Faces
from headpose_lib.data.splits import hold_out
from headpose_lib.methods.tcdcn_tasks import TASKS, TCDCNSettings, should_stop, task_labels

_BATCH = 64


class LandmarkNetwork(nn.Module):
    """Four convolutions and a hidden layer that all tasks share, then a linear head for each."""

    def __init__(self, mean: np.ndarray, size: int) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for before, after, kernel, stride in (
            (1, 16, 4, 2),
            (16, 48, 3, 2),
            (48, 64, 3, 1),
            (64, 64, 3, 2),
        ):
            convolution = nn.Conv2d(before, after, kernel, stride, 1, bias=False)
            layers += [convolution, nn.BatchNorm2d(after), nn.ReLU()]
        hidden = nn.Linear(64 * (size // 8) ** 2, 128)
        self.shared = nn.Sequential(*layers, nn.Flatten(), hidden, nn.BatchNorm1d(128), nn.ReLU())
        self.landmarks = nn.Linear(128, mean.size)
        self.tasks = nn.ModuleList(nn.Linear(128, classes) for classes in TASKS.values())
        self.register_buffer("mean", torch.tensor(mean).float())

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        pixels = crops.float()[:, None]
        pixels = pixels - pixels.mean(dim=(2, 3), keepdim=True)
        shared = self.shared(pixels * (pixels.square().mean(dim=(2, 3), keepdim=True) + 9).rsqrt())
        points = self.mean + 0.1 * self.landmarks(shared).reshape(-1, *self.mean.shape)
        return points, *(task(shared) for task in self.tasks)


def train(
    faces: Faces, settings: TCDCNSettings, seed: int, progress: bool
) -> tuple[LandmarkNetwork, np.ndarray, dict[str, int]]:
    """The network, each task's validation loss by epoch, and the epoch where each task stopped."""
    training, validation = hold_out(faces, settings.validation, seed)
    watched = _tensors(make_views(validation, settings.crop, 2), validation)
    torch.manual_seed(seed)
    network = LandmarkNetwork(watched[1].mean(dim=0).numpy(), settings.size)
    network.to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.decay, fused=True)
    history: list[list[float]] = []
    stopped: dict[str, int] = {}
    for epoch in trange(settings.epochs, desc="tcdcn", disable=not progress):
        views = make_views(training, settings.crop, 2, settings.jitter, seed * 10_000 + epoch)
        examples = _tensors(views, training)
        weights = torch.tensor([1, *(settings.task_weight * (t not in stopped) for t in TASKS)])
        batches = torch.randperm(len(views.crops)).tensor_split(len(views.crops) // _BATCH + 1)
        network.train()
        for step, rows in enumerate(batches):
            done = (epoch + step / len(batches)) / settings.epochs
            optimiser.param_groups[0]["lr"] = settings.rate * min(20 * done + 0.01, 1 - done)
            optimiser.zero_grad()
            (_losses(network, *(values[rows] for values in examples)) @ weights).backward()
            optimiser.step()
        with torch.no_grad():
            history.append(_losses(network.eval(), *watched).tolist())
        for task, losses in zip(TASKS, np.array(history).T[1:], strict=True):
            if task not in stopped and should_stop(losses, settings.patience):
                stopped[task] = epoch + 1
    return network, np.array(history), stopped


def _tensors(views: Views, faces: Faces) -> list[Tensor]:
    labels = task_labels(views.angles, faces.points68[views.face])
    return [torch.from_numpy(a) for a in (views.crops, views.points.astype(np.float32), labels)]


def _losses(network: LandmarkNetwork, crops: Tensor, points: Tensor, labels: Tensor) -> Tensor:
    """The landmarks' mean miss, then each auxiliary task's cross-entropy."""
    found, *scores = network(crops)
    miss = ((found - points).square().sum(dim=-1) + 1e-6).sqrt().mean()
    return torch.stack([miss, *map(functional.cross_entropy, scores, labels.T)])
