import sys

import pytest

from headpose_lib.data import load
from headpose_lib.errors import HeadposeError


@pytest.fixture(autouse=True)
def damaged_file(data):
    (data / "cofw").mkdir()
    (data / "cofw/COFW_test_color.mat").write_text("not HDF5")


def test_without_h5py_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(HeadposeError, match=r'pip install "\.\[cofw\]"'):
        load("cofw")


def test_a_damaged_file_is_named():
    with pytest.raises(HeadposeError, match=r"COFW_test_color\.mat is damaged"):
        load("cofw")
