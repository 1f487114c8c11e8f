"""A Kalman filter and smoother for one head's rotation.

The state is a rotation and its angular velocity. Every correction is a small turn about the
camera's axes, so nothing special happens at a profile or upside down. The three axes are filtered
apart, each with a 2 × 2 covariance of its angle and its speed.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

# Chosen on BIWI's validation people.
_SPEED = 0.6  # radians a second: how fast a head typically turns
_PERSISTENCE = 0.4  # seconds for which it keeps turning the same way
_FRESH_ERROR = 1.0  # the deviation of the part of a frame's error that is new, over its spread
_TOO_FAR = np.radians(60)  # from the prediction. The filter then starts again.


def turn_by(vector: np.ndarray) -> np.ndarray:
    """The rotation matrix about a vector, by its length in radians."""
    return cv2.Rodrigues(vector)[0]


def turn_between(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The vector of the turn that takes one rotation matrix to another."""
    return cv2.Rodrigues(end @ start.T)[0][:, 0]


@dataclass(frozen=True, eq=False)
class State:
    """What is believed of a head at one time."""

    time: float
    rotation: np.ndarray  # (3, 3)
    velocity: np.ndarray  # (3,) radians a second
    covariance: np.ndarray  # (3, 2, 2)


def first_state(time: float, rotation: np.ndarray, spread: np.ndarray) -> State:
    """The belief after one frame, whose network gave a spread in radians about each axis."""
    covariance = np.zeros((3, 2, 2))
    covariance[:, 0, 0], covariance[:, 1, 1] = (_FRESH_ERROR * spread) ** 2, _SPEED**2
    return State(time, rotation, velocity=np.zeros(3), covariance=covariance)


def motion(seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """How (angle, speed) carries on, and the covariance that chance adds, as the speed fades."""
    elapsed = seconds / _PERSISTENCE
    lost = -np.expm1(-elapsed)  # the share of the speed
    carried = np.array([[1, _PERSISTENCE * lost], [0, 1 - lost]])
    of_angle = _PERSISTENCE**2 * (2 * (elapsed - lost) - lost**2)
    shared = _PERSISTENCE * lost**2
    return carried, _SPEED**2 * np.array([[of_angle, shared], [shared, lost * (2 - lost)]])


def predicted(state: State, time: float) -> State:
    """The belief at a later time, before its frame is seen."""
    carried, chance = motion(time - state.time)
    return State(
        time,
        rotation=turn_by(carried[0, 1] * state.velocity) @ state.rotation,
        velocity=carried[1, 1] * state.velocity,
        covariance=carried @ state.covariance @ carried.T + chance,
    )


def updated(state: State, time: float, rotation: np.ndarray, spread: np.ndarray) -> State:
    """The belief after one more frame. The less sure the network is, the less the frame counts."""
    prior = predicted(state, time)
    surprise = turn_between(prior.rotation, rotation)
    if np.linalg.norm(surprise) > _TOO_FAR:
        return first_state(time, rotation, spread)
    with_angle = prior.covariance[:, 0]
    gain = with_angle / (with_angle[:, :1] + (_FRESH_ERROR * spread[:, None]) ** 2)
    covariance = prior.covariance - gain[:, :, None] * with_angle[:, None, :]
    return replace(_corrected(prior, gain * surprise[:, None]), covariance=covariance)


def smoothed(state: State, later: State) -> State:
    """A filtered state, given the smoothed one that follows it (Rauch, Tung and Striebel 1965)."""
    prior = predicted(state, later.time)
    surprise = turn_between(prior.rotation, later.rotation)
    if np.linalg.norm(surprise) > _TOO_FAR / 2:  # the filter started again in between
        return state
    carried, _ = motion(later.time - state.time)
    news = np.c_[surprise, later.velocity - prior.velocity][..., None]
    change = state.covariance @ carried.T @ np.linalg.solve(prior.covariance, news)
    return _corrected(state, change[..., 0])


def _corrected(state: State, change: np.ndarray) -> State:
    """With each axis's angle and speed changed by its row of a (3, 2) array."""
    rotation = turn_by(change[:, 0].copy()) @ state.rotation
    return replace(state, rotation=rotation, velocity=state.velocity + change[:, 1])
