"""Labelled faces: the record, the sets, cropping, degradation and synthetic heads."""

import lazy_loader

# __init__.pyi lists the names. Each is imported on first use, so that the papers' mathematics can
# have `faces` without OpenCV, Pillow or pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
