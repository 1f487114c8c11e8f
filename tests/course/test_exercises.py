import runpy
from pathlib import Path

import numpy as np
import pytest

from headpose_lib.course.checking import all_checks, judge

ANSWERS = Path(__file__).parents[2] / "answers"
# A typical wrong answer to each exercise that is not multiple choice, and what it must be told.
WRONG = {
    "00.2": (lambda a, b: np.abs(a - b).mean(), "short way"),
    "00.3": (1, "further"),
    "01.2": (lambda p, b: (p - (b[:2] + b[2:]) / 2) / (b[2:] - b[:2]), "distorts"),
    "01.3": (np.full((8, 8), 255), "Darken"),
    "02.2": (lambda p, r, s, t: s * (p @ r)[:, :2] + t, "opposite way"),
    "02.3": ([0, 16, 8, 30, 27], "close together"),
    "03.2": (lambda x, i, wx, wi, b: x @ wx + i @ wi + b, "sigmoid"),
    "03.3": (0.9, "valley"),
    "04.2": (lambda p, w: (p * (1 - p)) @ w.T**2, "noise of its own"),
    "04.3": ([-9, -5, -1, 1, 5, 9], "their mean"),
    "05.2": (lambda pull, m, basis: (basis[..., :2] * pull).sum(axis=(1, 2)), "left out M"),
    "05.3": (0, "higher peak"),
    "06.2": (lambda losses, patience: losses[-1] > losses[-2], "patience is 2"),
    "06.3": (0.05, "further"),
    "07.2": (lambda errors, groups, drawn: errors[np.isin(groups, drawn)].mean(), "twice"),
    "07.3": ([[1] * 6, [2] * 6], "do not overlap"),
    "08.2": (lambda a, covered_a, b, covered_b: covered_b - covered_a, "clean error"),
    "08.3": ([0, 0, 128], "No angle moved"),
    "09.2": (lambda angles: angles.mean(axis=0), "squared error"),
    "09.3": (45, "Narrow"),
    "10.2": (lambda found, true: np.abs(found - true).mean() * 10, "straight-line"),
    "10.3": (45, "further"),
    "11.2": (lambda patches, sites: (patches @ sites.T).argmax(axis=1), "long sites"),
    "11.3": (10, "brighter"),
    "12.2": (lambda a, b: a @ b / np.sqrt((a @ a) * (b @ b)), "mean first"),
    "12.3": ([80, 40, 0, -40, -80], "rising"),
    "13.2": (lambda errors, expected: np.quantile(errors, 0.9), "one width"),
    "13.3": (10, "further"),
    "14.2": (
        lambda x, y, w, h, shape: np.array([x, y, x + w, y + h]) * (shape[::-1] * 2),
        "centre",
    ),
    "14.3": (-1, "noticed"),
}


@pytest.mark.skipif(not ANSWERS.is_dir(), reason="the answers have been removed")
@pytest.mark.parametrize("number", all_checks())
def test_the_worked_answer_passes(number):
    (path,) = ANSWERS.glob(f"{number[:2]}_*.py")
    assert judge(number, runpy.run_path(path)["ANSWERS"][number]).startswith("Right")


@pytest.mark.parametrize("number", all_checks())
def test_a_wrong_answer_is_told_what_is_wrong(number):
    if number.endswith(".1"):
        replies = {judge(number, letter) for letter in "abc"}
        assert sorted(reply.split(".")[0] for reply in replies) == ["Not yet", "Not yet", "Right"]
    else:
        answer, told = WRONG[number]
        assert (reply := judge(number, answer)).startswith("Not yet") and told in reply
    assert judge(number, "nonsense").startswith("Not yet")


def test_unsolved_and_crashing_answers_do_not_stop_a_notebook():
    assert judge("00.1", None).startswith("Unsolved") and judge(
        "00.2", lambda a, b: None
    ).startswith("Unsolved")
    assert "ZeroDivisionError" in judge("00.2", lambda a, b: 1 / 0)
