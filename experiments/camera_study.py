"""The shipped models on other cameras, from labelled ``faces.csv`` files that you supply."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from experiments.shipped_study import figures
from headpose_lib.data import degrade, load
from headpose_lib.evaluation.scoring import score
from headpose_lib.methods import SHIPPED_METHODS, load_method


def pointing(table: Path) -> pd.DataFrame:
    """Every method on Pointing'04, at 20 px."""
    return _rows(table, "pointing04", {"pointing-20px": 20})


def biwi(table: Path) -> pd.DataFrame:
    """Every method on BIWI's test people, whose boxes are a detector's whole crops."""
    return _rows(table, "biwi", {"biwi-full": None, "biwi-24px": 24, "biwi-12px": 12})


def _rows(table: Path, name: str, sizes: dict[str, int | None]) -> pd.DataFrame:
    whole, rows = replace(load(table), name=name), []
    for condition, size in sizes.items():
        faces = degrade(whole, size)
        for method in map(load_method, SHIPPED_METHODS):
            rows.append({"condition": condition} | figures(score(method, faces)))
    return pd.DataFrame(rows)
