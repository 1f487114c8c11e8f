"""Model files: one versioned container for every model.

A model file is a NumPy ``.npz`` archive, never a pickle. Its member ``header`` is JSON with the
format version, the kind of model and its settings. Every other member is an array.
"""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from headpose_lib.errors import HeadposeError
from headpose_lib.writing import replacing

FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "models"


@dataclass(frozen=True)
class ModelFile:
    """What a model file holds."""

    kind: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]


def write_model(path: str | Path, model: ModelFile) -> None:
    """Write a model file. An older file at ``path`` survives any failure."""
    header = {"format": FORMAT_VERSION, "kind": model.kind, "settings": dict(model.settings)}
    members: dict[str, Any] = {"header": np.array(json.dumps(header)), **model.arrays}
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, **members)


def read_model(path: str | Path) -> ModelFile:
    """Read a model file. The archive's checksums catch a damaged one."""
    if not Path(path).is_file():
        raise HeadposeError(f"There is no model file at {path}.")
    with explaining_damage(path), Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as npz:
        header = json.loads(str(npz["header"]))
        if header["format"] > FORMAT_VERSION:
            raise HeadposeError(
                f"{path} has model format {header['format']}, and this release reads up to "
                f"format {FORMAT_VERSION}. Upgrade headpose_lib to use it."
            )
        arrays = {name: npz[name] for name in npz.files if name != "header"}
        return ModelFile(header["kind"], header["settings"], arrays)


@contextmanager
def explaining_damage(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong while unpacking a model file into an error that names the file."""
    try:
        yield
    except HeadposeError:
        raise
    except (
        EOFError,
        KeyError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise HeadposeError(f"{path} is damaged, or is not a model file: {error}") from error
