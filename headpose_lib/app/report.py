"""Poses as the bytes of a CSV file."""

import csv
import io
import math
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from headpose_lib.app.batch import Job
from headpose_lib.app.poses import COLUMNS, NUMBERS, POSITION, Poses
from headpose_lib.geometry import ANGLES

if TYPE_CHECKING:
    from headpose_lib.app.clips import Tracked

IMAGE, FRAME = ("image",), ("frame", "time", "track")  # the first columns of `estimate` and `track`
_TEXT_COLUMNS = ("status", "message")
_OUR_HEADERS = [
    [*IMAGE, *NUMBERS, *_TEXT_COLUMNS],  # of release 0.1.0
    *([*first, *COLUMNS, *last] for first in (IMAGE, FRAME) for last in ((), POSITION)),
]
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", " ")
_OUR_NUMBER = re.compile(r"(-?\d+\.\d\d)?")
_ANY_NUMBER = re.compile(r"[+-]?[\d.,]+(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Rows:
    """Some poses, and their lines of the file."""

    poses: Poses
    lines: bytes


def header(first: Sequence[str], has_position: bool, carried: Sequence[str] = ()) -> bytes:
    """The first line. A column of the user's that has one of our names gets ``input_`` in front."""
    names = [*first, *COLUMNS, *(POSITION if has_position else ())]
    for name in carried:
        while name.lower() in map(str.lower, names):
            name = f"input_{name}"
        names.append(name)
    return encode([[as_text(name) for name in names]])


def image_rows(jobs: list[Job], poses: Poses, folder: Path | None) -> Rows:
    """One row for each pose. For a file in a ``folder``, paths are relative to that."""
    rows = (
        [as_path(_image_name(job, folder)), *cells, *map(as_text, job.carried)]
        for job, cells in zip(jobs, _cells(poses), strict=True)
    )
    return Rows(poses, encode(rows))


def frame_rows(tracked: "Tracked") -> Rows:
    """The rows of one frame of a clip."""
    frame, poses = tracked.frame, tracked.poses
    time = f"{frame.time:.4f}" if math.isfinite(frame.time) else ""
    rows = (
        [str(frame.number), time, str(track) if track >= 0 else "", *cells]
        for track, cells in zip(np.array(poses.tracks), _cells(poses), strict=True)
    )
    return Rows(poses, encode(rows))


def encode(rows: Iterable[list[str]]) -> bytes:
    """Rows of text as CSV."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        (quoted if "\r" in "".join(row) else plain).writerow(row)  # which would let it end the row
    return text.getvalue().encode("utf-8", "surrogateescape")


def as_text(text: str) -> str:
    """A cell that a spreadsheet will not run as a formula."""
    return "'" + text if text.startswith(_FORMULA) and not _ANY_NUMBER.fullmatch(text) else text


def as_path(name: str) -> str:
    """The same for a path, which stays the same path."""
    return "./" + name if name.startswith(_FORMULA) else name


def two_decimals(number: float) -> str:
    """A number's cell, which is empty for NaN."""
    return f"{number:z.2f}" if math.isfinite(number) else ""


def looks_like_report(path: Path) -> bool:
    """Does a file have our header, and only rows in the very form that we write?"""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        names = file.readline(1000).rstrip("\r\n").split(",")
        try:
            return names in _OUR_HEADERS and all(_is_our_row(names, c) for c in csv.reader(file))
        except csv.Error:
            return False


def _is_our_row(names: list[str], cells: list[str]) -> bool:
    if len(cells) != len(names):
        return False
    row = dict(zip(names, cells, strict=True))
    figures = (row[name] for name in names if name not in (*IMAGE, *FRAME, *_TEXT_COLUMNS))
    if not all(map(_OUR_NUMBER.fullmatch, figures)):
        return False
    if row["status"] == "ok":
        return not row["message"]
    return row["status"] in ("no-face", "error") and not any(row[angle] for angle in ANGLES)


def _cells(poses: Poses) -> Iterable[tuple[str, ...]]:
    columns = (
        map(as_text, values) if name in _TEXT_COLUMNS else map(two_decimals, values.tolist())
        for name, values in poses.columns().items()
    )
    return zip(*columns, strict=True)


def _image_name(job: Job, folder: Path | None) -> str:
    if not folder or not job.path or Path(job.name).is_absolute():
        return job.name
    try:
        return seen_from(folder, job.path)
    except (UnicodeEncodeError, RuntimeError):  # the locale cannot spell it, or its links loop
        return job.name


def seen_from(folder: Path, path: Path) -> str:
    """A file's path relative to a resolved folder, unless it is on another drive."""
    path = path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()
