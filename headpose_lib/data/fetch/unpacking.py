"""Bring a set's files from archives and folders into the data folder, whole or not at all.

A member's own path never says where it is written. It must match one of a source's patterns, and
the pattern gives its place, so nothing can land outside the data folder.
"""

import filecmp
import gzip
import re
import shutil
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

import pooch
from tqdm.auto import tqdm

from headpose_lib.data.fetch.sources import SOURCES
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError

ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")
MAX_MEMBER_BYTES = 2 * 10**9
Member = tuple[str, int, Callable[[], Any]]  # its path, its size, and how to open it


def install(paths: Iterable[Path], names: Iterable[str], overwrite: bool = False) -> dict[str, int]:
    """Take the named sets' files from archives, files or folders. Returns how many of each.

    Unless told to ``overwrite``, it refuses to mix two different copies of a set.
    """
    folder, names = data_folder(), list(names)
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unpacking-", dir=folder) as temporary:
        staging = Path(temporary)
        for path in paths:
            if not path.is_dir():
                _stage(path, names, staging)
            for file in sorted(p for p in path.rglob("*") if p.is_file()):
                _stage(file, names, staging, may_be_unrelated=True)
        staged = [p.relative_to(staging) for p in staging.rglob("*") if p.is_file()]
        for place in staged:
            old = folder / place
            if not overwrite and old.exists() and not filecmp.cmp(old, staging / place, False):
                raise HeadposeError(
                    f"{old} differs from the file being imported, and two copies of a set do not "
                    f"mix. Nothing was changed. To replace it, delete {folder / place.parts[0]}."
                )
        for new in list(staging.iterdir()):
            if (folder / new.name).exists():
                shutil.copytree(new, folder / new.name, copy_function=_move, dirs_exist_ok=True)
            else:
                new.rename(folder / new.name)
    return dict(Counter(place.parts[0] for place in staged))


def place_of(member: str, names: Iterable[str]) -> Path | None:
    """Where in the data folder a file belongs, if it is part of one of the named sets."""
    for name in names:
        for pattern, folder in SOURCES[name].keep.items():
            if match := re.search(rf"(?:^|/){pattern}\Z", member.replace("\\", "/")):
                return Path(name, folder, match[1])
    return None


def _stage(file: Path, names: list[str], staging: Path, may_be_unrelated: bool = False) -> None:
    checksums = {remote.name: remote.checksum for name in names for remote in SOURCES[name].files}
    quiet = None if file.name.lower().endswith(ARCHIVES) else True
    try:
        for member, size, opener in tqdm(_members(file), file.name, unit=" files", disable=quiet):
            if (place := place_of(member, names)) is None:
                continue
            if size > MAX_MEMBER_BYTES:
                raise HeadposeError(f"{member} in {file} is over the limit of 2 GB for one file.")
            may_be_unrelated = False
            _copy(opener(), staging / place)
            if checksum := checksums.get(place.name):
                algorithm, expected = checksum.split(":")
                if pooch.file_hash(staging / place, algorithm) != expected:
                    raise HeadposeError(f"{member} is damaged: its checksum is not the known one.")
    except (
        zipfile.BadZipFile,
        tarfile.TarError,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        with file.open("rb") as opened:
            page = opened.read(200).lstrip().startswith(b"<")
        cause = "is a web page, not an archive" if page else f"is cut off or damaged ({error})"
        if isinstance(error, RuntimeError):  # a password, or a compression that Python lacks
            cause = f"cannot be opened ({error}). Unpack it, and give the folder"
        if not may_be_unrelated or file.name in checksums:
            raise HeadposeError(f"{file} {cause}.") from error
        tqdm.write(f"Passing over {file}, which {cause}.", sys.stderr)


def _members(file: Path) -> Iterator[Member]:
    if file.suffix.lower() == ".zip":
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                yield entry.filename, entry.file_size, partial(archive.open, entry)
    elif file.name.lower().endswith(ARCHIVES):
        with tarfile.open(file) as tar:
            for item in tar:
                if item.isfile():
                    yield item.name, item.size, partial(tar.extractfile, item)
            tar.fileobj.read(2**20)  # gzip checks its checksum only at the very end
    else:
        yield file.resolve().as_posix(), file.stat().st_size, partial(file.open, "rb")


def _copy(source: IO[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    earlier = pooch.file_hash(target) if target.exists() else None
    with source, target.open("wb") as file:
        shutil.copyfileobj(source, file)
    if earlier and earlier != pooch.file_hash(target):
        raise HeadposeError(
            f"There are two different files {target.name}, and two copies of a set do not mix. "
            "Nothing was changed. Give --from only one copy."
        )


def _move(source: str, target: str) -> None:
    Path(source).replace(target)
