import subprocess
import sys

import pytest

from headpose_lib import HeadposeError, data


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(HeadposeError, match="synthetic, synthetic-wild, aflw, aflw2000, 300w-lp"):
        data.load("synthetic_wild")


def test_a_missing_table_says_where_we_looked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HeadposeError) as error:
        data.load("mine/faces.csv")
    assert str(tmp_path / "mine" / "faces.csv") in str(error.value)


def test_a_folder_is_called_one(tmp_path):
    with pytest.raises(HeadposeError, match="is a folder"):
        data.load(tmp_path)


def test_the_package_loads_its_names_only_when_they_are_used():
    code = "import sys, headpose_lib.data; print(*{'cv2', 'PIL', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""
    from headpose_lib.data.cropping import crop

    assert data.crop is crop
    assert all(hasattr(data, name) for name in data.__all__)


@pytest.mark.parametrize(("name", "value"), [("count", 0), ("count", -2), ("seed", -1)])
def test_an_impossible_count_or_seed_is_named(name, value):
    with pytest.raises(HeadposeError, match=f"The {name} .* not {value}"):
        data.load("synthetic-wild", **{name: value})
