"""How `net` is trained."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

from headpose_lib.data.augment.scenes import VARIATIONS
from headpose_lib.errors import HeadposeError
from headpose_lib.methods.settings import Count, NonNegative, Positive, Range, Share

_STAGES = 3
# Fine-tuning for longer learns a small set by heart. Chosen on AFLW's validation faces.
_STEPS_PER_FACE = 2


@dataclass(frozen=True, kw_only=True)
class NetSettings:
    """How the network is trained."""

    steps: Count
    batch: Annotated[int, Range(least=2, most=65_536)]  # a batch norm needs two
    rate: Positive
    decay: NonNegative
    widths: tuple[Annotated[int, Range(least=1, most=1024)], ...] = (24, 56, 112)
    without: tuple[str, ...] = ()  # which of `data.augment.scenes.VARIATIONS` to leave out
    tight: Annotated[float, Range(least=0, most=1)] = 0.25  # the share of nearly exact boxes
    empty: Share = 0.1  # the share that have no face
    face_weight: NonNegative = 0.5  # of the loss for telling those from the rest

    def __post_init__(self) -> None:
        if len(self.widths) != _STAGES:
            raise HeadposeError(f"The setting widths must hold {_STAGES} numbers, one a stage.")
        if unknown := [name for name in self.without if name not in VARIATIONS]:
            raise HeadposeError(
                f"The setting without cannot name {unknown[0]!r}. It may: {', '.join(VARIATIONS)}."
            )

    def shortened_for(self, face_count: int) -> Self:
        """The same settings, with no more steps than it helps to fine-tune on so many faces."""
        return replace(self, steps=min(self.steps, _STEPS_PER_FACE * face_count))


PRESETS = {
    "tuned": NetSettings(steps=800, batch=64, rate=0.0003, decay=0),  # fine-tunes a trained one
    "scratch": NetSettings(steps=20_000, batch=256, rate=0.005, decay=0.1),
}
