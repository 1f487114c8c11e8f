"""Change a set's folder whole or not at all, one run at a time.

The new folder is built in ``.unpacking-NAME`` and then renamed. Only the run that holds a set's
lock writes there, so a folder whose lock is free was left by a run that was killed.
"""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from headpose_lib.data.fetch.sources import SOURCES
from headpose_lib.data.folder import data_folder

_PREFIX = ".unpacking-"


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Keep other runs away from a set, after waiting for any that is at work on it."""
    lock = _lock(name)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another run that is getting {name}.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        _clear(name)
        yield
    finally:
        lock.release()


@contextmanager
def staged(name: str) -> Iterator[Path]:
    """Yield an empty folder to fill and then ``commit``. The caller holds the set's lock."""
    new = _workroom(name) / "new"
    try:
        new.mkdir(parents=True)
        yield new
    finally:
        _clear(name)


def commit(name: str) -> None:
    """Put the staged folder in the place of the set's."""
    place, workroom = data_folder() / name, _workroom(name)
    if place.exists():
        place.rename(workroom / "old")
    (workroom / "new").rename(place)


def clear_leftovers() -> None:
    """Remove what killed runs left behind, and leave alone the runs that are still going."""
    for workroom in data_folder().glob(_PREFIX + "*"):
        name = workroom.name.removeprefix(_PREFIX)
        if name not in SOURCES:  # release 0.1.0 chose random names
            shutil.rmtree(workroom, ignore_errors=True)
            continue
        # A class may share one read-only data folder.
        with suppress(Timeout, OSError), _lock(name).acquire(blocking=False):
            _clear(name)


def _clear(name: str) -> None:
    place, workroom = data_folder() / name, _workroom(name)
    if (workroom / "old").exists() and not place.exists():  # a commit stopped half way
        (workroom / "old").rename(place)
    if workroom.exists():
        shutil.rmtree(workroom)


def _workroom(name: str) -> Path:
    return data_folder() / (_PREFIX + name)


def _lock(name: str) -> FileLock:
    return FileLock(data_folder() / ".locks" / name)
