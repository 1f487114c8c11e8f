from .catalogue import SETS, load
from .cropping import CropSettings, box_sizes, crop, crop_all
from .degradation import degrade
from .faces import Faces, join
from .images import read_image
from .samples import sample_photos
from .splits import hold_out

__all__ = [
    "SETS",
    "CropSettings",
    "Faces",
    "box_sizes",
    "crop",
    "crop_all",
    "degrade",
    "hold_out",
    "join",
    "load",
    "read_image",
    "sample_photos",
]
