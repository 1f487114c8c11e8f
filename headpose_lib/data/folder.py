"""The data folder, and labels that are computed once and kept there."""

import hashlib
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from headpose_lib.errors import HeadposeError
from headpose_lib.storage import ModelFile, read_model, write_model

Arrays = dict[str, np.ndarray]


class MissingDataError(HeadposeError):
    """A data set is not in the data folder."""

    def __init__(self, name: str, missing: str) -> None:
        super().__init__(
            f"The data set {name} is not in {data_folder()} (missing: {missing}). "
            f"Get it with: python data_download.py {name}"
        )


def data_folder() -> Path:
    """``$HEADPOSE_DATA``, or else the user's cache folder."""
    default = platformdirs.user_cache_dir("headpose", appauthor=False)
    return Path(os.environ.get("HEADPOSE_DATA") or default).expanduser()


def find(name: str, pattern: str) -> list[Path]:
    """The files of a set that match a pattern, in order. There must be at least one."""
    if not (paths := sorted((data_folder() / name).glob(pattern))):
        raise MissingDataError(name, pattern)
    return paths


def cached(name: str, inputs: Iterable[str | np.ndarray], compute: Callable[[], Arrays]) -> Arrays:
    """The result of ``compute``, which runs again only if the inputs change or its file is lost."""
    digest = hashlib.sha256()
    for value in inputs:
        digest.update(np.asarray(value).tobytes())
    path = data_folder() / "derived" / f"{name}-{digest.hexdigest()[:16]}.npz"
    with suppress(HeadposeError):
        return dict(read_model(path).arrays)
    arrays = compute()
    with suppress(OSError):  # a class may share one read-only data folder
        write_model(path, ModelFile("labels", {}, arrays))
    return arrays
