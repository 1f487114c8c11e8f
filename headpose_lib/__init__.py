"""Head pose from tiny, occluded and noisy faces.

>>> import headpose_lib
>>> poses = headpose_lib.estimate("photo.jpg")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from headpose_lib.errors import HeadposeError

if TYPE_CHECKING:
    from headpose_lib.app.poses import Poses, estimate

__all__ = ["HeadposeError", "Poses", "estimate"]

# ONNX Runtime sends usage reports and keeps a device id, unless it finds this as it loads. Every
# way into the library passes here first, and child processes inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> Any:
    # Imported on first use, so that the geometry can be had without everything else.
    if name in __all__:
        return getattr(import_module("headpose_lib.app.poses"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
