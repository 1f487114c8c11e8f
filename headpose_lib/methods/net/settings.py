"""How `net` is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class NetSettings:
    """How the network is trained."""

    steps: int
    batch: int
    rate: float
    decay: float
    widths: tuple[int, ...] = (24, 56, 112)
    without: tuple[str, ...] = ()  # kinds of damage left out: see `data.augment.scenes.Scenes`
    tight: float = 0.25  # the share of training boxes that are nearly exact
    empty: float = 0.1  # the share that have no face
    face_weight: float = 0.5  # of the loss for telling those from the rest


PRESETS = {
    "tuned": NetSettings(steps=800, batch=64, rate=0.0003, decay=0),  # fine-tunes a trained one
    "scratch": NetSettings(steps=20_000, batch=256, rate=0.005, decay=0.1),
}
