"""``headpose evaluate`` and ``headpose train``."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from headpose_lib.app.commands import FILE, METHODS, method_option, model_option, plain_errors
from headpose_lib.errors import HeadposeError
from headpose_lib.writing import replacing

if TYPE_CHECKING:
    from headpose_lib.data import Faces


@click.command()
@click.argument("dataset", metavar="SET_OR_CSV")
@method_option
@model_option
@click.option(
    "--split",
    type=click.Choice(["train", "validation", "test", "all"], case_sensitive=False),
    help="The faces to score. By default test, or all of a CSV file that has no split column.",
)
@click.option("--size", type=click.FloatRange(min=2), help="Shrink each face to this many pixels.")
@click.option("--plot", type=FILE, help="Also save the plot of error by yaw as a new image file.")
@plain_errors()
def evaluate(
    dataset: str,
    method: str | None,
    model: Path | None,
    split: str | None,
    size: float | None,
    plot: Path | None,
) -> None:
    """Score a method on the test faces of a set or of a labelled CSV file."""
    if plot and (plot.exists() or plot.suffix.lower() not in (".png", ".pdf", ".svg")):
        raise click.BadParameter("name a new .png, .pdf or .svg file.", param_hint="--plot")
    from headpose_lib.evaluation.scoring import score
    from headpose_lib.methods import load_method

    estimator = load_method(method, model)
    faces, which = _faces_to_score(dataset, split)
    result = score(estimator, faces, size)
    click.echo(f"Scoring {which}.\n{result}\n\n{result.bars_by_yaw()}")
    if plot:
        from matplotlib.figure import Figure

        figure = Figure(layout="constrained")
        result.plot_by_yaw(figure.subplots())
        with replacing(plot) as partial:
            figure.savefig(partial)


def _faces_to_score(dataset: str, split: str | None) -> tuple["Faces", str]:
    """The faces, and words that say which they are."""
    from headpose_lib.data.catalogue import SETS, find_table, load
    from headpose_lib.data.sets.labelled import LabelledTable

    if dataset in SETS:
        if split == "all":
            raise HeadposeError(f"--split all is for CSV files. Name one of {dataset}'s splits.")
        return load(dataset, split or "test"), f"the {split or 'test'} split of {dataset}"
    table = LabelledTable(find_table(dataset))
    total = len(table.rows)
    if split == "all" or not (split or table.has_splits):
        return table.faces(), f"all {total} rows of {dataset}"
    split = split or "test"
    if not table.has_splits:
        faces, reason = table.faces(split), "chosen by the names of their people or photos"
    elif (marked := table.given_splits() == split).any():
        faces, reason = table.faces_at(marked), "as its split column says"
    else:
        raise HeadposeError(f"No row of {dataset} has the split {split}. Choose one with --split.")
    return faces, f"the {len(faces)} {split} rows among the {total} of {dataset}, {reason}"


@click.command()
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

    learning.check_model_output(output, model)  # before training, to waste none
    result = learning.train(datasets, method, preset, start=model, seed=seed, progress=True)
    learning.check_model_output(output, model)  # and after, since that may have taken hours
    result.method.save(output)
    click.echo(f"Learned from {result.faces}.")
    click.echo(f"\nBefore, with {model or 'the shipped model'}: {result.before}")
    click.echo(f"\nAfter: {result.after}")
    click.echo("\n".join(["", *result.notes(), f"Wrote {output}."]))
