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
from headpose_lib.data.images import is_image_file, read_image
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


Batch = tuple[list[Job], Poses]  # some rows, and the job that each came from


def jobs_in_table(table: Table) -> Iterator[Job]:
    """A job for each row."""
    for row in table:
        name, path = row.cells["image"], None
        try:
            path = row.path("image")
            box = row.numbers(BOX)
            # Our own output has no box for a photo in which nothing was found. Look again.
            again = np.isnan(box).all() and row.cells.get("status") == "no-face"
            yield Job(name, path, box=None if again else box)
        except HeadposeError as error:
            yield Job(name, path, error=error)


def jobs_in_paths(
    paths: Iterable[Path], box: np.ndarray | None, whole: bool, drawings: Path | None = None
) -> Iterator[Job]:
    """A job for each file, and for each image in or below each folder."""
    for path in paths:
        if not path.is_dir():
            yield Job(str(path), path, box=box, whole=whole)
            continue
        problems: list[OSError] = []
        files = [file for file in _images_in(path, problems) if not is_drawing(file, drawings)]
        yield from (Job(str(file), file, box=box, whole=whole) for file in files)
        causes = [f"The folder {p.filename} cannot be read: {p.strerror}." for p in problems]
        if not files and not causes:
            causes = [f"The folder {path} has no images."]
        for cause in causes:
            yield Job(str(path), path=None, error=HeadposeError(cause))


def run(
    method: Method, jobs: Iterable[Job], draw: Path | None = None, min_size: float | None = None
) -> Iterator[Batch]:
    """The poses in input order, a batch at a time.

    Consecutive jobs on one image decode it once. With ``draw``, each image is a batch.
    """
    waiting = _Waiting(method)
    for path, group in groupby(jobs, lambda job: job.path):
        image = _image_or_error(path)
        for job in group:
            waiting.add(job, _cuts(method, job, image, min_size))
            if not draw and waiting.is_due():
                yield waiting.take()
        if draw:
            done, poses = waiting.take()
            yield done, poses
            if path and isinstance(image, np.ndarray):
                save_drawing(image, poses, draw, path)
    if waiting.cuts:
        yield waiting.take()


class _Waiting:
    """Rows that wait for their answers, which come cheaper in a batch."""

    def __init__(self, method: Method) -> None:
        self.method = method
        self.jobs: list[Job] = []
        self.cuts: list[Cut] = []
        self.since = time.monotonic()

    def add(self, job: Job, cuts: list[Cut]) -> None:
        self.jobs += [job] * len(cuts)
        self.cuts += cuts

    def is_due(self) -> bool:
        return len(self.cuts) >= BATCH or time.monotonic() - self.since > _LONGEST_WAIT

    def take(self) -> Batch:
        batch = self.jobs, answer(self.method, self.cuts)
        self.jobs, self.cuts, self.since = [], [], time.monotonic()
        return batch


def _image_or_error(path: Path | None) -> np.ndarray | HeadposeError:
    try:
        return read_image(path) if path else HeadposeError("No image is named.")
    except HeadposeError as error:
        return error


def _cuts(
    method: Method, job: Job, image: np.ndarray | HeadposeError, min_size: float | None
) -> list[Cut]:
    if job.error:
        return [Cut.failed(job.error)]
    if isinstance(image, HeadposeError):
        return [Cut.failed(image, job.box)]
    if job.whole:
        height, width = image.shape[:2]
        return [cut(method, image, np.array([0, 0, width, height], float))]
    if job.box is None:
        return cut_detected(method, image, min_size)
    return [cut(method, image, job.box)]


def _images_in(top: Path, problems: list[OSError]) -> Iterator[Path]:
    """A folder's own images, and then those of each folder in it."""
    seen = set()
    for folder, inner, files in os.walk(top, onerror=problems.append, followlinks=True):
        if (real := Path(folder).resolve()) in seen:  # a link can lead in a circle
            inner.clear()
            continue
        seen.add(real)
        inner[:] = _visible_in_order(inner)  # os.walk goes on with what is left in this list
        paths = (Path(folder, name) for name in _visible_in_order(files))
        yield from filter(is_image_file, paths)


def _visible_in_order(names: list[str]) -> list[str]:
    """2.png comes before 10.png. Hidden files are left out: macOS writes ._a.jpg beside a.jpg."""
    from natsort import natsorted, ns

    visible = [name for name in names if not name.startswith(".")]
    return natsorted(visible, alg=ns.PATH | ns.IGNORECASE | ns.PRESORT)
