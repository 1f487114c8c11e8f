"""Where the rows of `estimate` go, and what they may replace."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from headpose_lib.app.batch import Batch
from headpose_lib.app.poses import Poses
from headpose_lib.app.report import HEADER, encode_rows, looks_like_report
from headpose_lib.caching import fingerprint
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError
from headpose_lib.writing import append_whole, replacing


def check_output(path: Path, inputs: Iterable[Path | None], force: bool) -> None:
    """Refuse to replace an input, or without ``force`` anything but our own untouched results."""
    if not path.is_file():
        return
    if any(other and os.path.exists(other) and path.samefile(other) for other in inputs):  # noqa: PTH110
        raise HeadposeError(f"--output {path} is also an input. Choose another name.")
    if not force and _has_content(path) and not _is_ours(path):
        raise HeadposeError(
            f"--output {path} exists, and is not a table of results as this command left it. "
            "Choose another name, or replace it with --force."
        )


def print_rows(batches: Iterator[Batch]) -> bool:
    """Write rows to standard output as they are made. Was any an error?"""
    unbuffered = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
    append_whole(unbuffered, HEADER, "standard output")
    return _append(batches, unbuffered, "standard output", folder=None)


def write_rows(batches: Iterator[Batch], path: Path, force: bool) -> bool:
    """Write rows to a file as they are made. Was any an error?

    Earlier results stay until the first rows that are worth having are safely on the disk.
    """
    folder = path.parent.resolve()
    if _has_content(path):
        first = _until_an_answer(batches)
        if not force:
            _check_worth_having(first, path)
        rows = b"".join(encode_rows(jobs, poses, folder) for jobs, poses in first)
        with replacing(path) as partial:
            partial.write_bytes(HEADER + rows)
        header, failed = b"", any(_has_errors(poses) for _, poses in first)
    else:  # in place, since it may be a pipe or a device
        path.parent.mkdir(parents=True, exist_ok=True)
        header, failed = HEADER, False
    with _with_receipt(path), path.open("ab", buffering=0) as file:
        append_whole(file, header, path)
        return _append(batches, file, path, folder) or failed


def _check_worth_having(batches: list[Batch], path: Path) -> None:
    if all(_only_errors(poses) for _, poses in batches):
        cause = batches[0][1].messages[0] if batches else "The table has no rows."
        raise HeadposeError(
            f"{cause}\nNo image could be used, so {path} was left as it was. "
            "To replace it all the same, add --force."
        )


def _append(
    batches: Iterator[Batch], file: IO[bytes], name: str | Path, folder: Path | None
) -> bool:
    failed = False
    for jobs, poses in batches:
        append_whole(file, encode_rows(jobs, poses, folder), name)
        failed |= _has_errors(poses)
    return failed


def _until_an_answer(batches: Iterator[Batch]) -> list[Batch]:
    """The batches up to the first that has a row other than an error."""
    taken = []
    for jobs, poses in batches:
        taken.append((jobs, poses))
        if not _only_errors(poses):
            break
    return taken


def _has_errors(poses: Poses) -> bool:
    return bool((poses.status == "error").any())


def _only_errors(poses: Poses) -> bool:
    return bool((poses.status == "error").all())


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _is_ours(path: Path) -> bool:
    """A corrected angle may look just like ours, so the receipt decides, where there is one.

    A file that was moved or redirected here, or whose run was killed, has none.
    """
    try:
        receipt = _receipt(path).read_text()
    except OSError:
        return looks_like_report(path)
    return receipt == fingerprint(path)


def _receipt(path: Path) -> Path:
    """The file that holds the fingerprint of what we last wrote to a path."""
    return data_folder() / ".outputs" / fingerprint(str(path.resolve()))


@contextmanager
def _with_receipt(path: Path) -> Iterator[None]:
    """Void the receipt while the file grows. The data folder may be read-only, as a class's is."""
    with suppress(OSError):
        _receipt(path).unlink()
    try:
        yield
    finally:
        if path.is_file():
            with suppress(OSError), replacing(_receipt(path)) as partial:
                partial.write_text(fingerprint(path))
