"""What the notebooks share: one figure style, widgets, results and the exercises' checks."""

from headpose_lib.course.checking import adopt, check
from headpose_lib.course.plots import (
    bars,
    draw_axes,
    draw_points,
    panels,
    show,
    show_faces,
    use_style,
)
from headpose_lib.course.starting import set_up, with_landmarks
from headpose_lib.course.widgets import explore

__all__ = [
    "adopt",
    "bars",
    "check",
    "draw_axes",
    "draw_points",
    "explore",
    "panels",
    "set_up",
    "show",
    "show_faces",
    "use_style",
    "with_landmarks",
]
