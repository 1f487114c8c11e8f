"""Writing whole or not at all. A failure raises an `OSError` that names the file."""

import errno
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a temporary path, which becomes ``path`` only if the block ends without an error.

    As with writing in place, a link is followed, and an older file's permissions hold and stay.
    """
    if Path(path).exists() and not Path(path).is_file():  # a pipe or a device keeps nothing
        with naming(path):
            yield Path(path)
        return
    target = Path(os.path.realpath(path))
    partial = _hidden_in(target.parent, Path(path).suffix)
    with naming(path, partial):
        if target.exists() and not os.access(target, os.W_OK):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield partial
            with suppress(OSError):  # there is no older file, or the disk keeps no permissions
                shutil.copymode(target, partial)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def write_new(folder: Path, names: Iterable[str], data: bytes) -> Path:
    """Write a file under the first of the names that is free, even beside other writers."""
    folder.mkdir(parents=True, exist_ok=True)
    partial = _hidden_in(folder)
    try:
        for path in (folder / name for name in names):
            if os.path.lexists(path):
                continue
            with naming(path, partial), suppress(FileExistsError):
                partial.write_bytes(data)
                path.touch(exist_ok=False)  # fails if another writer has just taken the name
                return partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
    raise FileExistsError(errno.EEXIST, "Every name is taken", str(folder))


def append_whole(file: IO[bytes], data: bytes, name: str | Path) -> None:
    """Add bytes to an unbuffered file. If the disk has room for only some, take those back."""
    written = 0
    with naming(name):
        try:
            while written < len(data):
                written += file.write(data[written:])
        except OSError:
            if written and file.seekable():
                file.truncate(file.tell() - written)
            raise


def _hidden_in(folder: Path, suffix: str = "") -> Path:
    return folder / f".{uuid.uuid4().hex}.partial{suffix}"


@contextmanager
def naming(path: str | Path, partial: Path | None = None) -> Iterator[None]:
    """A full disk's error names no file, and others may name one that the user never sees."""
    try:
        yield
    except OSError as error:
        if error.filename is not None and str(error.filename) != str(partial):
            raise
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
