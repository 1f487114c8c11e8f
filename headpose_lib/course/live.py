"""A table's experiment, small enough to run while you watch."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from headpose_lib.data import Faces
from headpose_lib.evaluation.trials import summary
from headpose_lib.methods import Method
from headpose_lib.methods.linear import MeanPose, Ridge
from headpose_lib.methods.rbm_direct import RBMDirect
from headpose_lib.methods.rbm_landmarks import RBMKL, RBMGradient, RBMMaxout
from headpose_lib.methods.sdm import SDM
from headpose_lib.methods.tcdcn import TCDCN

# The tuned preset with less of everything, so that it trains in seconds.
QUICK: dict[str, Any] = {"hidden": 300, "copies": 6, "epochs": 8, "batch": 64, "samples": 20}
SHIPPED_TCDCN = "tcdcn (shipped)"


def train_methods(faces: Faces, seed: int = 0, train_tcdcn: bool = False) -> dict[str, Method]:
    """Every method of the tables, trained from nothing. The network only if it is asked for."""
    rbm = RBMKL.fit(faces, seed=seed, **QUICK)
    methods = [
        MeanPose.fit(faces),
        Ridge.fit(faces, seed=seed),
        SDM.fit(faces, seed=seed, copies=4),
        TCDCN.fit(faces, seed=seed) if train_tcdcn else TCDCN.load(),
        RBMDirect.fit(faces, seed=seed, **QUICK),
        RBMMaxout.sharing(rbm),
        rbm,
        RBMGradient.sharing(rbm),
    ]
    return {SHIPPED_TCDCN if m.name == "tcdcn" and not train_tcdcn else m.name: m for m in methods}


def live_table(methods: Mapping[str, Method], faces: Faces, condition: str) -> pd.DataFrame:
    """Each method's errors on some test faces, with the columns of the full run's tables."""
    return pd.DataFrame(
        {"dataset": faces.name, "condition": condition, "method": name}
        | summary(faces, method.predict(faces))
        for name, method in methods.items()
    )


def beats_mean_pose(table: pd.DataFrame) -> bool:
    """Does every method that was trained here beat the mean pose, in every condition?"""
    means = table.pivot(index="method", columns="condition", values="mean")
    trained = means.drop(["mean-pose", SHIPPED_TCDCN], errors="ignore")
    return bool((trained < means.loc["mean-pose"]).all(axis=None))
