"""What every command shares: a user's mistake is one line on standard error, never a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from headpose_lib.errors import HeadposeError


@contextmanager
def plain_errors() -> Iterator[None]:
    """Report bad input and files that cannot be read or written, and exit with code 1."""
    try:
        yield
    except BrokenPipeError:
        raise  # the reader has all it wants, and click ends quietly
    except (HeadposeError, OSError) as error:
        raise click.ClickException(str(error)) from error
