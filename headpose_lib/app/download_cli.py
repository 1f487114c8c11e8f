"""The command behind ``data_download.py``."""

from pathlib import Path

import click

from headpose_lib.app.commands import plain_errors
from headpose_lib.data.fetch.download import download, is_downloaded
from headpose_lib.data.fetch.sources import DEFAULT_SETS, SOURCES
from headpose_lib.data.fetch.unpacking import install
from headpose_lib.data.folder import data_folder
from headpose_lib.errors import HeadposeError


@click.command()
@click.argument("sets", nargs=-1, type=click.Choice(list(SOURCES)))
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, path_type=Path),
    help="Import from this archive, file or folder instead. A partial copy will do.",
)
@plain_errors()
def main(sets: tuple[str, ...], source: Path | None) -> None:
    """Get data sets into $HEADPOSE_DATA, or else your cache folder.

    With no set named, it fetches aflw2000, aflw, 300w-lp and muct (3 GB), or imports whatever it
    finds.
    """
    if source:
        _import(sets, source)
        return
    failed = False
    for name in sets or DEFAULT_SETS:
        _state_terms(name)
        try:
            outcome = "already" if is_downloaded(name) else f"{download(name):,} files"
            click.echo(f"  {outcome} in {data_folder() / name}")
        except HeadposeError as error:
            failed = True
            click.echo(f"Error: {error}", err=True)
    raise SystemExit(int(failed))


def _import(sets: tuple[str, ...], source: Path) -> None:
    counts = install([source], sets or SOURCES)
    for name, count in sorted(counts.items()):
        _state_terms(name)
        click.echo(f"  {count:,} files imported into {data_folder() / name}")
    if missing := [name for name in sets or (() if counts else SOURCES) if name not in counts]:
        raise HeadposeError(f"{source} holds no files of {', '.join(missing)}.")


def _state_terms(name: str) -> None:
    click.echo(f"{name}: {SOURCES[name].credit}\n  Terms: {SOURCES[name].terms}.")
