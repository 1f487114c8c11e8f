"""A bad model file is refused as it is loaded, by an error that names the file and the cause."""

import io
import json
import shutil
import zipfile

import numpy as np
import pytest

from headpose_lib import HeadposeError, storage
from headpose_lib.methods import SHIPPED_METHODS, load_method, method_class
from headpose_lib.storage import SHIPPED

RBM_FILE = SHIPPED / "rbm.npz"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.npz"


def rewrite(path, kind, header=None, arrays=None):
    """A shipped file with other values in its header, by dotted name, and with edited arrays."""
    with np.load(SHIPPED / f"{kind}.npz") as file:
        members = dict(file)
    whole = json.loads(str(members["header"]))
    for name, value in (header or {}).items():
        *parents, last = name.split(".")
        place = whole
        for parent in parents:
            place = place[parent]
        place[last] = value
    members["header"] = json.dumps(whole)
    members |= {name: edit(members[name]) for name, edit in (arrays or {}).items()}
    np.savez(path, **{name: values for name, values in members.items() if values is not None})


def refusal(path, name=None):
    with pytest.raises(HeadposeError) as caught:
        load_method(name, path)
    assert str(path) in str(caught.value)
    return str(caught.value)


def with_first(value):
    def edit(values):
        values.flat[0] = value
        return values

    return edit


@pytest.mark.parametrize("name", SHIPPED_METHODS)
def test_a_copy_of_a_shipped_file_passes_every_check(path, name):
    shutil.copy(SHIPPED / f"{method_class(name).kind}.npz", path)
    assert load_method(name, path).name == name


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "no model file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes(RBM_FILE.read_bytes()[:9000]), "damaged"),
        (
            lambda path: path.write_bytes(RBM_FILE.read_bytes().replace(b"\x07\x07", b"\0\0")),
            "damaged",
        ),
        (lambda path: np.savez(path, header=np.array([{}], object)), "damaged"),
        (lambda path: np.savez(path, header="[1, 2]"), "damaged"),
        (lambda path: np.savez(path, weights=np.ones(3)), "header"),
        (lambda path: rewrite(path, "rbm", {"format": 2}), "Upgrade"),
        (lambda path: rewrite(path, "rbm", {"kind": "sdm"}), "holds a sdm model"),
    ],
)
def test_a_file_that_is_not_this_model(path, write, message):
    write(path)
    assert message in refusal(path, "rbm-kl")


@pytest.mark.parametrize(
    ("kind", "setting", "value", "message"),
    [
        ("net", "crop.size", 10**6, "size must be"),
        ("net", "crop.margin", 1e300, "margin must be"),
        ("rbm", "crop.size", -3, "size must be"),
        ("rbm", "crop.size", 41, "was trained on"),
        ("rbm", "crop.grey", False, "was trained on"),
        ("rbm", "crop", None, "names with values"),
        ("rbm", "rbm.samples", 10**9, "samples times burn_in"),
        ("rbm", "rbm.burn_in", 10**9, "samples times burn_in"),
        ("rbm", "rbm.ascent_limit", 10**12, "ascent_limit must be"),
        ("rbm", "rbm.features", "colours", "features must be"),
        ("rbm", "rbm.noise", float("nan"), "noise must be"),
        ("rbm", "rbm.hidden", 10**12, "array b has the shape"),
        ("rbm", "rbm", {}, "Missing setting hidden"),
        ("rbm", "scheme", "ibug68", "no scheme 'ibug68' of 21 points"),
        ("sdm", "sdm.cells", [0.2], "array stages has the shape"),
        ("sdm", "sdm.colour", 1, "Unknown setting colour"),
        ("tcdcn", "tcdcn.size", 10**5, "size must be"),
        ("patch", "patch.reach", 10**6, "reach must be"),
        ("patch", "patch.reach", 16, "too large to search"),
        ("patch", "patch.grid", 7, "7 does not divide 40"),
        ("patch", "patch.contrast", 1e12, "contrast must be"),
        ("patch", "temperature", 0, "temperature must be"),
    ],
)
def test_a_bad_setting(path, kind, setting, value, message):
    rewrite(path, kind, {f"settings.{setting}": value})
    assert message in refusal(path)


@pytest.mark.parametrize(
    ("kind", "name", "edit", "message"),
    [
        ("rbm", "w_x", lambda a: None, "lacks 'w_x'"),
        ("rbm", "w_x", np.transpose, "w_x has the shape (1000, 42), not (42, 1000)"),
        ("rbm", "a_x", lambda a: a[:1], "a_x has the shape"),
        ("rbm", "b", lambda a: a.astype(str), "not floats"),
        ("rbm", "w_image", with_first(np.inf), "w_image holds numbers that are not finite"),
        ("rbm", "x_units", with_first(np.nan), "x_units holds numbers that are not finite"),
        ("rbm", "image_units", np.zeros_like, "not positive"),
        ("rbm", "w_x", lambda a: a * 1e30, "damaged"),
        ("rbm", "shape_basis", lambda a: np.zeros((5000, 21, 3)), "cannot vary in 5,000 ways"),
        ("rbm-direct", "x_units", lambda a: a * np.nan, "no pose"),
        ("sdm", "stages", with_first(np.nan), "not finite"),
        ("sdm", "shape_mean", lambda a: a[:, :2], "shape_mean has the shape"),
        ("sdm", "shape_mean", np.zeros_like, "mean face is flat"),
        ("patch", "weights", lambda a: a[:, :9], "weights has the shape"),
        ("patch", "library", with_first(np.nan), "not finite"),
        ("tcdcn", "onnx", lambda a: a[:1000], "damaged"),
        ("net", "onnx", np.zeros_like, "damaged"),
        ("net", "widening", lambda a: a[:2], "damaged"),
    ],
)
def test_a_bad_array(path, kind, name, edit, message):
    rewrite(path, kind, arrays={name: edit})
    assert message in refusal(path)


def test_a_network_that_takes_other_crops(path):
    rewrite(path, "tcdcn", {"settings.tcdcn.size": 64, "settings.crop.size": 64})
    assert "damaged" in refusal(path)


@pytest.mark.parametrize("length", [10**15, 10**30])
def test_an_array_that_claims_an_absurd_length(path, length):
    member = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        member, {"descr": "<f8", "fortran_order": False, "shape": (length,)}
    )
    rewrite(path, "sdm", arrays={"start": lambda a: None})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("start.npy", member.getvalue())
    assert "damaged" in refusal(path)


def test_a_small_file_that_unpacks_beyond_the_limit(path, monkeypatch):
    monkeypatch.setattr(storage, "MOST_BYTES", 100_000)
    np.savez_compressed(path, header=np.zeros(100_000))
    assert path.stat().st_size < 100_000
    assert "the limit is 100,000" in refusal(path)


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises((OSError, HeadposeError), match="No space left"):
        load_method("sdm").save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
