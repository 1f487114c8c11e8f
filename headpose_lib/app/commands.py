"""What every command shares: a user's mistake is one line on standard error, never a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from headpose_lib.errors import HeadposeError

FILE = click.Path(dir_okay=False, path_type=Path)
METHODS = "net (the default), rbm-kl, rbm-gradient, rbm-maxout, rbm-direct, sdm, tcdcn or patch."
method_option = click.option("--method", metavar="NAME", help=METHODS)
model_option = click.option("--model", type=FILE, help="A model file to use, not the shipped one.")


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report bad input and files that cannot be read or written, and exit with code 1."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has all it wants, and click ends quietly
    except (HeadposeError, OSError) as error:
        raise click.ClickException(str(error)) from error
