import importlib.util
import os
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from headpose_lib import HeadposeError
from headpose_lib.methods import load_method
from headpose_lib.storage import SHIPPED, read_model, write_model

# It stops the program as ONNX Runtime is about to load, so a failure here sends nothing either.
WATCH = """
import os, pickle, runpy, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
"""
WAYS_IN = {
    "python": "import headpose_lib; headpose_lib.estimate('a.png')",
    "command": "sys.argv = ['', 'estimate', 'a.png']; runpy.run_module('headpose_lib')",
    "worker": "pickle.load(sys.stdin.buffer)",
    "export": "import headpose_lib.methods.training.export",
}


@pytest.mark.parametrize("way", WAYS_IN)
def test_telemetry_is_off_before_onnx_runtime_loads(way):
    if way == "export" and not importlib.util.find_spec("torch"):
        pytest.skip("needs PyTorch")
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    command = [sys.executable, "-c", WATCH + WAYS_IN[way]]
    method = pickle.dumps(load_method("tcdcn"))
    assert subprocess.check_output(command, input=method, env=environment).strip() == b"1"


def with_graph(path, kind, change):
    """Write a shipped model with other ONNX bytes."""
    file = read_model(SHIPPED / f"{kind}.npz")
    write_model(path, replace(file, arrays={**file.arrays, "onnx": change(file.arrays["onnx"])}))
    return path


@pytest.mark.parametrize("kind", ["net", "tcdcn"])
@pytest.mark.parametrize(
    "change",
    [np.flip, lambda graph: graph[:5000], lambda graph: graph[:0]],
    ids=["garbled", "cut", "empty"],
)
def test_bad_onnx_bytes_are_one_error_that_names_the_file(tmp_path, capfd, kind, change):
    with pytest.raises(HeadposeError, match=r"mine\.npz is damaged.*not valid ONNX"):
        load_method(model=with_graph(tmp_path / "mine.npz", kind, change))
    assert capfd.readouterr() == ("", "")


def test_another_methods_network_is_an_error(tmp_path, held_out):
    other = load_method("tcdcn").network.graph
    with pytest.raises(HeadposeError, match="damaged"):
        load_method(model=with_graph(tmp_path / "a.npz", "net", lambda _: other)).predict(held_out)
