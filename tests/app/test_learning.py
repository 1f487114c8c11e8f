from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from headpose_lib import HeadposeError
from headpose_lib.data import load
from headpose_lib.geometry import ANGLES, geodesic_error


@pytest.fixture
def labels(headpose, held_out):
    """Sixty labelled faces of ten people, on disk. Save the table to use it."""
    for i, image in enumerate(held_out.images()):
        Image.fromarray(image).save(f"{i}.png")
        points = "\n".join(f"{x} {y}" for x, y in held_out.landmarks[i])
        Path(f"{i}.pts").write_text(f"version: 1\nn_points: 68\n{{\n{points}\n}}\n")
    table = pd.DataFrame(
        np.c_[held_out.boxes, held_out.angles], columns=["x0", "y0", "x1", "y1", *ANGLES]
    )
    names = table.index.astype(str)
    return table.assign(image=names + ".png", landmarks=names + ".pts", subject=table.index % 10)


def saved(table):
    table.to_csv("faces.csv", index=False)
    return "faces.csv"


def test_missing_angles_come_from_landmarks(labels, held_out):
    faces = load(saved(labels.drop(columns=list(ANGLES))))
    assert faces.truth == "eq7" and geodesic_error(faces.angles, held_out.angles).mean() < 3


def test_a_table_splits_by_person_or_as_it_says(labels):
    parts = [set(load(saved(labels), split).groups) for split in ("train", "validation", "test")]
    assert list(map(len, parts)) == [7, 1, 2] and len(set.union(*parts)) == 10
    chosen = labels.assign(split=np.where(labels.subject < 3, "test", "train"))
    assert set(load(saved(chosen), "test").groups) == {"0", "1", "2"}
    chosen.loc[10, "split"] = "train"
    with pytest.raises(HeadposeError, match=r"Line 12.*both test and train"):
        load(saved(chosen), "train")


def test_evaluate_reports_and_plots(headpose, labels):
    result = headpose("evaluate", saved(labels), "--size", 20, "--plot", "plots/yaw.png")
    assert all(word in result.stdout for word in ("60 faces", "geodesic", "95% low", "pm90", "#"))
    assert "seem" not in result.stdout and Image.open("plots/yaw.png").width > 100
    assert headpose("evaluate", "faces.csv", "--plot", "0.png").exit_code == 2


def test_an_opposite_sign_is_reported_and_stops_training(headpose, labels):
    saved(labels.assign(yaw=-labels.yaw))
    assert "opposite sign" in headpose("evaluate", "faces.csv").stdout
    result = headpose("train", "faces.csv", "--method", "patch", "--output", "model")
    assert "opposite sign" in result.stderr and not Path("model").exists()


def test_a_trained_model_reads_back(headpose, labels):
    result = headpose("train", saved(labels), "--method", "sdm", "--output", "out/my.model")
    assert (
        "48 faces in 8 groups" in result.stdout and result.stdout.count("12 faces in 2 groups") == 2
    )
    rows = headpose("estimate", "--boxes", "faces.csv", "--model", "out/my.model").rows
    assert np.abs([float(row["yaw"]) for row in rows] - labels.yaw).mean() < 8


@pytest.mark.parametrize(
    ("change", "output", "message"),
    [
        (lambda t: t.drop(columns="landmarks"), "model", "sdm learns from landmarks"),
        (lambda t: t.assign(subject="me"), "model", "only one person"),
        (lambda t: t.replace("5.png", "gone.png"), "model", "Line 7"),
        (lambda t: t.replace("5.pts", "faces.csv"), "model", "between braces"),
        (lambda t: t, "faces.csv", "no model"),
    ],
)
def test_training_refuses_before_it_starts(headpose, labels, change, output, message):
    result = headpose("train", saved(change(labels)), "--method", "sdm", "--output", output)
    assert result.exit_code == 1 and message in result.stderr and "%" not in result.stderr


def test_one_bad_table_among_good_ones_is_named(headpose, labels):
    labels.assign(yaw=np.radians(labels.yaw)).to_csv("radians.csv")
    result = headpose("train", saved(labels), "radians.csv", "--method", "sdm", "--output", "model")
    assert "radians.csv: The labels for yaw look like radians" in result.stderr


def test_angles_from_0_to_360_are_the_same_angles(labels, held_out):
    assert np.allclose(load(saved(labels.assign(yaw=labels.yaw % 360))).angles, held_out.angles)


def test_nobody_held_out_in_one_table_is_learned_from_another(labels):
    from headpose_lib.app.learning import train

    splits = np.select([labels.subject < 2, labels.subject < 4], ["test", "validation"], "train")
    labels.assign(split=splits)[:30].to_csv("split.csv")
    result = train(["split.csv", saved(labels[30:])], "rbm-direct", hidden=5, epochs=1)
    learned, held = set(result.faces.groups), set(result.after.faces.groups)
    assert learned and {"2", "3"} <= held and not learned & (held | {"0", "1"})
    assert not held & {"0", "1"}
