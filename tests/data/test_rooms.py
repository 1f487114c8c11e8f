import cv2
import numpy as np
from scipy.spatial.transform import Rotation

import headpose_lib
from headpose_lib.data.synthetic import Room
from headpose_lib.geometry import bounding_boxes, face_model, geodesic_error, to_angles
from headpose_lib.geometry.camera import face_metres

ANGLES, PLACES = [[10, -20, 5], [-5, 10, 0]], [[-0.6, 0.05, 1.0], [0.7, -0.05, 1.2]]


def photo():
    room = Room([1, 2], width=500, height=160, fov=90, size=50)
    return room.photo(ANGLES, PLACES)


def test_opencv_finds_the_poses_and_places_from_the_landmarks():
    lens = np.array([[250.0, 0, 250], [0, 250, 80], [0, 0, 1]])
    shape = face_model().mean * face_metres()
    for points, angles, place in zip(photo()[1], ANGLES, PLACES, strict=True):
        _, turn, shift = cv2.solvePnP(shape, points, lens, None, flags=cv2.SOLVEPNP_SQPNP)
        assert geodesic_error(to_angles(Rotation.from_rotvec(turn.ravel())), angles) < 6
        assert np.allclose(shift.ravel(), place, atol=0.08)


def test_with_the_field_of_view_net_reads_true_perspective():
    image, landmarks = photo()
    boxes = bounding_boxes(landmarks)
    assert geodesic_error(headpose_lib.estimate(image, boxes, fov=90).angles, ANGLES).max() < 8
    assert geodesic_error(headpose_lib.estimate(image, boxes).angles, ANGLES).min() > 20
