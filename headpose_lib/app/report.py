"""Poses as the bytes of a CSV file."""

import csv
import io
import math
import os
import re
from pathlib import Path

from headpose_lib.app.batch import Job
from headpose_lib.app.poses import NUMBERS, Poses
from headpose_lib.geometry import ANGLES

COLUMNS = ["image", *NUMBERS, "status", "message", "score"]
HEADER = ",".join(COLUMNS).encode() + b"\n"
_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n", " ")
_OUR_NUMBER = re.compile(r"(-?\d+\.\d\d)?")


def encode_rows(jobs: list[Job], poses: Poses, folder: Path | None = None) -> bytes:
    """One row for each pose. For a file in a ``folder``, paths are relative to that."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    numbers, scores = poses.numbers.round(2).tolist(), poses.scores.round(2).tolist()
    for row, job in enumerate(jobs):
        # "./" keeps a spreadsheet from running the name, and it is still the same path.
        name = _as_text(_image_name(job, folder), guard="./")
        message = _as_text(poses.messages[row], guard="'")
        writer = quoted if "\r" in name + message else plain  # which would let it end the row
        figures, score = map(_two_decimals, numbers[row]), _two_decimals(scores[row])
        writer.writerow([name, *figures, poses.status[row], message, score])
    return text.getvalue().encode("utf-8", "surrogateescape")


def looks_like_report(path: Path) -> bool:
    """Does a file have our header, and only rows in the very form that we write?"""
    with path.open(encoding="utf-8", errors="surrogateescape", newline="") as file:
        header = file.readline(len(HEADER) + 1).rstrip("\r\n").split(",")
        if header not in (COLUMNS, COLUMNS[:-1]):  # release 0.1.0 wrote no score
            return False
        try:
            return all(_is_our_row(header, cells) for cells in csv.reader(file))
        except csv.Error:
            return False


def _is_our_row(header: list[str], cells: list[str]) -> bool:
    if len(cells) != len(header):
        return False
    row = dict(zip(header, cells, strict=True))
    if not all(_OUR_NUMBER.fullmatch(row.get(name, "")) for name in (*NUMBERS, "score")):
        return False
    if row["status"] == "ok":
        return not row["message"]
    return row["status"] in ("no-face", "error") and not any(row[angle] for angle in ANGLES)


def _image_name(job: Job, folder: Path | None) -> str:
    if not folder or not job.path or Path(job.name).is_absolute():
        return job.name
    try:
        path = job.path.parent.resolve() / job.path.name
    except (UnicodeEncodeError, RuntimeError):  # the locale cannot spell it, or its links loop
        return job.name
    same_drive = path.anchor == folder.anchor
    return Path(os.path.relpath(path, folder) if same_drive else path).as_posix()


def _two_decimals(number: float) -> str:
    return f"{number:z.2f}" if math.isfinite(number) else ""


def _as_text(text: str, guard: str) -> str:
    return guard + text if text.startswith(_FORMULA) else text
