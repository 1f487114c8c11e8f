import importlib.util
import json
import os
import subprocess
import sys

import pytest

from headpose_lib.threads import thread_count

TORCH = importlib.util.find_spec("torch") is not None
LOAD = "import sys, numpy, scipy.linalg, cv2, threadpoolctl" + ", torch" * TORCH
LIMIT = "from headpose_lib.threads import limit_threads; limit_threads()"
SHOW = (
    "print([pool['num_threads'] for pool in threadpoolctl.threadpool_info()]"
    " + [cv2.getNumThreads()]" + " + [torch.get_num_threads()]" * TORCH + ")"
)


def pool_sizes(*lines):
    """What a fresh Python prints, with no thread variable set."""
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    command = [sys.executable, "-c", "\n".join(lines)]
    output = subprocess.check_output(command, env=environment, text=True)
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(
    ("value", "count"),
    [("3", 3), ("4,2", 4), (" 2 ", 2), ("", 1), ("many", 1), ("0", 1), ("-2", 1), ("9999", 8)],
)
def test_the_count_is_the_first_in_the_variable_or_one(monkeypatch, value, count):
    monkeypatch.setattr(os, "cpu_count", lambda: 8)
    monkeypatch.setenv("OMP_NUM_THREADS", value)
    assert thread_count() == count


def test_libraries_that_load_later_get_one_thread():
    no_torch = "import sys; assert 'torch' not in sys.modules"
    (sizes,) = pool_sizes(LIMIT, no_torch, LOAD, SHOW)
    assert set(sizes) == {1}


def test_a_users_pools_change_only_when_asked():
    use = "import headpose_lib; headpose_lib.estimate(numpy.eye(40), [0, 0, 40, 40])"
    before, after_use, limited = pool_sizes(LOAD, SHOW, use, SHOW, LIMIT, SHOW)
    assert after_use == before and set(limited) == {1}
