from dataclasses import replace

import numpy as np
import pytest

from headpose_lib.data import box_sizes, load
from headpose_lib.data.cropping import box_centres
from headpose_lib.data.synthetic import render_heads, render_wild_heads
from headpose_lib.data.synthetic.wild import photos
from headpose_lib.data.synthetic.wild.people import random_person
from headpose_lib.geometry import angle_errors, bounding_boxes, face_model, fit_pose
from headpose_lib.methods import load_method

EYES, LEFT_EAR, NOSE_TIP, RIGHT_EAR = [7, 10], 12, 14, 16


@pytest.fixture(scope="module")
def wild():
    return load("synthetic-wild", "test", 200, yaw=60)


def bare_person(seed=1):
    """Someone with short hair and no glasses."""
    person = random_person(60, np.random.default_rng(seed))
    assert person.solid == person.points.shape[1]
    return replace(person, glasses=None)


def photo_of(person, angles, monkeypatch, hand=False, seed=0):
    monkeypatch.setattr(photos, "_HAND", float(hand))
    return photos.photograph(person, angles, 60, np.random.default_rng(seed))


def test_the_plain_heads_are_those_of_the_first_release():
    faces, one = load("synthetic", "train", 3), render_heads([[20, 70, -9]], person=3)
    images = [*faces.images(), one.image(0)]
    # Sums of each image's 2 x 2 quarters in release 0.1.0. Another processor may round a few pixels
    # the other way.
    expected = [
        [480356, 471253, 541374, 457293],
        [594860, 539910, 629389, 516919],
        [412128, 253377, 535020, 461999],
        [2201426, 1947232, 2223107, 2050893],
    ]
    quarters = [image.reshape(2, len(image) // 2, 2, -1).sum(axis=(1, 3)) for image in images]
    assert np.reshape(quarters, (4, 4)) == pytest.approx(np.array(expected), rel=2e-4)


def test_a_larger_count_starts_with_the_same_faces(wild):
    fewer = load("synthetic-wild", "test", 30, yaw=60)
    assert np.array_equal(list(fewer.images()), list(wild[:30].images()))
    assert np.array_equal(fewer.boxes, wild.boxes[:30])


def test_each_person_has_four_faces_and_one_shape(wild):
    assert set(np.unique(wild.groups, return_counts=True)[1]) == {4}
    assert len(set(wild.ids)) == 200 and len(set(wild.groups[:25])) == 25
    shapes = fit_pose(face_model(), wild.points68, noise=1e-4).pose.coefficients[:, :5]
    distances = np.linalg.norm(shapes - shapes[0], axis=1)
    assert set(wild.groups[np.argsort(distances)[:4]]) == {wild.groups[0]}


def test_no_two_splits_or_seeds_share_a_person():
    choices = [("train", 0), ("validation", 0), ("test", 0), ("train", 1)]
    sets = [load("synthetic-wild", split, 5, seed=seed) for split, seed in choices]
    assert len({group for faces in sets for group in faces.groups}) == 20
    points = np.concatenate([faces.points68 for faces in sets])
    shapes = fit_pose(face_model(), points, noise=1e-4).pose.coefficients[:, :10]
    distances = np.linalg.norm(shapes[:, None] - shapes, axis=-1)
    assert distances[np.triu_indices(20, 1)].min() > 0.8


def test_the_landmarks_give_the_angles_back(wild):
    fit = fit_pose(face_model(wild.scheme), wild.completed, noise=1e-3)
    assert angle_errors(fit.angles, wild.angles).mean() < 1
    assert np.array_equal(wild.landmarks[wild.visible], wild.completed[wild.visible])
    assert 45 < np.abs(wild.angles[:, 1]).max() <= 60


def test_a_network_that_learned_from_photos_agrees_with_the_labels(wild):
    answer = load_method("net").predict(wild)
    assert angle_errors(answer.angles, wild.angles).mean() < 6
    assert answer.is_face.mean() > 0.97


def test_the_boxes_are_loose_but_on_the_face(wild):
    tight = bounding_boxes(wild.points68)
    shifts = np.abs(box_centres(wild.boxes) - box_centres(tight)) / box_sizes(tight)[:, None]
    assert 0.03 < shifts.max() <= 0.04
    assert 1.1 < (box_sizes(wild.boxes) / box_sizes(tight)).max() <= 1.12


def test_a_turn_hides_the_far_ear(monkeypatch):
    person = bare_person()
    assert photo_of(person, [0, 0, 0], monkeypatch).visible[:LEFT_EAR].all()
    for yaw in (-70, 70):
        photo = photo_of(person, [0, yaw, 0], monkeypatch)
        looks_left = photo.landmarks[NOSE_TIP, 0] < photo.landmarks[LEFT_EAR, 0]
        far, near = (LEFT_EAR, RIGHT_EAR) if looks_left else (RIGHT_EAR, LEFT_EAR)
        assert photo.visible[near] and photo.visible[NOSE_TIP] and not photo.visible[far]


def test_only_dark_glasses_hide_the_eyes(monkeypatch):
    people = (random_person(60, np.random.default_rng(seed)) for seed in range(50))
    person = next(person for person in people if person.glasses)
    for dark in (False, True):
        wearer = replace(person, glasses=replace(person.glasses, dark=dark))
        visible = photo_of(wearer, [0, 0, 0], monkeypatch).visible
        assert visible[EYES].tolist() == [not dark] * 2 and visible[NOSE_TIP]


def test_a_hand_hides_the_points_whose_pixels_it_changes(monkeypatch):
    monkeypatch.setattr(photos, "expose", lambda image, rng: image)
    person = replace(bare_person(), skin=np.array([0, 255, 0]))  # so the hand is green
    hidden, green = [], []
    for seed in range(12):
        without, photo = (photo_of(person, [0, 0, 0], monkeypatch, hand, seed) for hand in (0, 1))
        column, row = photo.landmarks[without.visible].astype(int).T
        hidden += list(~photo.visible[without.visible])
        green += list(photo.image[row, column, 0] < 0.5 * without.image[row, column, 0])
    assert sum(green) > 30
    assert np.mean(np.equal(hidden, green)) > 0.97


def test_one_person_in_one_scene_at_given_poses():
    angles = [[0, 0, 0], [10, -50, 5], [0, 0, 0]]
    faces = render_wild_heads(angles, person=2, size=50)
    assert faces.angles.tolist() == angles and len(set(faces.groups)) == 1
    assert np.array_equal(faces.image(0), faces.image(2))
    elsewhere = render_wild_heads(angles[0], person=2, size=50, scene=1)
    assert not np.array_equal(elsewhere.image(0), faces.image(0))
    here, there = (f.completed[0] - f.completed[0, NOSE_TIP] for f in (faces, elsewhere))
    assert here == pytest.approx(there)
