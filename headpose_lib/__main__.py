"""``python -m headpose_lib`` is the ``headpose`` command."""

from headpose_lib.app.cli import main

main(prog_name="headpose")
