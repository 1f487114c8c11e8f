from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize

from headpose_lib.geometry import Pose, angle_errors, face_model, log_likelihood, project
from headpose_lib.methods import fitters
from headpose_lib.methods.rbm import Conditional

MODEL = face_model("aflw21").truncated(3)


def belief_about(angles, coupling=0.1):
    """A belief that starts from a frontal mean shape and peaks near a known pose."""
    rng, unit = np.random.default_rng(0), np.full((21, 1), 0.03)
    mean, peak = project(MODEL, Pose.from_angles(MODEL, [[0, 0, 0], angles]))
    rbm = Conditional(
        ((peak - mean) / unit).ravel(), coupling * rng.normal(size=(42, 6)), rng.normal(size=(1, 6))
    )
    return fitters.Belief(rbm, mean, unit)


def test_eq_15_matches_finite_differences():
    belief, pose = belief_about([5, 20, 0]), Pose.from_angles(MODEL, [9, 3, -7], 1.1, 0.02, 0.5)
    on_m, on_t, on_q = fitters.pose_gradient(MODEL, belief, pose)
    base = fitters.log_posterior(MODEL, belief, pose)
    for field, slope in (("rotation", on_m * 1.1), ("translation", on_t), ("coefficients", on_q)):
        for index in np.ndindex(slope.shape):
            values = getattr(pose, field).copy()
            values[index] += 1e-7
            change = fitters.log_posterior(MODEL, belief, replace(pose, **{field: values})) - base
            assert change[0] / 1e-7 == pytest.approx(slope[index], rel=1e-3, abs=1e-3)


def test_the_fixed_point_is_the_peak_that_a_general_optimiser_finds():
    belief = belief_about([10, 40, -15])
    best = minimize(
        lambda v: (
            -fitters.log_posterior(
                MODEL, belief, Pose.from_angles(MODEL, v[:3], v[3], v[4:6], v[6:])
            )[0]
        ),
        np.r_[0, 0, 0, 1, np.zeros(5)],
    )
    assert np.allclose(fitters.fit_fixed_point(MODEL, belief).angles[0], best.x[:3], atol=0.02)


@pytest.mark.parametrize("rate", [2.5e-5, 1.0])
def test_the_ascent_climbs_to_a_known_pose_and_stops_even_at_a_reckless_rate(rate):
    fit = fitters.fit_ascent(MODEL, belief_about([10, 40, -15], coupling=0), rate, limit=5000)
    assert angle_errors(fit.angles, [10, 40, -15]).max() < 1.5
    assert (np.diff(fit.objective[:, 0]) >= 0).all() and len(fit.steps) < 5000
    assert np.allclose(fit.pose.rotation[0] @ fit.pose.rotation[0].T, np.eye(3))


def test_eq_9_is_maximised_and_only_eq_12_as_printed_resists_a_stray_sample():
    rigid = MODEL.truncated(0)
    samples = project(rigid, Pose.from_angles(rigid, [[0, 20, 0]] * 9 + [[0, -70, 0]]))[:, None]
    squared, printed = (fitters.fit_kl(rigid, samples, 0.02, square) for square in (True, False))
    assert printed.angles[0, 1] == pytest.approx(20, abs=0.2) and squared.angles[0, 1] < 16
    best = minimize(
        lambda v: (
            -log_likelihood(
                samples, project(rigid, Pose.from_angles(rigid, v[:3], v[3], v[4:])), 1e-3
            ).mean()
        ),
        np.r_[0, 0, 0, 1, 0, 0],
    )
    assert np.allclose(squared.angles[0], best.x[:3], atol=0.02)
    assert squared.samples is samples
