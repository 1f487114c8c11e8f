import numpy as np
import pytest

from headpose_lib import HeadposeError
from headpose_lib.geometry import face_model, fit_pose, geodesic_error, to_angles, to_rotation
from headpose_lib.geometry.camera import Camera, face_scale
from headpose_lib.geometry.rotations import angles_of_matrices, nose_angles

CAMERA = Camera.from_fov(90, width=1000, height=600)


def pinhole(points):
    return 500 * points[..., :2] / points[..., 2:] + [500, 300]


def test_the_pictures_edge_is_half_the_field_of_view_from_the_axis():
    assert np.allclose(CAMERA.rays(np.array([1000.0, 300])), np.array([1, 0, 1]) / np.sqrt(2))


def test_the_turn_is_the_smallest_that_reaches_the_ray():
    point = np.array([830.0, 90])
    turn, ray = CAMERA.turn_to(point), CAMERA.rays(point)
    assert np.allclose(turn @ turn.T, np.eye(3)) and np.allclose(turn[:, 2], ray)
    assert np.isclose((np.trace(turn) - 1) / 2, ray[2])


@pytest.mark.parametrize("place", [(0, 0, 2), (1.5, 0, 2), (-2, 1.2, 3)])
def test_a_head_seen_through_a_pinhole_gives_back_its_pose_and_place(place):
    mean, angles = face_model().mean, [10, -25, 15]
    in_metres = (mean - mean.mean(axis=0)) * 0.09 / np.linalg.norm(mean[36] - mean[45])
    points = pinhole(to_rotation(angles).apply(in_metres) + place)
    centre = points.mean(axis=0)
    square_on = (points - centre) @ np.linalg.inv(CAMERA.stretch_at(centre))
    seen = fit_pose(face_model().truncated(0), square_on[None]).pose.rotation[0]
    assert geodesic_error(angles_of_matrices(CAMERA.turn_to(centre) @ seen), angles) < 1.5
    assert np.allclose(CAMERA.place_of(centre, face_scale(square_on, seen)), place, atol=0.05)


@pytest.mark.parametrize("degrees", [0, -5, 180, np.nan, "wide"])
def test_an_impossible_field_of_view_is_named(degrees):
    with pytest.raises(HeadposeError, match="field of view"):
        Camera.from_fov(degrees, 100, 100)


@pytest.mark.parametrize(
    ("angles", "nose"), [([20, 0, 70], [0, 20]), ([0, -40, 10], [-40, 0]), ([45, 90, 45], [90, 0])]
)
def test_the_nose_has_the_signs_of_yaw_and_pitch_whatever_the_roll(angles, nose):
    assert np.allclose(nose_angles(to_rotation(angles).as_matrix()), nose)


def test_angles_come_back_from_their_matrices_at_gimbal_lock_too():
    for angles in ([30, 90, 10], [30, -90, 10], [-170, 20, 175]):
        assert geodesic_error(to_angles(to_rotation(angles)), angles) < 1e-5
