import csv
import io

import pytest
from click.testing import CliRunner
from PIL import Image

from headpose_lib.app.cli import main
from headpose_lib.data import degrade, sample_photos


@pytest.fixture
def headpose(tmp_path, monkeypatch):
    """Run the command in an empty folder. The result has its CSV as ``rows``."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        result.rows = list(csv.DictReader(io.StringIO(result.stdout)))
        return result

    return run


@pytest.fixture(scope="session")
def astronaut():
    return degrade(sample_photos()[0], 50)


@pytest.fixture
def box(astronaut, tmp_path):
    """Write face.png, and give its box as text."""
    Image.fromarray(astronaut.image(0)).save(tmp_path / "face.png")
    return ",".join(map(str, astronaut.boxes[0].round(2)))
