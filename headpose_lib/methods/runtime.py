"""Run a trained network through ONNX Runtime, so that using one needs no PyTorch."""

from typing import Any

import numpy as np

from headpose_lib.errors import HeadposeError
from headpose_lib.threads import thread_count

_FATAL_ONLY = 4  # ONNX Runtime would log each error as well as raise it


class Network:
    """An ONNX graph with one input. Threads may share one, and it can be pickled."""

    def __init__(self, graph: np.ndarray) -> None:
        """Load the bytes of an ONNX file. If they are not that, raise `ValueError`."""
        import onnxruntime

        # For builds that ignore ORT_DISABLE_TELEMETRY, and programs that loaded it before us.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Left alone, it starts a busy thread for every core of the machine, allowed or not.
        options.intra_op_num_threads = thread_count()
        options.log_severity_level = _FATAL_ONLY
        self.graph = graph
        try:
            self._session = onnxruntime.InferenceSession(
                graph.tobytes(), options, providers=["CPUExecutionProvider"], enable_fallback=0
            )
            (self._input,) = self._session.get_inputs()
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise ValueError(f"its network is not valid ONNX: {_one_line(error)}") from error

    def __call__(self, crops: np.ndarray) -> list[np.ndarray]:
        """The graph's outputs."""
        try:
            outputs = self._session.run(None, {self._input.name: crops})
        except Exception as error:
            raise HeadposeError(
                f"The model's network cannot take crops of shape {crops.shape[1:]}, so its file "
                f"may be damaged: {_one_line(error)}"
            ) from error
        return outputs

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.graph,)  # a session cannot be pickled, so the copy opens its own


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())
