import ast
import runpy
from functools import cache, partial
from pathlib import Path

import nbformat
import numpy as np
import pytest
from scipy.special import expit

from headpose_lib.course import adopt
from headpose_lib.course.checking import all_exercises, judge
from headpose_lib.course.exercises import (
    basics,
    finale,
    fitters,
    geometry,
    network,
    patches,
    rbm,
    space,
    tables,
)
from headpose_lib.course.layers import convolve
from headpose_lib.course.small_network import backward
from headpose_lib.course.turns import mean_rotation
from headpose_lib.methods import load_method

ROOT = Path(__file__).parents[2]
CHOICES = {"00.1", "01.3", "02.1", "03.2", "04.2", "06.1", "07.1", "08.1", "09.1", "10.1"}
CHOICES |= {"11.1", "12.2", "14.2", "15.1", "16.1", "17.3", "18.1", "19.1"}


def in_place_kmeans(data, count, rounds):
    data[:count] = patches.library_prototypes(data, count, rounds)
    return data[:count] + 1


def plain_gibbs_mean(a, w, bias, count, rng):
    return fitters.library_quiet_mean(a, w, bias, count, rng) + rng.normal(size=len(a)) / 4


# A typical wrong answer to each exercise that is not multiple choice, and what it must be told.
WRONG = {
    "00.2": (lambda a, b: np.abs(a - b).mean(), "short way"),
    "00.3": (1, "further"),
    "01.1": (lambda p, b: (p - (b[:2] + b[2:]) / 2) / (b[2:] - b[:2]), "distorts"),
    "01.2": (np.full((8, 8), 255), "Darken"),
    "02.2": (lambda p, s, tolerance: geometry.library_robust_pose(p, s, 1e6), "displaced"),
    "02.3": ([0, 16, 8, 30, 27], "close together"),
    "03.1": (0, "must be lower"),
    "03.3": (lambda m, v, known, rng: rbm.library_fill_in(m, v, known, rng) + 0.5, "A known entry"),
    "04.1": (4, "higher"),
    "04.3": (plain_gibbs_mean, "as noisy"),
    "05.1": (1e-4, "by 0.00"),
    "05.2": (0, "higher peak"),
    "05.3": (lambda *given: fitters.slopes_by_nudging(*given) * [-1, 1, 1, 1], "wrong sign"),
    "06.2": (0.05, "further"),
    "06.3": (convolve, "ReLU"),
    "07.2": ([[1] * 6, [2] * 6], "do not overlap"),
    "07.3": (lambda d, groups, rng: tables.library_p_value(d, np.arange(20), rng), "together"),
    "08.2": (lambda *given: tables.library_sensitivity(*given).T, "swapped"),
    "08.3": ([0, 0, 128], "No angle moved"),
    "09.2": (45, "Narrow"),
    "09.3": (lambda angles: angles.mean(axis=0), "squared error"),
    "10.2": (lambda found, true: np.abs(found - true).mean() * 10, "straight-line"),
    "10.3": (45, "further"),
    "11.2": (in_place_kmeans, "changes `patches`"),
    "11.3": (10, "brighter"),
    "12.1": ([80, 40, 0, -40, -80], "rising"),
    "12.3": (lambda estimated, true, edges: np.abs(estimated - true).mean(), "plain MAE"),
    "13.1": (lambda errors, expected: np.quantile(errors, 0.9), "one width"),
    "13.2": (lambda *given: network.library_better_boxes(*given)[-1], "every box"),
    "13.3": (10, "further"),
    "14.1": (lambda x, y, w, h, s: np.array([x, y, x + w, y + h]) * (s[::-1] * 2), "centre"),
    "14.3": (lambda angles: angles * [1, -1, 1], "radians"),
    "15.2": (lambda a, b: space.library_turn_onto(b, a), "b to a"),
    "15.3": (lambda rotations, rounds: mean_rotation(rotations), "still the mean"),
    "16.2": (lambda tries, size, risk: 1 - risk ** (1 / tries), "m-th root"),
    "16.3": (lambda *given: np.flatnonzero(space.library_ransac(*given)), "row numbers"),
    "17.1": (lambda layers, values, d: backward(layers, [v + 1e-9 for v in values], d), "ReLU"),
    "17.2": (0, "still get slopes"),
    "18.2": (lambda *given: finale.library_smoother(*given)[::-1], "order of time"),
    "18.3": (lambda same, new, share: new**2 / same**2 / ((1 + share) ** 2 - 1), "Round up"),
    "19.2": (
        lambda ask, image, box, _: finale.library_opinions(ask, image, box, [(0, 0)]),
        "shift",
    ),
    "19.3": (lambda image, box: [0, 0, 0], "Get it under"),
}


