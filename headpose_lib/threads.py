"""Threads: how many the numerical libraries use, and what a user's own threads may share.

Left alone, each library starts a busy thread for every core of the machine, which on shared cores
is many times slower than one. Only a program sets the limit, so the command and the course call
`limit_threads`. Importing the library leaves a user's own thread pools as they are.
"""

import os
import sys
import threading
from collections.abc import Callable, Hashable
from functools import cache, wraps
from typing import TypeVar

Result = TypeVar("Result")

# What OpenMP, PyTorch, OpenCV and each make of BLAS read as they load.
_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "ORT_INTRA_OP_NUM_THREADS",  # for the sessions that ONNX Runtime's quantiser opens itself
)


def thread_count() -> int:
    """``OMP_NUM_THREADS``, up to the number of cores, or 1 if that holds no count.

    OpenMP allows a list, with a count for each level of nesting. The first is the outermost.
    """
    first = os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
    try:
        return max(1, min(int(first), os.cpu_count() or 1))
    except ValueError:
        return 1


def limit_threads() -> None:
    """Hold BLAS, OpenMP, OpenCV and PyTorch to `thread_count`, here and in child processes.

    Older ONNX Runtimes read no such setting, so each `runtime.Network` asks for the count itself.
    """
    count = thread_count()
    for variable in _VARIABLES:  # for the libraries that load later
        os.environ[variable] = str(count)

    import cv2  # only now, so that its BLAS starts no threads
    from threadpoolctl import threadpool_limits

    threadpool_limits(count)  # for those that have loaded
    cv2.setNumThreads(count)
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(count)


def once(load: Callable[..., Result]) -> Callable[..., Result]:
    """Like `functools.cache`, but a thread that asks during the first call waits for its result."""
    cached, lock = cache(load), threading.Lock()

    @wraps(load)
    def load_once(*arguments: Hashable) -> Result:
        with lock:
            return cached(*arguments)

    return load_once
