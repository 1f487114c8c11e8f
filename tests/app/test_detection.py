import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import headpose_lib
from headpose_lib.data import box_sizes, degrade, sample_photos
from headpose_lib.data.cropping import box_centres
from headpose_lib.data.folder import data_folder
from headpose_lib.finding.cascade import cascade_boxes
from headpose_lib.finding.detection import default_detector, find_faces
from headpose_lib.finding.yunet import YuNet


def test_offline_the_cascade_serves_and_says_so_once(headpose, box):
    Path("photos/deeper").mkdir(parents=True)
    Path("face.png").rename("photos/deeper/FACE.PNG")
    Image.new("RGB", (9, 9)).save("photos/wall.jpg")
    for name in ("photos/._wall.jpg", "photos/notes.txt"):
        Path(name).write_text("not a photo")
    result = headpose("estimate", "photos")
    assert [row["status"] for row in result.rows] == ["no-face", "ok"] and result.exit_code == 0
    found = [float(result.rows[1][corner]) for corner in ("x0", "y0", "x1", "y1")]
    assert np.allclose(found, np.array(box.split(","), float), atol=6)
    assert len(result.stderr.splitlines()) == 1 and "larger, frontal" in result.stderr


@pytest.mark.real("yunet")
def test_yunet_is_picked_up_once_it_is_there(tmp_path, monkeypatch):
    fetched = data_folder() / "yunet"
    monkeypatch.setenv("HEADPOSE_DATA", str(tmp_path))
    monkeypatch.setenv("HEADPOSE_OFFLINE", "1")
    assert default_detector() is cascade_boxes
    shutil.copytree(fetched, tmp_path / "yunet", dirs_exist_ok=True)
    assert isinstance(default_detector(), YuNet)


def test_the_cascades_false_alarms_get_no_row():
    photo = sample_photos().image(0)
    assert len(cascade_boxes(photo)) > 1 == len(find_faces(photo, cascade_boxes))


@pytest.mark.real("yunet")
def test_each_face_in_a_large_photo_is_found_once_wherever_it_is():
    canvas, boxes = np.full((1300, 1700, 3), 120, np.uint8), []
    # Two of these lie across the edges of tiles.
    for size, (x, y) in {15: (20, 20), 24: (425, 20), 60: (810, 20), 170: (600, 330)}.items():
        face = degrade(sample_photos()[1], size)
        image = face.image(0)
        canvas[y : y + len(image), x : x + image.shape[1]] = image
        boxes.append(face.boxes[0] + [x, y, x, y])
    found, boxes = headpose_lib.estimate(canvas).boxes, np.array(sorted(boxes, key=lambda b: b[0]))
    assert len(found) == 4
    assert (
        np.abs(box_centres(found) - box_centres(boxes)).max(axis=1) < 0.15 * box_sizes(boxes)
    ).all()


@pytest.mark.real("yunet")
def test_a_selfie_is_one_face():
    selfie = (
        Image.fromarray(sample_photos().image(0)).crop((150, 30, 300, 200)).resize((1500, 1700))
    )
    poses = headpose_lib.estimate(selfie)
    assert list(poses.status) == ["ok"] and 750 < box_sizes(poses.boxes)[0] < 1100
