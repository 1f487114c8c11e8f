"""Labelled faces: the record, the sets, cropping, degradation and synthetic heads."""

from headpose_lib.data.catalogue import SETS, load
from headpose_lib.data.cropping import CropSettings, box_sizes, crop, crop_all
from headpose_lib.data.degradation import degrade
from headpose_lib.data.faces import Faces, join
from headpose_lib.data.images import read_image
from headpose_lib.data.samples import sample_photos
from headpose_lib.data.splits import hold_out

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
