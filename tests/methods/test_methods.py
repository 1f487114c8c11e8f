"""What every method must do."""

import json
from dataclasses import replace

import numpy as np
import pytest

from headpose_lib import HeadposeError
from headpose_lib.data import degrade, load
from headpose_lib.evaluation.scoring import mean_error
from headpose_lib.geometry import angle_errors, mirror_angles
from headpose_lib.methods import SHIPPED_METHODS, load_method, method_class
from headpose_lib.storage import SHIPPED

SMALL_RBM = {"hidden": 200, "copies": 4, "epochs": 8, "batch": 32}


@pytest.mark.parametrize(
    ("name", "preset", "changes"),
    [
        *(
            (name, "tuned", SMALL_RBM)
            for name in ("rbm-kl", "rbm-gradient", "rbm-maxout", "rbm-direct")
        ),
        ("rbm-kl", "paper", {"epochs": 150, "hidden": 300}),
        ("sdm", "tuned", {"copies": 2}),
        ("ridge", "tuned", {}),
        ("patch", "tuned", {"copies": 2, "library_size": 30}),
        ("patch", "paper", {"library_size": 20, "reach": 1}),
    ],
)
def test_it_learns_and_its_file_gives_the_same_answers(
    name, preset, changes, train, held_out, tmp_path
):
    method = method_class(name).fit(train, preset, **changes)
    found = method.predict(held_out).angles
    assert (
        angle_errors(found, held_out.angles)[:, 1].mean()
        < 0.7 * np.abs(held_out.angles[:, 1]).mean()
    )
    method.save(tmp_path / "model")
    assert np.array_equal(
        method_class(name).load(tmp_path / "model").predict(held_out).angles, found, equal_nan=True
    )


def test_the_seed_decides_the_model(train):
    a, b, c = (
        method_class("rbm-kl").fit(train[:50], seed=s, hidden=9, epochs=1).rbm.w_x
        for s in (1, 1, 2)
    )
    assert np.array_equal(a, b) and not np.array_equal(a, c)


def test_the_direct_rbm_leaves_an_unlabelled_angle_empty(train, held_out):
    method = method_class("rbm-direct").fit(
        replace(train, angles=train.angles * [1, 1, np.nan]), **SMALL_RBM
    )
    assert list(np.isnan(method.predict(held_out).angles).any(axis=0)) == [False, False, True]


@pytest.mark.parametrize("name", SHIPPED_METHODS)
def test_a_shipped_model_mirrors_and_ignores_the_rest_of_its_batch(name, held_out):
    method, faces = load_method(name), held_out.within(50)[:20]
    found = method.predict(faces).angles
    assert (
        np.nanmean(angle_errors(method.predict(faces.mirrored()).angles, mirror_angles(found))) < 4
    )
    assert np.corrcoef(found[:, 1], faces.angles[:, 1])[0, 1] > 0.85
    assert np.allclose(
        method.predict(faces[[7, 3]]).angles, found[[7, 3]], atol=0.3, equal_nan=True
    )


@pytest.mark.real("aflw2000")
@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("net", 4.5),
        ("rbm-kl", 7.5),
        ("rbm-gradient", 7.5),
        ("rbm-maxout", 9),
        ("rbm-direct", 9),
        ("sdm", 9),
        ("tcdcn", 9),
        ("patch", 9.5),
    ],
)
def test_shipped_models_keep_their_accuracy_on_real_faces(name, limit):
    assert mean_error(load_method(name), degrade(load("aflw2000", count=500), 30)) < limit


def test_the_shipped_files_are_small():
    assert (SHIPPED / "net.npz").stat().st_size <= 5e6
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 15e6


def rewritten(path, drop=None, **header):
    with np.load(SHIPPED / "rbm.npz") as file:
        members = {name: file[name] for name in file.files if name != drop}
    members["header"] = json.dumps(json.loads(str(members["header"])) | header)
    np.savez(path, **members)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "no model file"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: path.write_bytes((SHIPPED / "rbm.npz").read_bytes()[:9000]), "damaged"),
        (
            lambda path: path.write_bytes(
                (SHIPPED / "rbm.npz").read_bytes().replace(b"\x07\x07", b"\0\0")
            ),
            "damaged",
        ),
        (lambda path: np.savez(path, header=np.array([{}], object)), "damaged"),
        (lambda path: rewritten(path, drop="w_x"), "damaged"),
        (lambda path: rewritten(path, format=2), "Upgrade"),
        (lambda path: rewritten(path, kind="sdm"), "holds a sdm model"),
    ],
)
def test_a_bad_model_file_gets_a_clear_error(tmp_path, write, message):
    write(tmp_path / "model.npz")
    with pytest.raises(HeadposeError, match=message):
        load_method("rbm-kl", tmp_path / "model.npz")


def test_a_failed_save_keeps_the_old_file(tmp_path, monkeypatch):
    def full_disk(file, **arrays):
        file.write(b"half")
        raise OSError("No space left")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(np, "savez_compressed", full_disk)
    with pytest.raises(OSError):
        load_method("sdm").save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
