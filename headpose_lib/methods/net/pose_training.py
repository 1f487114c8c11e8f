"""Train the network behind `net`: seeded, and resumable from a checkpoint."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import nn
from tqdm.auto import tqdm

from headpose_lib.data.augment.scenes import Batch, Scenes
from headpose_lib.errors import HeadposeError
from headpose_lib.methods.net.muon import Muon
from headpose_lib.methods.net.pose_network import PoseNetwork, loss
from headpose_lib.methods.net.settings import NetSettings
from headpose_lib.writing import replacing

_CHECKPOINT_EVERY = 500
_WARM_UP = 100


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
    inner = [weight for weight in network.trunk.parameters() if weight.ndim > 1][1:]
    others = [p for p in network.parameters() if not any(p is weight for weight in inner)]
    folded = not any(isinstance(layer, nn.BatchNorm2d) for layer in network.modules())
    optimisers = [
        Muon(inner, settings.decay, relative=folded),
        torch.optim.AdamW(others, weight_decay=0.01, fused=True),
    ]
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
    todo = range(len(losses), steps)
    bar = tqdm(todo, "net", steps, initial=len(losses), disable=not progress)
    for step, examples in zip(bar, _batches(scenes, settings.batch, seed, todo), strict=True):
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / _WARM_UP, 1 - step / steps)
        crops, rotations, points, is_face = map(torch.from_numpy, vars(examples).values())
        with torch.autocast("cpu", enabled=half):
            output = network(crops)
        value = loss(
            output, rotations.float(), points.float(), is_face.float(), settings.face_weight
        )
        network.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        for optimiser in optimisers:
            optimiser.step()
        losses.append(value.item())
        if checkpoint and (len(losses) % _CHECKPOINT_EVERY == 0 or len(losses) == steps):
            with replacing(checkpoint) as partial:
                states = [part.state_dict() for part in parts]
                torch.save({"run": run, "losses": losses, "states": states}, partial)
    network.eval()
    return np.array(losses)


def _batches(scenes: Scenes, size: int, seed: int, steps: range) -> Iterator[Batch]:
    """Each step's batch. A second thread makes the next one while this one is in use."""
    with ThreadPoolExecutor(1) as pool:
        waiting = []
        for step in steps:
            waiting.append(pool.submit(scenes.batch, size, np.random.default_rng([seed, step])))
            if len(waiting) > 1:
                yield waiting.pop(0).result()
        yield from (last.result() for last in waiting)
