"""What the notebooks share: one figure style, widgets, results and the exercises' checks."""

from headpose_lib.course.checking import check
from headpose_lib.course.plots import (
    bars,
    draw_axes,
    draw_points,
    panels,
    show,
    show_faces,
    use_style,
)
from headpose_lib.course.widgets import explore

__all__ = [
    "bars",
    "check",
    "draw_axes",
    "draw_points",
    "explore",
    "panels",
    "show",
    "show_faces",
    "use_style",
]
