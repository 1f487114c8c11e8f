"""From a PyTorch network to the bytes of an ONNX file."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime import disable_telemetry_events, quantization

from headpose_lib.methods.training.common import torch_threads
from headpose_lib.threads import thread_count


def export(network: torch.nn.Module, crops: np.ndarray, quantise: bool = False) -> np.ndarray:
    """The network as ONNX. With ``quantise``, convolutions run on bytes, scaled to ``crops``."""
    disable_telemetry_events()  # as in `runtime.Network`
    with _quiet(), torch_threads(thread_count()):
        program = torch.onnx.export(
            network.eval(),
            (torch.from_numpy(crops[[0, -1]]),),
            input_names=["crops"],
            dynamic_shapes=[{0: torch.export.Dim("faces")}],
            opset_version=18,
            verbose=False,
        )
        graph = _quantised(program.model_proto, crops) if quantise else program.model_proto
    for part in (graph, graph.graph, *graph.graph.node, *graph.graph.value_info):
        del part.metadata_props[:]  # the exporter notes the source files' paths there
    return np.frombuffer(graph.SerializeToString(), np.uint8)


class _Batches(quantization.CalibrationDataReader):
    def __init__(self, crops: np.ndarray) -> None:
        self.batches = iter(np.array_split(crops, len(crops) // 16 + 1))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(({"crops": batch} for batch in self.batches), None)


def _quantised(graph: onnx.ModelProto, crops: np.ndarray) -> onnx.ModelProto:
    """Quantise from the first convolution to the hidden layer's ReLU, and not the geometry."""
    nodes = graph.graph.node
    kinds = [node.op_type for node in nodes]
    with tempfile.TemporaryDirectory() as folder:
        quantization.quantize_static(
            graph,
            Path(folder, "small.onnx"),
            _Batches(crops),
            nodes_to_quantize=[
                n.name for n in nodes[kinds.index("Conv") : kinds.index("Gemm") + 2]
            ],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on a processor without VNNI
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
        )
        return onnx.load(Path(folder, "small.onnx"))


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the exporter's advice about packages and steps that we do not use."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
