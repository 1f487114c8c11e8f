"""Synthetic heads with exact poses and landmarks, so that the course needs no download.

They show how a method works. They say nothing about how well it works on real faces.

`plain` makes the set ``synthetic``: bare heads in even light, with tight boxes. `wild` makes
``synthetic-wild``, which has some of what makes real photos hard. A `Room` holds several.
"""

from headpose_lib.data.synthetic.plain import render_heads, synthetic_faces
from headpose_lib.data.synthetic.wild import render_wild_heads, wild_faces, wild_people
from headpose_lib.data.synthetic.wild.rooms import Room

__all__ = [
    "Room",
    "render_heads",
    "render_wild_heads",
    "synthetic_faces",
    "wild_faces",
    "wild_people",
]
