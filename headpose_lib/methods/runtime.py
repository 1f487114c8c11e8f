"""Run a trained network through ONNX Runtime, so that using one needs no PyTorch."""

import numpy as np

from headpose_lib.threads import thread_count


class Network:
    """An ONNX graph that takes a batch of crops."""

    def __init__(self, graph: np.ndarray) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        # Left alone, it starts a busy thread for every core of the machine, allowed or not.
        options.intra_op_num_threads = thread_count()
        self.graph = graph  # the bytes of the ONNX file
        self._session = onnxruntime.InferenceSession(
            graph.tobytes(), options, providers=["CPUExecutionProvider"]
        )

    def __call__(self, crops: np.ndarray) -> list[np.ndarray]:
        """The graph's outputs."""
        return [output.astype(float) for output in self._session.run(None, {"crops": crops})]
