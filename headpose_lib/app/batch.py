"""Many images and boxes, streamed through a method in constant memory."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np

from headpose_lib.app.drawing import is_drawing, save_drawing
from headpose_lib.app.poses import Cut, Poses, answer, cut, cut_detected
from headpose_lib.data.images import SUFFIXES_ALL, read_image
from headpose_lib.data.table import BOX, Table
from headpose_lib.errors import HeadposeError
from headpose_lib.methods.base import BATCH, Method

_LONGEST_WAIT = 1.0  # seconds that a row may wait for its batch to fill


@dataclass(frozen=True, eq=False)
class Job:
    """One request: a box in an image, the whole image, or with neither, every face in it."""

    name: str  # the image as the user named it
    path: Path | None
    box: np.ndarray | None = None
    whole: bool = False
    error: HeadposeError | None = None  # what was wrong with the request itself


def jobs_in_table(table: Table) -> Iterator[Job]:
    """A job for each row."""
    for row in table:
        name, path = row.cells["image"], None
        try:
            path = row.path("image")
            box = row.numbers(BOX)
            # Our own output has no box for a photo in which nothing was found. Look again.
            again = np.isnan(box).all() and row.cells.get("status") == "no-face"
            yield Job(name, path, None if again else box)
        except HeadposeError as error:
            yield Job(name, path, error=error)


def jobs_in_paths(
    paths: Iterable[Path], box: np.ndarray | None, whole: bool, drawings: Path | None = None
) -> Iterator[Job]:
    """A job for each file, and for each image in or below each folder."""
    for path in paths:
        if not path.is_dir():
            yield Job(str(path), path, box, whole)
            continue
        problems: list[OSError] = []
        files = [file for file in _images_in(path, problems) if not is_drawing(file, drawings)]
        yield from (Job(str(file), file, box, whole) for file in files)
        causes = [f"The folder {p.filename} cannot be read: {p.strerror}." for p in problems]
        for cause in causes or ([] if files else [f"The folder {path} has no images."]):
            yield Job(str(path), None, error=HeadposeError(cause))


def run(
    method: Method, jobs: Iterable[Job], draw: Path | None = None
) -> Iterator[tuple[list[Job], Poses]]:
    """The poses in input order, a batch at a time, beside the job of each row.

    Consecutive jobs on one image decode it once. With ``draw``, each image is a batch.
    """
    waiting: list[tuple[Job, Cut]] = []
    since = time.monotonic()

    def flush() -> tuple[list[Job], Poses]:
        nonlocal since
        batch = [job for job, _ in waiting], answer(method, [one for _, one in waiting])
        waiting.clear()
        since = time.monotonic()
        return batch

    for path, group in groupby(jobs, lambda job: job.path):
        image: np.ndarray | HeadposeError
        try:
            image = read_image(path) if path else HeadposeError("No image is named.")
        except HeadposeError as error:
            image = error
        for job in group:
            waiting += [(job, one) for one in _cuts(method, job, image)]
            if not draw and (len(waiting) >= BATCH or time.monotonic() - since > _LONGEST_WAIT):
                yield flush()
        if draw:
            yield (batch := flush())
            if path and isinstance(image, np.ndarray):
                save_drawing(image, batch[1], draw, path)
    if waiting:
        yield flush()


def _cuts(method: Method, job: Job, image: np.ndarray | HeadposeError) -> list[Cut]:
    if job.error:
        return [Cut.failed(job.error)]
    if isinstance(image, HeadposeError):
        return [Cut.failed(image, job.box)]
    if job.whole:
        return [cut(method, image, np.array([0, 0, *image.shape[1::-1]], float))]
    return cut_detected(method, image) if job.box is None else [cut(method, image, job.box)]


def _images_in(top: Path, problems: list[OSError]) -> Iterator[Path]:
    """Hidden files are passed over: macOS leaves ``._photo.jpg`` beside each photo."""
    seen = set()
    for folder, inner, files in os.walk(top, onerror=problems.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:  # a link can lead in a circle
            inner[:], files[:] = [], []
        seen.add(real)
        inner[:] = sorted(name for name in inner if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES_ALL)
