"""The style of the saved pictures, and the two that illustrate the docs."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from cycler import cycler

from headpose_lib.data import Faces, degrade, join, sample_photos
from headpose_lib.data.cropping import box_centres, box_sizes
from headpose_lib.data.synthetic import render_heads
from headpose_lib.geometry import projected_axes
from headpose_lib.methods import load_method

# Okabe and Ito's colours, which colour-blind readers can tell apart, and grey.
COLOURS = {
    "blue": "#0072b2",
    "red": "#d55e00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "orange": "#e69f00",
    "sky": "#56b4e9",
    "black": "#000000",
    "grey": "#888888",
}
STYLE: dict[Any, Any] = {
    "figure.dpi": 90,
    "figure.constrained_layout.use": True,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=COLOURS.values()),
    "legend.frameon": False,
    "legend.fontsize": 9,
}
_ARROW_COLOURS = ("#ff4b3e", "#22dd66", "#33aaff")  # across the face, to the chin, out of the nose


def use_style() -> None:
    """Draw in our style, and with no window."""
    plt.switch_backend("agg")
    plt.rcParams.update(STYLE)


def panels(columns: int, width: float, height: float, rows: int = 1, **options: Any) -> np.ndarray:
    """A new figure's axes as a flat array. The sizes are each panel's, in inches."""
    inches = columns * width, rows * height
    return plt.subplots(rows, columns, figsize=inches, squeeze=False, **options)[1].ravel()


def save(path: Path) -> None:
    """Write the present figure, and close it."""
    plt.savefig(path)
    plt.close()


def posed_faces(faces: Faces, angles: np.ndarray, titles: list[str]) -> None:
    """Faces with their poses as arrows, in a column for each title."""
    grid = panels(len(titles), width=1.5, height=1.8, rows=len(faces) // len(titles))
    for axes, image, box, pose in zip(grid, faces.images(), faces.boxes, angles, strict=True):
        (x, y), size = box_centres(box), box_sizes(box)
        axes.imshow(image, extent=(0, image.shape[1], image.shape[0], 0))
        for (dx, dy), colour in zip(0.6 * size * projected_axes(pose), _ARROW_COLOURS, strict=True):
            axes.plot([x, x + dx], [y, y + dy], color=colour, lw=2.2)
        axes.set(xlim=(x - 0.8 * size, x + 0.8 * size), ylim=(y + 0.7 * size, y - 0.9 * size))
        axes.set_axis_off()
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(title)


def save_pictures(folder: Path) -> None:
    """The README's and the conventions' pictures."""
    use_style()
    sizes = (40, 20, 15, 10, 8)
    faces = join([degrade(sample_photos()[photo], size) for photo in (0, 2) for size in sizes])
    posed_faces(faces, load_method().predict(faces).angles, [f"{size} px" for size in sizes])
    save(folder / "shrinking.png")
    angles = np.array([[0, 0, 0], [25, 0, 0], [0, 40, 0], [0, 0, 25]])
    titles = ["frontal", "pitch +25°", "yaw +40°", "roll +25°"]
    posed_faces(render_heads(angles, person=1), angles, titles)
    save(folder / "angles.png")
