"""Local contrast normalisation, which both the methods and the search for repeated photos use."""

import numpy as np
from scipy.ndimage import gaussian_filter


def locally_normalised(
    images: np.ndarray, *, mean_width: float, contrast_width: float, floor: float, reach: float
) -> np.ndarray:
    """(N, S, S) images less their local mean, over their local contrast.

    Each is an average under a Gaussian of the given width in pixels, cut off at ``reach`` widths.
    The contrast counts as at least ``floor`` grey levels, so that flat areas do not become noise.
    """
    detail = images - gaussian_filter(images, (0, mean_width, mean_width), truncate=reach)
    variance = gaussian_filter(detail**2, (0, contrast_width, contrast_width), truncate=reach)
    return detail / np.sqrt(variance + floor**2)
