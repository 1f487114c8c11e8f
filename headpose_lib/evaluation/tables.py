"""The six tables of Wang, Wu and Ji, each a short declaration, and the figures beside them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from headpose_lib.data import Faces, degrade, load
from headpose_lib.data.folder import data_folder
from headpose_lib.data.sets import aflw2000
from headpose_lib.evaluation.intervals import bootstrap_mean
from headpose_lib.evaluation.protocols import PROTOCOLS
from headpose_lib.evaluation.trials import ROWS, TRUE_LANDMARKS, Trials, protocol_faces, summary
from headpose_lib.geometry import angle_errors
from headpose_lib.methods.rbm_model import PAPER, TUNED


@dataclass(frozen=True, eq=False)
class Condition:
    """One block of a table: models trained under a protocol, and the faces to test them on."""

    name: str
    protocol: str
    make: Callable[[Faces], Faces] = lambda faces: faces  # from the protocol's own test faces

    @cached_property
    def faces(self) -> Faces:
        """The test faces."""
        return self.make(protocol_faces(self.protocol, "test"))

    @property
    def labels(self) -> dict[str, Any]:
        """The columns that say what a row was measured on."""
        stand_in = PROTOCOLS[self.protocol].stand_in
        return {
            "dataset": self.faces.name,
            "stand_in": stand_in,
            "truth": self.faces.truth,
            "condition": self.name,
        }

    def errors(self, trials: Trials, method: str, preset: str) -> np.ndarray:
        """The absolute error of each test face and angle."""
        preset = preset if (method, preset) in ROWS else "tuned"
        found = trials.predict(self.protocol, method, preset, self.faces)
        return angle_errors(found.angles, self.faces.angles)

    def rows(self, trials: Trials) -> Iterator[dict[str, Any]]:
        """One row for each method and preset."""
        training = len(protocol_faces(self.protocol, "train"))
        for method, preset in ROWS:
            figures = summary(self.faces, trials.predict(self.protocol, method, preset, self.faces))
            note = "not applicable" if np.isnan(figures["mean"]) else ""
            names = {"method": method, "preset": preset}
            yield self.labels | names | figures | {"training_faces": training, "note": note}


def _benchmark(_: Faces) -> Faces:
    return degrade(aflw2000.load(manual=True).within(45), 30)


LP_30, LP_20 = Condition("30 px", "300w-lp-30"), Condition("20 px", "300w-lp-20")
MUCT_30, MUCT_20 = Condition("30 px", "muct-30"), Condition("20 px", "muct-20")
LP_PATCHED = Condition("5×5 occlusion", "300w-lp-30", lambda f: degrade(f, occlusion=5 / 30))
COVERED = Condition("a quarter covered", "aflw-covered")
AFLW_45, AFLW_ALL = Condition("within 45°", "aflw-45"), Condition("all yaws", "aflw-all")
BENCHMARK = Condition("within 45°", "aflw-45", _benchmark)


def tables() -> dict[int, list[Condition]]:
    """Each table's blocks. Table IV gains one on COFW itself where that set is present."""
    cofw = [Condition("real occlusion", "cofw")] if (data_folder() / "cofw").is_dir() else []
    return {
        1: [LP_30, LP_20],
        2: [MUCT_30, MUCT_20],
        3: [LP_30, LP_PATCHED],
        4: [COVERED, *cofw],
        5: [AFLW_45, AFLW_ALL],
        6: [MUCT_30, BENCHMARK],
    }


def table(trials: Trials, number: int) -> pd.DataFrame:
    """One of the six."""
    return pd.DataFrame([row for condition in tables()[number] for row in condition.rows(trials)])


def yaw_bins(faces: Faces) -> np.ndarray:
    """Each face's yaw to the nearest 15°, the step of the paper's studio sets."""
    return (15 * np.round(faces.angles[:, 1] / 15)).clip(-90, 90).astype(int)


def yaw_histograms(trials: Trials) -> pd.DataFrame:
    """How many test faces each table has at each yaw."""
    return pd.DataFrame(
        {"table": number} | condition.labels | {"yaw": yaw, "faces": count}
        for number, conditions in tables().items()
        for condition in conditions
        for yaw, count in zip(
            *np.unique(yaw_bins(condition.faces), return_counts=True), strict=True
        )
    )


def error_by_yaw(trials: Trials) -> pd.DataFrame:
    """Fig. 7: Table I's errors at each yaw."""
    rows = []
    for condition in (LP_30, LP_20):
        bins, groups = yaw_bins(condition.faces), condition.faces.groups
        for method, preset in ROWS:
            errors = condition.errors(trials, method, preset).mean(axis=1)
            for yaw in np.unique(bins):
                mean, low, high = bootstrap_mean(errors[bins == yaw], groups[bins == yaw])
                names = {
                    "method": method,
                    "preset": preset,
                    "true_yaw": yaw,
                    "faces": sum(bins == yaw),
                }
                rows.append(condition.labels | names | {"mean": mean, "low": low, "high": high})
    return pd.DataFrame(rows)


# From `paper` to `tuned`: each step takes these settings from `tuned`, and keeps the earlier ones.
ABLATION = {
    "paper": (),
    "Adam, for 120 epochs": ("optimiser", "rate", "decay", "batch"),
    "image clamped in training": ("clamped", "gibbs_steps"),
    "gradient features": ("features", "size", "margin"),
    "mirrored and jittered views": ("copies", "jitter", "epochs"),
    "narrower p(x | h)": ("deviation",),
    "dropout": ("dropout",),
    "tuned inference": ("samples", "burn_in", "squared", "ascent_rate"),
}


def ablation(trials: Trials) -> pd.DataFrame:
    """Table V within 45°, one change at a time."""
    changes: dict[str, Any] = {}
    rows = []
    for step, names in ABLATION.items():
        if "optimiser" in names:
            changes["epochs"] = TUNED.epochs * TUNED.copies
        changes |= {name: getattr(TUNED, name) for name in names}
        preset, extra = (
            ("tuned", {}) if vars(PAPER) | changes == vars(TUNED) else ("paper", changes)
        )
        for method in ("rbm-kl", "rbm-gradient"):
            found = trials.predict(AFLW_45.protocol, method, preset, AFLW_45.faces, **extra)
            names_ = {"step": step, "method": method}
            rows.append(AFLW_45.labels | names_ | summary(AFLW_45.faces, found))
    return pd.DataFrame(rows)


DAMAGE_LEVELS = {
    "size": (30, 20, 15, 10, 8),
    "occlusion": (0, 0.2, 0.35, 0.5),
    "noise": (0, 10, 20, 40),
}


def robustness(trials: Trials) -> pd.DataFrame:
    """Table V's models, which learned from clean 30 px faces, as the test faces get worse."""
    protocol, rows = PROTOCOLS[AFLW_45.protocol], []
    whole = load(protocol.dataset, "test", protocol.test, yaw=protocol.yaw)
    for damage, levels in DAMAGE_LEVELS.items():
        for level in levels:
            settings: dict[str, Any] = {"size": 30, damage: level}
            faces = degrade(whole, **settings)
            for method, preset in (row for row in ROWS if row[0] != TRUE_LANDMARKS):
                names = {"damage": damage, "level": level, "method": method, "preset": preset}
                found = trials.predict(AFLW_45.protocol, method, preset, faces)
                rows.append(AFLW_45.labels | names | summary(faces, found))
    return pd.DataFrame(rows)
