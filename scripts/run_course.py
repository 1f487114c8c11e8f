"""Run the notebooks with papermill: ``make course``. A failed one does not stop the others."""

import html
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import click
import nbformat
import papermill
from nbconvert import HTMLExporter

ROOT = Path(__file__).resolve().parents[1]
WIDGET = "application/vnd.jupyter.widget-view+json"
PAGE = """<!doctype html><meta charset="utf-8"><title>{title}</title>
<style>body {{font: 17px/1.6 system-ui; max-width: 46em; margin: 3em auto; padding: 0 1em}}</style>
<h1>{title}</h1><p>Data set: {dataset}. Seed: {seed}.</p><ul>{items}</ul>
"""


def tidy(notebook: nbformat.NotebookNode) -> None:
    """Drop what differs from run to run, and live widgets, which cannot work without a kernel."""
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": kernel, "language_info": {"name": "python"}}
    )
    for cell in notebook.cells:
        cell.metadata = {"tags": cell.metadata["tags"]} if cell.metadata.get("tags") else {}
        for output in cell.get("outputs", []):
            output.get("data", {}).pop(WIDGET, None)


def run(source: Path, target: Path, parameters: dict[str, Any], timeout: int) -> str:
    """Execute one notebook. Returns "", or which cell failed and why."""
    failure = ""
    try:
        papermill.execute_notebook(
            source, target, parameters, request_save_on_cell_execute=False, kernel_name="python3",
            progress_bar=False, cwd=source.parent, execution_timeout=timeout,
        )  # fmt: skip
    except papermill.PapermillExecutionError as error:
        first_line = error.source.strip().splitlines()[0]
        failure = f"cell [{error.exec_count}] ({first_line}): {error.ename}: {error.evalue}"
    except (RuntimeError, TimeoutError) as error:  # the kernel died, or a cell never ended
        failure = f"{type(error).__name__}: {error}"
    notebook = nbformat.read(target, 4)
    tidy(notebook)
    nbformat.write(notebook, target)
    return failure


def write_html(path: Path) -> str:
    """Write a notebook's page beside it, and return its title."""
    notebook = nbformat.read(path, 4)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    title = next(iter(re.findall(r"^# (.+)", prose, re.MULTILINE)), path.stem)
    page = HTMLExporter().from_notebook_node(notebook, {"metadata": {"name": title}})[0]
    page = re.sub(r'href="(\d\d_\w+)\.ipynb', r'href="\1.html', page)
    path.with_suffix(".html").write_text(page, encoding="utf-8")
    return title


@click.command()
@click.argument("numbers", nargs=-1)
@click.option("--dataset", default="synthetic", help="A set's name, or a labelled faces.csv.")
@click.option("--seed", default=0)
@click.option("--into", type=Path, default=ROOT / "build" / "course", help="The output folder.")
@click.option("--timeout", default=1800, help="Seconds that one cell may take.")
@click.option("--store", is_flag=True, help="Also store the outputs in notebooks/.")
def main(
    numbers: tuple[str, ...], dataset: str, seed: int, into: Path, timeout: int, store: bool
) -> None:
    """Run the notebooks whose names start with NUMBERS, or all, into notebooks and HTML."""
    if store and (dataset, seed) != ("synthetic", 0):
        raise click.UsageError("Stored outputs use the defaults: real faces may not be shared.")
    sources = [
        p for p in sorted(ROOT.glob("notebooks/*.ipynb")) if p.name.startswith(numbers or "")
    ]
    if not sources:
        raise click.UsageError(f"No notebook's name starts with {' or '.join(numbers)}.")
    # The notebooks run in their own folder, where a relative path would mean something else.
    located = str(Path(dataset).resolve()) if Path(dataset).is_file() else dataset
    parameters = {} if store else {"dataset": located, "seed": seed}
    into = into.resolve()
    into.mkdir(parents=True, exist_ok=True)
    items, failures = [], 0
    for source in sources:
        start, target = time.monotonic(), into / source.name
        failure = run(source, target, parameters, timeout)
        outcome = f"FAILED in {failure}" if failure else "ok"
        click.echo(f"{source.name:36} {time.monotonic() - start:4.0f} s  {outcome}")
        link = f'<a href="{source.stem}.html">{html.escape(write_html(target))}</a>'
        items.append(f"<li>{link} {html.escape(outcome) if failure else ''}</li>")
        failures += bool(failure)
        if store and not failure:
            shutil.copyfile(target, source)
    fields = {"dataset": html.escape(Path(dataset).name), "seed": seed, "items": "\n".join(items)}
    page = PAGE.format(title="Head pose from low-quality images", **fields)
    (into / "index.html").write_text(page, encoding="utf-8")
    click.echo(
        f"{len(sources) - failures} of {len(sources)} notebooks ran. Open {into / 'index.html'}"
    )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
