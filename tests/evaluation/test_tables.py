from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from headpose_lib.evaluation import claims, tables
from headpose_lib.evaluation.face_errors import error_table, with_numbered_groups
from headpose_lib.evaluation.protocols import PROTOCOLS, Protocol
from headpose_lib.evaluation.trials import TRUE_LANDMARKS, Trials, protocol_faces
from headpose_lib.methods.linear import Ridge
from headpose_lib.methods.rbm_landmarks import RBMGradient
from headpose_lib.methods.rbm_model import PAPER, RBMModel


@pytest.fixture
def condition(monkeypatch):
    monkeypatch.setitem(PROTOCOLS, "tiny", Protocol("synthetic", "nothing", 60, 40, yaw=45))
    rows = [(method, "tuned") for method in ("mean-pose", "ridge", TRUE_LANDMARKS)]
    monkeypatch.setattr(tables, "ROWS", rows)
    return tables.Condition(key="tiny", name="30 px", protocol="tiny")


@pytest.fixture
def announced():
    return []


@pytest.fixture
def trials(tmp_path, announced):
    return Trials(tmp_path, announced.append)


def test_a_table_resumes_without_training_again(condition, trials, announced):
    first, second = list(condition.rows(trials)), list(condition.rows(trials))
    assert first == second and len(announced) == 2
    assert first[0]["mean"] > first[1]["mean"] > first[2]["mean"]
    assert first[0]["stand_in"] == "nothing"


def test_a_changed_penalty_gives_new_predictions(condition, trials, monkeypatch):
    before = trials.predict("tiny", "ridge", "paper", condition.faces).angles
    direct = Ridge.fit(protocol_faces("tiny", "train"), "paper", penalty=50)
    expected = direct.predict(condition.faces).angles
    assert np.abs(expected - before).max() > 1
    as_a_change = trials.predict("tiny", "ridge", "paper", condition.faces, penalty=50)
    monkeypatch.setitem(Ridge.presets, "paper", replace(Ridge.presets["paper"], penalty=50))
    in_the_preset = trials.predict("tiny", "ridge", "paper", condition.faces)
    assert np.allclose(as_a_change.angles, expected) and np.allclose(in_the_preset.angles, expected)


def test_ridge_follows_the_rbm_preset_that_it_borrows(condition, trials, monkeypatch):
    assert trials.model("tiny", "ridge", "paper").crop.size == 30
    monkeypatch.setitem(RBMModel.presets, "paper", replace(PAPER, size=12))
    assert trials.model("tiny", "ridge", "paper").crop.size == 12


def test_other_training_pixels_under_the_same_labels_give_new_predictions(
    condition, trials, monkeypatch
):
    before = trials.predict("tiny", "ridge", "paper", condition.faces).angles
    faces = protocol_faces("tiny", "train")
    negatives = faces.with_images(255 - image for image in faces.images())
    monkeypatch.setattr("headpose_lib.evaluation.trials.protocol_faces", lambda *_: negatives)
    after = trials.predict("tiny", "ridge", "paper", condition.faces).angles
    assert np.allclose(after, Ridge.fit(negatives, "paper").predict(condition.faces).angles)
    assert np.abs(after - before).max() > 1


def test_settings_of_inference_share_a_model_but_not_its_predictions(condition, trials, announced):
    small, faces = {"hidden": 20, "epochs": 30}, condition.faces[:4]
    trained = RBMGradient.fit(protocol_faces("tiny", "train"), "paper", **small)
    for limit in (2, 50):
        found = trials.predict("tiny", "rbm-gradient", "paper", faces, ascent_limit=limit, **small)
        expected = RBMGradient.sharing(trained, ascent_limit=limit).predict(faces)
        assert np.allclose(found.angles, expected.angles, rtol=0, atol=1e-6)
    converged = trials.model("tiny", "rbm-gradient", "paper-converged", **small)
    assert converged.settings.ascent_limit > PAPER.ascent_limit and len(announced) == 1


def test_face_errors_keep_people_together_and_name_no_one(held_out):
    names, yaws = np.array(["cy", "al", "cy", "bo"]), np.array([7.4, -7.6, 44, 120])
    faces = replace(held_out[:4], groups=names, angles=np.outer(yaws, [0, 1, 0]))
    errors = np.outer([1.004, 2.006, 3, 4], [np.nan, 1, np.nan])
    table = error_table(with_numbered_groups(faces), {("patch", "tuned"): errors})
    assert list(table) == ["group", "yaw_bin", "patch/tuned/yaw"]
    assert set(table.group) == {0, 1, 2}
    people = {tuple(map(tuple, rows.to_numpy()[:, 1:])) for _, rows in table.groupby("group")}
    assert people == {((0, 1.0), (45, 3.0)), ((-15, 2.01),), ((90, 4.0),)}


def test_a_claim_and_its_opposite_get_opposite_advantages(condition, trials):
    errors = {"tiny": condition.face_errors(trials)}
    baseline, ridge, _ = (row["mean"] for row in condition.rows(trials))
    for winner, loser, sign in (("ridge", "mean-pose", 1), ("mean-pose", "ridge", -1)):
        claim = claims.Claim("", 4, "", claims.beats(condition, winner, loser))
        assert claim.advantage(errors, "tuned").value == pytest.approx(
            sign * (baseline - ridge), abs=0.005
        )


def test_the_converged_ascent_is_compared_with_the_paper_presets_other_methods():
    planted = {
        "rbm-gradient/paper": 1,
        "rbm-gradient/paper-converged": 2,
        "rbm-kl/paper": 10,
        "rbm-kl/tuned": 20,
        "sdm/tuned": 40,
    }
    columns = {f"{k}/{angle}": v for k, v in planted.items() for angle in ("pitch", "yaw", "roll")}
    errors = {"aflw-45": pd.DataFrame({"group": [0, 1], "yaw_bin": 0} | columns)}
    for rival, lead in (("rbm-kl", 8), ("sdm", 38)):
        claim = claims.Claim("", 5, "", claims.beats(tables.AFLW_45, "rbm-gradient", rival))
        assert claim.advantage(errors, "paper-converged").value == lead
