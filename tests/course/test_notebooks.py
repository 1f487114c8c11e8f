"""What every stored notebook must be. nbval runs them."""

import re
from pathlib import Path

import nbformat
import pytest

from headpose_lib.course import explore

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("notebooks/*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_keeps_the_courses_form(path):
    notebook = nbformat.read(path, 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    source = "\n".join(cell.source for cell in code)
    (parameters,) = (cell.source for cell in code if "parameters" in cell.metadata.get("tags", []))
    assert 'dataset = "synthetic"' in parameters and "seed = 0" in parameters
    assert all(cell.execution_count for cell in code), "nbval skips cells stored unexecuted"
    assert path.stat().st_size <= 1_500_000 and "widgets" not in notebook.metadata
    assert len(prose) > len(source)
    for part in ("You will learn", "You need", "It takes", "What to remember", "Further reading"):
        assert part in prose
    assert re.findall(r"# Exercise \d: (.+)", prose) == ["predict", "implement", "break it"]
    assert re.findall(r'check\("(.+?)"', source) == [f"{path.name[:2]}.{n}" for n in (1, 2, 3)]
    assert all((path.parent / link).exists() for link in re.findall(r"\]\(([^)]+)\)", prose))
    for cell in code:  # nbval sees no picture, so a cell that it does not compare must assert
        if cell.metadata.get("tags") == ["nbval-ignore-output"]:
            assert "assert" in cell.source
        assert not any(output.get("name") == "stderr" for output in cell.outputs)


def test_a_widget_draws_at_once_and_does_not_swallow_errors():
    seen = []
    explore(lambda size=3: seen.append(size), size=(1, 9))
    assert seen == [3]
    with pytest.raises(ZeroDivisionError):
        explore(lambda size=0: 1 / size, size=(0, 9))
