"""Train a method on a user's choice of faces, and compare it with the model before."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from headpose_lib.data import SETS, Faces, hold_out, join, load
from headpose_lib.data.sets.labelled import given_splits
from headpose_lib.data.sets.labels import in_scheme
from headpose_lib.data.splits import SPLITS
from headpose_lib.data.table import Table
from headpose_lib.errors import HeadposeError
from headpose_lib.evaluation.label_checks import label_faults
from headpose_lib.evaluation.scoring import Score, score
from headpose_lib.methods import Method, load_method, method_class
from headpose_lib.storage import read_model


@dataclass(frozen=True, eq=False)
class Training:
    """A trained method, with scores on people that it did not learn from."""

    method: Method
    faces: Faces
    before: Score  # of the shipped model, or the one that training started from
    after: Score


def train(
    datasets: Sequence[str | Path],
    method: str,
    preset: str = "tuned",
    *,
    start: str | Path | None = None,
    seed: int = 0,
    progress: bool = False,
    **changes: Any,
) -> Training:
    """Fit a method on named sets and labelled CSV files. `net` is fine-tuned, from ``start``."""
    kind = method_class(method)
    if start and (method != "net" or preset == "scratch"):
        raise HeadposeError("Only net can be fine-tuned from a model file, and not from scratch.")
    before = load_method(method, start)
    faces, validation = _split(datasets, kind, seed)
    if method in ("net", "patch"):
        changes["validation"] = validation
    if start:
        changes["start"] = before
    trained = kind.fit(faces, preset, seed=seed, progress=progress, **changes)
    return Training(trained, faces, score(before, validation), score(trained, validation))


def _split(datasets: Sequence[str | Path], kind: type[Method], seed: int) -> tuple[Faces, Faces]:
    """The faces to learn from and to report on. Tables may share people, so they split as one."""
    parts: dict[str | None, list[Faces]] = {split: [] for split in (*SPLITS, None)}
    for name in datasets:
        if name in SETS:
            found = {split: load(name, split) for split in SPLITS[:2]}
        else:
            found = _checked_table(Path(name))
        for split, part in found.items():
            parts[split].append(part)
    learnable = [*parts["train"], *parts[None]]
    scheme = next((part.scheme for part in learnable if part.has_landmarks.any()), "ibug68")

    def pooled(sets: list[Faces]) -> Faces:
        return join([in_scheme(part, scheme) for part in sets])

    if not learnable:
        raise HeadposeError("No row has the split train, so there is nothing to learn from.")
    reserved = [group for part in parts["validation"] + parts["test"] for group in part.groups]
    faces = pooled(learnable)
    faces = kind.usable(faces[~np.isin(faces.groups, reserved)])
    held = parts["validation"]
    own = np.isin(faces.ids, [name for part in parts[None] for name in part.ids])
    if own.any() or not held:
        held = [*held, hold_out(faces[own] if own.any() else faces, 0.2, seed)[1]]
    validation = pooled(held)
    return faces[~np.isin(faces.groups, validation.groups)], validation


def _checked_table(path: Path) -> dict[Any, Faces]:
    """A table's faces by the split that it gives them, or under None, if its labels look right."""
    faces = load(path)
    sample = faces.take(1000)
    if faults := label_faults(load_method().predict(sample).angles, sample.angles):
        raise HeadposeError(f"{path}: {' '.join(faults)} Mend the labels, then train again.")
    splits = given_splits(list(Table(path)), faces.groups)
    return {None: faces} if splits is None else {s: faces[splits == s] for s in np.unique(splits)}


def check_model_output(output: Path, start: Path | None) -> None:
    """Find out before training, not after, that the model file cannot or must not be written."""
    if output.exists():
        if start and output.samefile(start):
            raise HeadposeError(f"--output {output} is also the model to start from.")
        try:
            read_model(output)
        except HeadposeError:
            raise HeadposeError(
                f"--output {output} would replace a file that is no model."
            ) from None
    output.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=output.parent).close()
