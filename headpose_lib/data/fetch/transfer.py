"""Fetch one file with gdown, which follows Google Drive's pages, retries and resumes."""

from dataclasses import dataclass
from pathlib import Path

import gdown
from requests import RequestException

from headpose_lib.data.fetch.sources import DRIVE, Remote
from headpose_lib.errors import HeadposeError


@dataclass(frozen=True)
class Transfer:
    """Where files are fetched to, and how patiently."""

    folder: Path
    progress: bool
    timeout: float
    retries: int

    def fetch(self, remote: Remote) -> Path:
        """The whole, checked file. What an earlier run received of it is not fetched again."""
        path = self.folder / remote.name
        try:
            if not path.exists():
                self._receive(remote)
        except (gdown.DownloadError, RequestException) as error:
            raise HeadposeError(f"The download of {remote.name} failed: {error}") from error
        except OSError as error:
            self._drop_partial(remote)  # give a full disk its room back
            raise OSError(error.errno, error.strerror, str(path)) from error
        if not remote.matches(path):
            path.unlink()
            raise HeadposeError(
                f"{remote.name} has the wrong checksum: it is damaged, or a web page came instead."
            )
        return path

    def _receive(self, remote: Remote) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._resume(remote)
        except gdown.DownloadError as error:
            if "byte range" not in str(error):
                raise
            # The server will not resume, and gdown would ask it to on every later run.
            self._drop_partial(remote)
            self._resume(remote)

    def _resume(self, remote: Remote) -> None:
        gdown.download(
            # Of a Drive address gdown keeps only the id, so the key travels as a part of that.
            url=remote.url.replace("&resourcekey=", "%26resourcekey="),
            output=str(self.folder / remote.name),
            resume=True,
            retries=self.retries,
            timeout=self.timeout,
            use_cookies=False,  # neither send the user's, nor save Google's
            # gdown poses as a browser, for Drive's sake. Other publishers get our own name.
            user_agent=None if remote.url.startswith(DRIVE) else "headpose-lib",
            quiet=not self.progress,
        )

    def _drop_partial(self, remote: Remote) -> None:
        for partial in self.folder.glob(f"{remote.name}*.part"):
            partial.unlink()
