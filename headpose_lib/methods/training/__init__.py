"""What training a network needs beside `net`: the export to ONNX, and `tcdcn`'s training."""

import importlib.util

from headpose_lib.errors import HeadposeError

if not all(importlib.util.find_spec(name) for name in ("torch", "onnx", "onnxscript")):
    raise HeadposeError(
        'Training a network needs PyTorch. In a clone of the course, run: pip install ".[train]"'
    )
