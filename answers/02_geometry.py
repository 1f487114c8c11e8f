"""Worked answers for notebook 02."""


def my_projection(shape, rotation, scale, shift):
    M = scale * rotation[:2]
    return shape @ M.T + shift


ANSWERS = {
    # At 90° of yaw, pitch and roll turn about one axis, in opposite directions.
    "02.1": "c",
    "02.2": my_projection,
    # One eye: its points are bunched, and nearly in a plane.
    "02.3": [36, 37, 38, 40, 41],
}
