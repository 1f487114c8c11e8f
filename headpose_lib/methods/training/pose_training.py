"""Train the network behind `net`: seeded, and resumable from a checkpoint."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm.auto import tqdm

from headpose_lib.data.scenes import Scenes
from headpose_lib.errors import HeadposeError
from headpose_lib.methods.net import NetSettings
from headpose_lib.methods.training.pose_network import PoseNetwork, loss
from headpose_lib.storage import replacing

_CHECKPOINT_EVERY = 500
_WARM_UP = 100


class FilterMuon:
    """PyTorch's Muon optimiser for convolutions. It takes only matrices, so it gets flat views."""

    def __init__(self, filters: list[Tensor], **options: Any) -> None:
        self.filters = filters
        self.views = [_flat(weight.data) for weight in filters]
        self.optimiser = torch.optim.Muon(self.views, adjust_lr_fn="match_rms_adamw", **options)

    def pass_gradients(self) -> None:
        """Hand each filter's gradient to its view."""
        for view, weight in zip(self.views, self.filters, strict=True):
            view.grad = _flat(weight.grad)


def new_network(
    widths: tuple[int, ...], seed: int, weights: dict[str, np.ndarray] | None = None
) -> PoseNetwork:
    """A network with random weights, or with those of a model file."""
    torch.manual_seed(seed)
    network = PoseNetwork(widths)
    if weights:
        network.fuse().load_state_dict({k: torch.tensor(v) for k, v in weights.items()})
    return network


def train(
    network: PoseNetwork,
    scenes: Scenes,
    settings: NetSettings,
    seed: int,
    checkpoint: Path | None = None,
    progress: bool = False,
) -> np.ndarray:
    """Train in place, and return the loss at each step. A resumed run ends as an unbroken one."""
    network.to(memory_format=torch.channels_last).train()
    filters = [layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d)][1:]
    others = [p for p in network.parameters() if not any(p is weight for weight in filters)]
    muon = FilterMuon(filters, weight_decay=settings.decay)
    optimisers = [muon.optimiser, torch.optim.AdamW(others, weight_decay=0.01, fused=True)]
    parts, losses = [network, *optimisers], []
    steps, rate, run = settings.steps, settings.rate, f"{settings} {seed} {len(scenes.faces)}"
    if checkpoint and checkpoint.exists():
        saved = torch.load(checkpoint)
        if saved["run"] != run:
            raise HeadposeError(f"{checkpoint} is from other settings or data. Delete it to go on.")
        losses = saved["losses"]
        for part, state in zip(parts, saved["states"], strict=True):
            part.load_state_dict(state)

    # Half precision is twice as fast on a processor that has it, and far slower on the rest.
    half = torch.cpu._is_avx512_bf16_supported()
    for step in tqdm(
        range(len(losses), steps), "net", steps, initial=len(losses), disable=not progress
    ):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / _WARM_UP, 1 - step / steps)
        examples = scenes.batch(settings.batch, np.random.default_rng([seed, step]))
        crops, *labels = map(torch.from_numpy, vars(examples).values())
        with torch.autocast("cpu", enabled=half):
            output = network(crops)
        value = loss(output, *(label.float() for label in labels))
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        muon.pass_gradients()
        for optimiser in optimisers:
            optimiser.step()
        losses.append(value.item())
        if checkpoint and (len(losses) % _CHECKPOINT_EVERY == 0 or len(losses) == steps):
            with replacing(checkpoint) as partial:
                states = [part.state_dict() for part in parts]
                torch.save({"run": run, "losses": losses, "states": states}, partial)
    network.eval()
    return np.array(losses)


def _flat(filters: Tensor) -> Tensor:
    """Channels-last filters as a matrix that shares their memory."""
    return filters.permute(0, 2, 3, 1).flatten(1)
