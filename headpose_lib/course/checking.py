"""Check a student's answer to an exercise, and say what is wrong with it."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

import numpy as np

Check = Callable[[Any], str]  # returns what to take away, or raises Wrong
_PARTS = ("basics", "rbm", "tables", "beyond")


class Wrong(Exception):
    """The answer is not right. The message says why."""


class Unsolved(Exception):
    """There is no answer yet."""


def all_checks() -> dict[str, Check]:
    """Every exercise's check, by its number."""
    modules = (import_module(f"headpose_lib.course.exercises.{part}") for part in _PARTS)
    return {number: one for module in modules for number, one in module.CHECKS.items()}


def judge(number: str, answer: Any) -> str:
    """The verdict on an answer. It starts with "Right", "Not yet" or "Unsolved"."""
    try:
        if answer is None:
            raise Unsolved
        return f"Right. {all_checks()[number](answer)}"
    except Unsolved:
        return "Unsolved. Replace None with your answer, and run the cell again."
    except Wrong as wrong:
        return f"Not yet. {wrong}"


def check(number: str, answer: Any) -> None:
    """Print the verdict on an exercise. A notebook with unsolved exercises still runs."""
    print(judge(number, answer))


def choice(right: str, **replies: str) -> Check:
    """A question whose options each have their own reply."""

    def one(answer: Any) -> str:
        if (letter := str(answer).strip().lower()) not in replies:
            raise Wrong(f"Answer with one letter in quotes: {', '.join(map(repr, replies))}.")
        if letter != right:
            raise Wrong(replies[letter])
        return replies[letter]

    return one


def attempt(function: Any, *arguments: Any) -> np.ndarray:
    """What a student's function returns for copies of the arguments."""
    if not callable(function):
        raise Wrong("Pass the function itself, without calling it.")
    try:
        result = function(*(a.copy() if isinstance(a, np.ndarray) else a for a in arguments))
        if result is not None:
            return np.asarray(result, float)
    except Exception as error:
        shapes = ", ".join(str(np.shape(a)) for a in arguments)
        raise Wrong(f"On arguments of shapes {shapes} it raised {error!r}.") from error
    raise Unsolved


def compare(found: np.ndarray, expected: Any, slips: Mapping[str, Any]) -> None:
    """Raise `Wrong` unless two results agree, naming the slip if the result is a known one."""

    def equals(other: Any) -> bool:
        return found.shape == np.shape(other) and np.allclose(found, other, rtol=1e-4, atol=1e-5)

    if equals(expected):
        return
    for message, result in slips.items():
        if equals(result):
            raise Wrong(message)
    if found.shape != np.shape(expected):
        raise Wrong(f"The result has shape {found.shape}, and should have {np.shape(expected)}.")
    worst = np.nan_to_num(np.abs(found - expected), nan=np.inf).argmax()
    raise Wrong(
        f"Entry {worst} is {found.flat[worst]:.4g}, and should be {np.ravel(expected)[worst]:.4g}."
    )


def numbers(
    answer: Any, shape: tuple[int, ...] = (), within: tuple[float, float] = (-np.inf, np.inf)
) -> Any:
    """An answer as numbers of a given shape and range."""
    wanted = f"numbers of shape {shape}" if shape else "one number"
    try:
        values = np.asarray(answer, float)
    except (TypeError, ValueError):
        raise Wrong(f"The answer should be {wanted}.") from None
    if values.shape != shape or not np.isfinite(values).all():
        raise Wrong(f"The answer should be {wanted}, all finite.")
    if values.min() < within[0] or values.max() > within[1]:
        raise Wrong(f"Stay between {within[0]:g} and {within[1]:g}.")
    return values if shape else float(values)
