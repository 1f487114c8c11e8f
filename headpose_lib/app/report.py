"""Write poses as CSV."""

import csv
import math
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from headpose_lib.app.batch import Job
from headpose_lib.app.poses import NUMBERS, Poses
from headpose_lib.data.images import SUFFIXES_ALL
from headpose_lib.errors import HeadposeError

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", " ")


class Report:
    """Rows go out as they are made. In a file, paths are relative to it, as ``--boxes`` wants."""

    def __init__(self, stream: IO[str], path: Path | None = None) -> None:
        self._stream, self._writer = stream, csv.writer(stream, lineterminator="\n")
        self._folder = path and path.parent.resolve()
        self._writer.writerow(["image", *NUMBERS, "status", "message"])

    def write(self, jobs: list[Job], poses: Poses) -> None:
        """One row for each pose."""
        columns = poses.numbers.round(2).tolist(), poses.status, poses.messages
        self._writer.writerows(
            [
                # "./" keeps a spreadsheet from running the name, and it is still the same path.
                _as_text(self._name(job), "./"),
                *(f"{number + 0:.2f}" if math.isfinite(number) else "" for number in numbers),
                status,
                _as_text(message, "'"),
            ]
            for job, numbers, status, message in zip(jobs, *columns, strict=True)
        )
        self._stream.flush()

    def _name(self, job: Job) -> str:
        if not self._folder or not job.path or Path(job.name).is_absolute():
            return job.name
        path = job.path.parent.resolve() / job.path.name
        same_drive = path.anchor == self._folder.anchor
        return Path(os.path.relpath(path, self._folder) if same_drive else path).as_posix()


def check_output(output: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse an output file that would replace an input, a photo, landmarks or a model."""
    if not output.is_file():
        return
    if any(path and os.path.exists(path) and output.samefile(path) for path in inputs):  # noqa: PTH110
        raise HeadposeError(f"--output {output} is also an input. Choose another name.")
    if output.suffix.lower() in (*SUFFIXES_ALL, ".npz", ".pts") or zipfile.is_zipfile(output):
        raise HeadposeError(
            f"--output {output} would replace a file that is no table. Choose another name."
        )


def _as_text(text: str, guard: str) -> str:
    return guard + text if text.startswith(_FORMULA) else text
