"""``headpose estimate``."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import click

from headpose_lib.app.commands import FILE, method_option, model_option, plain_errors


def _parse_box(
    context: click.Context, option: click.Parameter, text: str | None
) -> tuple[float, ...] | None:
    if text is None:
        return None
    try:
        x0, y0, x1, y1 = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not four numbers x0,y0,x1,y1.") from None
    return x0, y0, x1, y1


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--boxes", type=FILE, help="A CSV file with the columns image,x0,y0,x1,y1.")
@click.option(
    "--box", callback=_parse_box, metavar="X0,Y0,X1,Y1", help="The face's box, in pixels."
)
@click.option("--crop", is_flag=True, help="The whole image is the box.")
@click.option("--min-size", type=float, metavar="PX", help="Find only faces this large: quicker.")
@method_option
@model_option
@click.option("--draw", type=click.Path(file_okay=False, path_type=Path), help="Draw poses here.")
@click.option("--output", type=FILE, help="Write the CSV here, not to standard output.")
@click.option("--force", is_flag=True, help="Let --output replace any file that is not an input.")
@plain_errors()
def estimate(
    paths: tuple[Path, ...],
    boxes: Path | None,
    box: tuple[float, ...] | None,
    crop: bool,
    min_size: float | None,
    method: str | None,
    model: Path | None,
    draw: Path | None,
    output: Path | None,
    force: bool,
) -> None:
    """Write each face's pitch, yaw and roll as CSV.

    PATHS are images or folders. With no box, every face in them is found. The exit code is 1 if
    any row is an error.
    """
    if bool(paths) == bool(boxes):
        raise click.UsageError("Give either images and folders, or --boxes with a CSV file.")
    if bool(boxes) + bool(box) + crop > 1:
        raise click.UsageError("Give only one of --boxes, --box and --crop.")
    import numpy as np
    from tqdm import tqdm

    from headpose_lib.app import batch
    from headpose_lib.app.output import check_output, print_rows, write_rows
    from headpose_lib.app.poses import check_min_size
    from headpose_lib.data.table import Table
    from headpose_lib.methods import load_method

    if min_size is not None:
        check_min_size(min_size, has_boxes=bool(boxes or box or crop))
    estimator = load_method(method, model)
    table = Table(boxes) if boxes else None
    listed = list(batch.jobs_in_paths(paths, np.array(box) if box else None, crop, draw))

    def jobs() -> Iterator[batch.Job]:
        """Made anew for each pass, since a table may have millions."""
        return iter(listed) if table is None else batch.jobs_in_table(table)

    if output == Path("-"):
        output = None
    if output:
        check_output(output, chain([boxes, model], (job.path for job in jobs())), force)
    # A bar between rows on the same terminal would garble both.
    show_bar = sys.stderr.isatty() and bool(output or not sys.stdout.isatty())
    with tqdm(jobs(), total=len(table or listed), disable=not show_bar, leave=False) as counted:
        batches = batch.run(estimator, counted, draw, min_size)
        failed = write_rows(batches, output, force) if output else print_rows(batches)
    sys.exit(int(failed))
