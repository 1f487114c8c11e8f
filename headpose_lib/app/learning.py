"""Train a method on a user's choice of faces, and compare it with the model before."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headpose_lib.data import SETS, Faces, hold_out, join, load
from headpose_lib.data.labels import in_scheme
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
    if faults := label_faults(
        load_method().predict(sample := faces.take(1000)).angles, sample.angles
    ):
        raise HeadposeError(" ".join(faults) + " Mend the labels, then train again.")
    if method in ("net", "patch"):
        changes["validation"] = validation
    if start:
        changes["start"] = before
    trained = kind.fit(faces, preset, seed=seed, progress=progress, **changes)
    return Training(trained, faces, score(before, validation), score(trained, validation))


def _split(datasets: Sequence[str | Path], kind: type[Method], seed: int) -> tuple[Faces, Faces]:
    """A named set has its own splits. The tables are pooled, since they may share people."""
    pairs = [[load(name, s) for s in ("train", "validation")] for name in datasets if name in SETS]
    tables = []
    for path in (Path(name) for name in datasets if name not in SETS):
        if path.is_file() and "split" in Table(path).columns:
            pairs.append([load(path, "train"), load(path, "validation")])
        else:
            tables.append(load(path))
    parts = [*(pair[0] for pair in pairs), *tables]
    scheme = next((part.scheme for part in parts if part.has_landmarks.any()), parts[0].scheme)

    def pooled(sets: Sequence[Faces]) -> Faces:
        return kind.usable(join([in_scheme(part, scheme) for part in sets]))

    if tables:
        pairs.append(list(hold_out(pooled(tables), 0.2, seed)))
    return pooled([pair[0] for pair in pairs]), pooled([pair[1] for pair in pairs])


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
