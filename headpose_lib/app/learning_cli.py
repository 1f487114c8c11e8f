"""``headpose evaluate`` and ``headpose train``."""

from pathlib import Path

import click

from headpose_lib.app.commands import FILE, METHODS, method_option, model_option, plain_errors


@click.command()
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

    learning.check_model_output(output, model)
    result = learning.train(datasets, method, preset, start=model, seed=seed, progress=True)
    result.method.save(output)
    click.echo(f"Learned from {result.faces}.")
    click.echo(f"\nBefore, with {model or 'the shipped model'}: {result.before}")
    click.echo(f"\nAfter: {result.after}\n\nWrote {output}.")
