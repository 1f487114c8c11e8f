"""`net`, the default method. Only `pose_network`, `pose_training` and `muon` need PyTorch."""

from headpose_lib.methods.net.estimator import CROP, VIEW, Net, middle
from headpose_lib.methods.net.settings import NetSettings

__all__ = ["CROP", "VIEW", "Net", "NetSettings", "middle"]
