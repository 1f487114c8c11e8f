"""`net`, the default method. Only `pose_network`, `pose_training` and `muon` need PyTorch."""

from headpose_lib.methods.net.estimator import Net
from headpose_lib.methods.net.looking import middle
from headpose_lib.methods.net.settings import CROP, VIEW, NetSettings

__all__ = ["CROP", "VIEW", "Net", "NetSettings", "middle"]
