"""`track` on clips of BIWI's people. They are pasted crops, and so a stand-in for real video.

The folder holds ``NN-SIZE.mp4``, and ``NN.csv`` with each frame's pose in the camera's frame.
"""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

import headpose_lib
from headpose_lib.geometry import ANGLES
from headpose_lib.geometry.rotations import wrap

_FOV = 63.4
_SIZES = ("90px", "22px", "14px")


def errors(folder: Path) -> pd.DataFrame:
    """A row for each size, smoothed and live. Jitter is the error of the change between frames."""
    rows = []
    for size, live in product(_SIZES, (False, True)):
        clips = [_clip(path, live) for path in sorted(folder.glob(f"*-{size}.mp4"))]
        misses, widths, tracks = zip(*clips, strict=True)
        miss, width = np.abs(np.vstack(misses)), np.vstack(widths)
        found = np.isfinite(miss[:, 0])
        rows.append(
            {
                "size": size,
                "mode": "live" if live else "smoothed",
                "frames": len(miss),
                "mean": miss[found].mean(),
                "jitter": np.nanmean(np.abs(np.vstack([np.diff(m, axis=0) for m in misses]))),
                "inside_pm90": 100 * np.mean(miss[found] <= width[found]),
                "missed": 100 * np.mean(~found),
                "tracks": np.mean(tracks),
            }
        )
    return pd.DataFrame(rows)


def _clip(path: Path, live: bool) -> tuple[np.ndarray, np.ndarray, int]:
    """Each frame's signed errors and intervals, and the number of tracks."""
    truth = pd.read_csv(path.with_name(f"{path.stem.split('-')[0]}.csv"), index_col="frame")
    table = headpose_lib.track(path, fov=_FOV, live=live).query("status == 'ok'")
    found = table.drop_duplicates("frame", keep="last").set_index("frame").reindex(truth.index)
    misses = wrap(found[list(ANGLES)].to_numpy(float) - truth[list(ANGLES)].to_numpy())
    widths = found[[f"{angle}_pm90" for angle in ANGLES]].to_numpy(float)
    return misses, widths, table.track.nunique()