@cache
def worked_answers(chapter):
    """An answer file's ANSWERS, as if it were pasted into its notebook."""
    (path,) = ROOT.glob(f"notebooks/{chapter}_*.ipynb")
    cells = [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    definitions = ast.Import | ast.ImportFrom | ast.FunctionDef
    body = [node for node in ast.parse("\n".join(cells)).body if isinstance(node, definitions)]
    names = {"seed": 0}
    exec(compile(ast.Module(body, type_ignores=[]), path.name, "exec"), names)
    return runpy.run_path(ROOT / "answers" / f"{path.stem}.py", names)["ANSWERS"]


@pytest.mark.skipif(not (ROOT / "answers").is_dir(), reason="the answers have been removed")
@pytest.mark.parametrize("number", all_exercises())
def test_the_worked_answer_passes(number):
    verdict = judge(number, worked_answers(number[:2])[number])
    assert verdict.startswith("Right"), verdict


@pytest.mark.parametrize("number", [n for n, one in all_exercises().items() if one.substitute])
def test_what_stands_in_for_an_unsolved_function_would_itself_pass(number):
    verdict = judge(number, all_exercises()[number].substitute)
    assert verdict.startswith("Right"), verdict


@pytest.mark.parametrize("number", all_exercises())
def test_a_wrong_answer_is_told_what_is_wrong(number):
    if number in CHOICES:
        replies = {judge(number, letter) for letter in "abc"}
        assert sorted(reply.split(".")[0] for reply in replies) == ["Not yet", "Not yet", "Right"]
    else:
        answer, told = WRONG[number]
        assert (reply := judge(number, answer)).startswith("Not yet") and told in reply, reply
    assert judge(number, "nonsense").startswith("Not yet")


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        *(("00.1", form) for form in ("(c)", " C ", "c)", "c.", ["c"], {"c"})),
        *(("02.3", form) for form in ({36, 37, 38, 40, 41}, range(36, 41), iter(range(36, 41)))),
        *(("03.1", form) for form in ("-8", "−8", [-8], np.array([[-8.0]]))),
        ("09.2", "12°"),
    ],
)
def test_a_right_answer_in_another_form_is_right(number, answer):
    assert judge(number, answer).startswith("Right")


def filled_in(machine, v, known, rng, rounds=15, noise=1, blank=True):
    a, b, w = machine
    copies = np.tile(np.where(known | (not blank), v, 0), (50, 1))
    for _ in range(rounds):
        h = rng.random((50, len(b))) < expit(copies @ w + b)
        copies = np.where(known, v, a + h @ w.T + noise * rng.normal(size=copies.shape))
    return copies.mean(axis=0)


def mirrored_with_minus_u(a, w, bias, count, rng):
    x = np.zeros((count, len(a)))
    for _ in range(9):
        u, n = rng.random((count // 2, len(bias))), rng.normal(size=(count // 2, len(a)))
        x = a + (np.r_[u, -u] < expit(x @ w + bias)) @ w.T + np.r_[n, -n]
    return (a + expit(x @ w + bias) @ w.T).mean(axis=0)


def clusters_by_absolute_distance(data, count, rounds):
    centres = data[:count].copy()
    for _ in range(rounds):
        nearest = np.abs(data[:, None] - centres).sum(axis=2).argmin(axis=1)
        for k in set(nearest):
            centres[k] = data[nearest == k].mean(axis=0)
    return centres


@pytest.mark.parametrize(
    ("number", "answer"),
    [
        ("03.3", partial(filled_in, rounds=1)),
        ("03.3", partial(filled_in, noise=0)),
        ("03.3", partial(filled_in, blank=False)),
        ("04.3", mirrored_with_minus_u),
        ("11.2", clusters_by_absolute_distance),
        ("11.3", 46.5),
    ],
)
def test_a_slip_that_changes_little_is_still_caught(number, answer):
    assert judge("03.3", filled_in).startswith("Right")
    assert judge(number, answer).startswith("Not yet")


def test_net_itself_cannot_be_entered_in_the_challenge():
    net = load_method("net")
    verdict = judge("19.3", lambda *face: net.predict_stream([net.cut_out(*face)]).angles[0])
    assert "net's answers" in verdict


def unsolved(estimated, true):
    raise NotImplementedError


def test_an_unsolved_function_differs_from_one_that_forgot_to_return():
    assert judge("00.1", None).startswith("Unsolved")
    assert judge("00.2", unsolved).startswith("Unsolved")
    assert "`return` missing" in judge("00.2", lambda a, b: None)


@pytest.mark.parametrize("function", [lambda a, b: 1 / 0, lambda a, b: 7.0, lambda a, b: a - b])
def test_a_wrong_function_is_shown_its_input(function):
    assert "estimated = np.array([[10, -5, 179], [0, 20, -3]])" in judge("00.2", function)


def test_later_cells_get_the_students_function_only_once_it_is_right():
    def right(estimated, true):
        return basics.library_error(estimated, true)

    assert adopt("00.2", right) is right
    assert adopt("00.2", unsolved) is basics.library_error
    assert adopt("00.2", lambda a, b: 0.0) is basics.library_error
