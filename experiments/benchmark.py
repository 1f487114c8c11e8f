"""Time every method on one core, beside MediaPipe if you name its Python: ``make benchmark``.

Each one gets the same image with 400 boxes, in a process of its own. `net` is timed again with
loose boxes, at most of which it looks twice. MediaPipe needs older packages than ours, so it lives
in another environment:

    python3.11 -m venv build/mediapipe && build/mediapipe/bin/pip install mediapipe==0.10.21
    make benchmark PEER=build/mediapipe/bin/python
"""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pandas as pd

from headpose_lib.data import CropSettings, crop, degrade, sample_photos
from headpose_lib.evaluation.conditions import with_loose_boxes
from headpose_lib.methods import SHIPPED_METHODS

HERE = Path(__file__).resolve().parent
SIDE, TILE, FACE = 20, 60, 30  # faces along a side; pixels for each; the face's own size


def crowd() -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """An image of 30 px faces at various rolls, with their tight boxes and with loose ones."""
    faces, rng = degrade(sample_photos()[:2], FACE), np.random.default_rng(0)
    settings = CropSettings(TILE, TILE / FACE, grey=False)
    faces = faces[np.arange(SIDE**2) % 2]
    tiles = [
        crop(image, box, settings, rng.normal(0, 8))
        for image, box in zip(faces.images(), faces.boxes, strict=True)
    ]
    image = np.vstack([np.hstack(tiles[row : row + SIDE]) for row in range(0, SIDE**2, SIDE)])
    corners = TILE * np.mgrid[:SIDE, :SIDE].reshape(2, -1).T + (TILE - FACE) / 2
    tight = np.hstack([corners, corners + FACE])
    return image, {"tight": tight, "loose": with_loose_boxes(replace(faces, boxes=tight)).boxes}


@click.command()
@click.option("--peer", help="The Python of an environment with MediaPipe.")
def main(peer: str | None) -> None:
    """Write results/speed.csv."""
    if sys.platform != "linux":
        raise click.ClickException("The benchmark needs Linux, to keep to one core.")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    pythons = ({"MediaPipe": peer} if peer else {}) | dict.fromkeys(SHIPPED_METHODS, sys.executable)
    (image, boxes), rows = crowd(), []
    with tempfile.TemporaryDirectory() as folder:
        for name, python in pythons.items():
            for kind in boxes if name == "net" else ["tight"]:
                np.savez(path := Path(folder, "crowd.npz"), image, boxes[kind])
                command = [python, str(HERE / "time_one.py"), name, str(path)]
                output = subprocess.check_output(command, env=environment)
                rows.append({"method": name, "boxes": kind} | json.loads(output))
    table = pd.DataFrame(rows)
    if peer:
        table["times_mediapipe"] = table.faces_per_second / table.faces_per_second[0]
    table.to_csv(HERE.parent / "results" / "speed.csv", index=False, float_format="%.1f")
    click.echo(table.round(1).to_string(index=False))


if __name__ == "__main__":
    main()
