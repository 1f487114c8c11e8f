"""Model files: one versioned container for every model.

A model file is a NumPy ``.npz`` archive, never a pickle. Its member ``header`` is JSON with the
format version, the kind of model and its settings. Every other member is an array.
"""

import json
import zipfile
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
MOST_BYTES = 2**30  # once unpacked. A small archive can unpack to a thousand times its size.


@dataclass(frozen=True)
class ModelFile:
    """What a model file holds."""

    kind: str
    settings: Mapping[str, Any]
    arrays: Mapping[str, np.ndarray]

    def array(self, name: str, shape: tuple[int | None, ...], finite: bool = True) -> np.ndarray:
        """One member, which must hold floats in this shape. None stands for any length."""
        values = self.arrays[name]
        if values.dtype.kind != "f":
            raise HeadposeError(f"Its array {name} holds {values.dtype}, not floats.")
        if values.ndim != len(shape) or any(
            wanted not in (None, found) for wanted, found in zip(shape, values.shape, strict=True)
        ):
            expected = str(shape).replace("None", "any")
            raise HeadposeError(f"Its array {name} has the shape {values.shape}, not {expected}.")
        if finite and not np.isfinite(values).all():
            raise HeadposeError(f"Its array {name} holds numbers that are not finite.")
        return values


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
        if (size := _unpacked_size(path)) > MOST_BYTES:
            raise HeadposeError(f"It unpacks to {size:,} bytes, and the limit is {MOST_BYTES:,}.")
        header = json.loads(str(npz["header"]))
        if header["format"] <= FORMAT_VERSION:
            arrays = {name: np.asarray(npz[name]) for name in npz.files if name != "header"}
            return ModelFile(kind=str(header["kind"]), settings=header["settings"], arrays=arrays)
    raise HeadposeError(
        f"{path} has model format {header['format']}, and this release reads up to "
        f"format {FORMAT_VERSION}. Upgrade headpose_lib to use it."
    )


def _unpacked_size(path: str | Path) -> int:
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist())


@contextmanager
def explaining_damage(path: str | Path) -> Iterator[None]:
    """Turn whatever goes wrong while unpacking a model file into an error that names the file."""
    try:
        yield
    except ImportError:  # no fault of the file's
        raise
    except PermissionError as error:
        raise HeadposeError(f"Cannot read {path}: {error.strerror}.") from error
    except Exception as error:  # zipfile, NumPy and ONNX Runtime have no narrower class in common
        cause = f"It lacks {error}." if isinstance(error, KeyError) else error
        raise HeadposeError(f"{path} is damaged, or is not a model file: {cause}") from error
