"""The ``headpose`` command. Each part imports what it needs, so that it starts fast."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from headpose_lib.app.commands import plain_errors

FILE = click.Path(dir_okay=False, path_type=Path)
METHODS = "net (the default), rbm-kl, rbm-gradient, rbm-maxout, rbm-direct, sdm, tcdcn or patch."
method_option = click.option("--method", metavar="NAME", help=METHODS)
model_option = click.option("--model", type=FILE, help="A model file to use, not the shipped one.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="headpose-lib")
def main() -> None:
    """Head pose from tiny, occluded and noisy faces."""


def _parse_box(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    if text is None:
        return None
    try:
        x0, y0, x1, y1 = map(float, text.split(","))
    except ValueError:
        raise click.BadParameter(f"{text!r} is not four numbers x0,y0,x1,y1.") from None
    return x0, y0, x1, y1


@main.command()
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path, readable=False))
@click.option("--boxes", type=FILE, help="A CSV file with the columns image,x0,y0,x1,y1.")
@click.option(
    "--box", callback=_parse_box, metavar="X0,Y0,X1,Y1", help="The face's box, in pixels."
)
@click.option("--crop", is_flag=True, help="The whole image is the box.")
@method_option
@model_option
@click.option("--draw", type=click.Path(file_okay=False, path_type=Path), help="Draw poses here.")
@click.option("--output", type=FILE, help="Write the CSV here, not to standard output.")
@plain_errors()
def estimate(
    paths: tuple[Path, ...],
    boxes: Path | None,
    box: tuple[float, ...] | None,
    crop: bool,
    method: str | None,
    model: Path | None,
    draw: Path | None,
    output: Path | None,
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

    from headpose_lib.app import batch, report
    from headpose_lib.data.table import Table
    from headpose_lib.methods import load_method

    estimator, table = load_method(method, model), Table(boxes) if boxes else None
    listed = list(batch.jobs_in_paths(paths, np.array(box) if box else None, crop, draw))

    def jobs() -> Iterator[batch.Job]:
        return iter(listed) if table is None else batch.jobs_in_table(table)

    if output:
        report.check_output(output, [boxes, model])
        report.check_output(output, (job.path for job in jobs()))
        output.parent.mkdir(parents=True, exist_ok=True)
    # A bar between rows on the same terminal would garble both.
    quiet = None if output or not sys.stdout.isatty() else True
    counted = tqdm(jobs(), total=len(table or listed), disable=quiet, leave=False)
    failed = False
    with click.open_file(output or "-", "w", "utf-8", errors="surrogateescape") as stream:
        rows = report.Report(stream, output)
        for done, poses in batch.run(estimator, counted, draw):
            rows.write(done, poses)
            failed |= bool((poses.status == "error").any())
    sys.exit(int(failed))


@main.command()
@click.argument("dataset", metavar="SET_OR_CSV")
@method_option
@model_option
@click.option("--size", type=click.FloatRange(min=2), help="Shrink each face to this many pixels.")
@click.option("--plot", type=FILE, help="Also save the plot of error by yaw as a new image file.")
@plain_errors()
def evaluate(
    dataset: str, method: str | None, model: Path | None, size: float | None, plot: Path | None
) -> None:
    """Score a method on a set's test faces, or on every face in a labelled CSV file."""
    if plot and (plot.exists() or plot.suffix.lower() not in (".png", ".pdf", ".svg")):
        raise click.BadParameter("name a new .png, .pdf or .svg file.", param_hint="--plot")
    from headpose_lib.data import SETS, load
    from headpose_lib.evaluation.scoring import score
    from headpose_lib.methods import load_method

    estimator = load_method(method, model)
    result = score(estimator, load(dataset, "test" if dataset in SETS else None), size)
    click.echo(f"{result}\n\n{result.bars_by_yaw()}")
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        result.plot_by_yaw(figure.subplots())
        plot.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(plot)


@main.command()
@click.argument("datasets", nargs=-1, required=True, metavar="SET_OR_CSV...")
@click.option("--method", required=True, metavar="NAME", help=METHODS.replace(" (the default)", ""))
@click.option("--preset", default="tuned", help="tuned; paper (RBMs, patch); scratch (net).")
@click.option("--model", type=FILE, help="The net model to fine-tune, not the shipped one.")
@click.option("--seed", default=0, type=click.IntRange(min=0))
@click.option("--output", required=True, type=FILE, help="The model file to write.")
@plain_errors()
def train(
    datasets: tuple[str, ...], method: str, preset: str, model: Path | None, seed: int, output: Path
) -> None:
    """Fit a method, or fine-tune net, holding out some people to report on."""
    from headpose_lib.app import learning

    learning.check_model_output(output, model)
    result = learning.train(datasets, method, preset, start=model, seed=seed, progress=True)
    result.method.save(output)
    click.echo(f"Learned from {result.faces}.")
    click.echo(f"\nBefore, with {model or 'the shipped model'}: {result.before}")
    click.echo(f"\nAfter: {result.after}\n\nWrote {output}.")
