"""Judge a student's answer to an exercise, and say what is wrong with it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from headpose_lib.course.marking import Exercise, Unsolved, Wrong
from headpose_lib.errors import HeadposeError

_PARTS = (
    "basics",
    "geometry",
    "rbm",
    "fitters",
    "baselines",
    "tables",
    "patches",
    "network",
    "space",
    "finale",
)


def all_exercises() -> dict[str, Exercise]:
    """Every exercise, by its number."""
    modules = (import_module(f"headpose_lib.course.exercises.{part}") for part in _PARTS)
    return {number: one for module in modules for number, one in module.EXERCISES.items()}


def judge(number: str, answer: Any) -> str:
    """The verdict on an answer. It starts with "Right", "Not yet" or "Unsolved"."""
    if (exercise := all_exercises().get(number)) is None:
        raise HeadposeError(f"There is no exercise {number!r}. A number looks like '02.1'.")
    if answer is None:
        return "Unsolved. Replace None with your answer, and run the cell again."
    try:
        return f"Right. {exercise.mark(answer)}"
    except Unsolved:
        return "Unsolved. Replace `raise NotImplementedError` with your code, and run it again."
    except Wrong as wrong:
        return f"Not yet. {wrong}"


def check(number: str, answer: Any) -> None:
    """Print the verdict on an exercise. A notebook with unsolved exercises still runs."""
    print(judge(number, answer))


def adopt(number: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Print the verdict on a function, and return the one that the next cells should use.

    That is the student's own once it is right, and until then one that does the same job.
    """
    verdict = judge(number, function)
    print(verdict)
    if verdict.startswith("Right"):
        print("The cells below now use your function. Run them again.")
        return function
    print("Until it passes, the cells below use the course's version.")
    substitute = all_exercises()[number].substitute
    if substitute is None:
        raise HeadposeError(f"No cell uses exercise {number}. Pass it to `check` instead.")
    return substitute
