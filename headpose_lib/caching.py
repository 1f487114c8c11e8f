"""Slow results kept on disk, under names that change with whatever they were computed from."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

from headpose_lib.errors import HeadposeError
from headpose_lib.storage import ModelFile, read_model, write_model

Arrays = dict[str, np.ndarray]
_DIGITS = 16


def fingerprint(*values: object) -> str:
    """Sixteen hexadecimal digits that depend on the values' content, and on nothing else.

    A value is None, a number, text, bytes, an array or the `Path` of a file, which stands for the
    file's bytes. It may also be a list, tuple, iterator, dict or dataclass of those, such as a
    method's settings, `Faces`, or a trained method's ``to_file()``.
    """
    return _digest(values).hex()[:_DIGITS]


def cache_path(folder: Path, name: str, inputs: Iterable[object]) -> Path:
    """Where to keep the result that is computed from these inputs."""
    return folder / f"{name}-{fingerprint(*inputs)}.npz"


def cached(
    folder: Path, name: str, inputs: Iterable[object], compute: Callable[[], Arrays]
) -> Arrays:
    """The result of ``compute``. It runs again if an input changes, or its file is lost or damaged.

    A folder that cannot be written is no error, since a class may share a read-only one.
    """
    path = cache_path(folder, name, inputs)
    with suppress(HeadposeError):
        return dict(read_model(path).arrays)
    arrays = compute()
    with suppress(OSError, HeadposeError):
        write_model(path, ModelFile(kind="cache", settings={}, arrays=arrays))
    return arrays


def _digest(value: object) -> bytes:
    """Each kind of value is hashed under its own label, so that no two can be confused."""
    match value:
        case np.generic():
            return _digest(value.item())
        case None | bool() | int() | float() | str():
            return _hash("value", [ascii(value).encode()])
        case bytes():
            return _hash("bytes", [value])
        case Path():
            with value.open("rb") as file:
                return _hash("file", [hashlib.file_digest(file, "sha256").digest()])
        case np.ndarray() if value.dtype.kind in "OU":  # text is padded to an arbitrary width
            return _hash(f"objects {value.shape}", map(_digest, value.flat))
        case np.ndarray():
            return _hash(f"array {value.dtype.str} {value.shape}", [value.tobytes()])
        case Mapping():
            return _hash("mapping", sorted(map(_digest, value.items())))
        case list() | tuple() | Iterator():
            return _hash("sequence", map(_digest, value))
        case _ if is_dataclass(value):
            return _digest({field.name: getattr(value, field.name) for field in fields(value)})
    raise TypeError(f"Cannot take the fingerprint of a {type(value).__name__}.")


def _hash(label: str, parts: Iterable[bytes]) -> bytes:
    digest = hashlib.sha256(f"{label}:".encode())
    for part in parts:
        digest.update(part)
    return digest.digest()
