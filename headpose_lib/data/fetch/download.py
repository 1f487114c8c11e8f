"""Fetch a data set from its publisher."""

import os
import shutil
from pathlib import Path

import pooch

from headpose_lib.data.fetch.sources import SOURCES, Remote
from headpose_lib.data.fetch.unpacking import install
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError


def is_downloaded(name: str) -> bool:
    """Has the whole set been fetched? An imported copy may be partial, so it does not count."""
    folder = data_folder() / name
    return (folder / ".downloaded").exists() and any(folder.glob("[!.]*"))


def download(name: str, progress: bool = True, timeout: float = 30) -> int:
    """Fetch, check and unpack a set, and return its number of files.

    A failure leaves the set as it was. Files that had arrived whole are not fetched again.
    """
    if os.environ.get("HEADPOSE_OFFLINE"):
        raise HeadposeError(f"HEADPOSE_OFFLINE is set, so {name} was not fetched.")
    folder = data_folder() / ".downloads" / name
    try:
        files = [_fetch(remote, folder, progress, timeout) for remote in SOURCES[name].files]
        try:
            count = install(files, [name], overwrite=True).get(name)
            if not count:
                raise HeadposeError("It holds none of the set's files.")
        except HeadposeError:
            shutil.rmtree(folder)
            raise
    except HeadposeError as error:
        addresses = "".join(f"\n  {file.name}: {file.url}" for file in SOURCES[name].files)
        raise HeadposeError(
            f"Could not get {name}. {error}\nTo fetch it by hand, save these in one folder:"
            f"{addresses}\nThen run: python data_download.py {name} --from FOLDER"
        ) from error
    (data_folder() / name / ".downloaded").touch()
    shutil.rmtree(folder)
    return count


def _fetch(remote: Remote, folder: Path, progress: bool, timeout: float) -> Path:
    pooch.get_logger().setLevel("WARNING")
    downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=2**16, timeout=timeout)
    try:
        return Path(
            pooch.retrieve(remote.url, remote.checksum, remote.name, folder, None, downloader)
        )
    except OSError as error:
        raise HeadposeError(f"The download of {remote.name} failed: {error}") from error
    except ValueError as error:
        raise HeadposeError(
            f"{remote.name} has the wrong checksum: it is damaged, or a web page came in its place."
        ) from error
