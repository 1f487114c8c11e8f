"""The exercises of notebooks 17 to 19."""

from typing import Any

import numpy as np

from headpose_lib.course import challenge
from headpose_lib.course.marking import Exercise, Wrong, attempt, choice, numbers
from headpose_lib.course.small_network import Layers, backward, forward, new_network
from headpose_lib.course.turns import angles_of, mean_rotation, rotation
from headpose_lib.evaluation.scoring import Estimator, as_angles, score
from headpose_lib.geometry import angle_errors, mirror_angles
from headpose_lib.methods import load_method

_CHECKING_SEED, _PASS_MARK = 1900, 7.6
_LOWEST_BIAS = -8


def _flat(slopes: Layers) -> np.ndarray:
    return np.concatenate([np.ravel(part) for pair in slopes for part in pair])


def any_depth(function: Any) -> str:
    if not callable(function):
        raise Wrong("Pass the function itself, without calling it.")
    rng, returned = np.random.default_rng(0), []

    def flattened(*arguments: Any) -> np.ndarray | None:
        returned.append(function(*arguments))
        return None if returned[-1] is None else _flat(returned[-1])

    for sizes in ([5, 4, 2], [3, 6, 5, 4, 2]):
        layers = [[rng.normal(size=a.shape) for a in pair] for pair in new_network(sizes, rng)]
        values, blame = forward(layers, rng.normal(size=(7, sizes[0]))), rng.normal(size=(7, 2))
        attempt(flattened, layers=layers, values=values, d_outputs=blame)
        found, right = returned[-1], backward(layers, values, blame)
        shapes = [[np.shape(part) for part in pair] for pair in found]
        wanted = [[part.shape for part in pair] for pair in right]
        if shapes == wanted[::-1]:
            raise Wrong("The pairs are in reverse. Put the first layer's first.")
        if shapes != wanted:
            raise Wrong(f"The slopes have the shapes {shapes}, and should have {wanted}.")
        for number in reversed(range(len(layers))):
            where = f"`layers[{number}]` of a network with the sizes {sizes}"
            if not np.allclose(found[number][0], right[number][0]):
                raise Wrong(
                    f"For {where}, the slopes of W are wrong, and any later ones are right. "
                    "On its way back, the blame must pass the later weights and then the ReLU."
                )
            if not np.allclose(found[number][1], right[number][1]):
                raise Wrong(f"For {where}, those of b are wrong. Add the blame up over the faces.")
    return "That loop, with a rule for each kind of layer, is what every framework runs."


def dead_units(answer: Any) -> str:
    rng = np.random.default_rng(0)
    layers = new_network([256, 128, 3], rng)
    bias = numbers(answer, within=(-100, 100))
    layers[0][1] += bias
    values = forward(layers, rng.normal(size=(64, 256)))
    if awake := np.count_nonzero(values[1].any(axis=0)):
        raise Wrong(
            f"{awake} of the 128 hidden units still get slopes. When does a ReLU pass none?"
        )
    if bias < _LOWEST_BIAS:
        raise Wrong("That silences them, but one much nearer to zero does too. How large can z be?")
    return (
        "No unit is ever awake, so none gets blame, and none can wake. Too high a rate does this."
    )


def library_smoother(
    states: np.ndarray, covariances: np.ndarray, carry: np.ndarray, kick: np.ndarray
) -> np.ndarray:
    """Rauch, Tung and Striebel's backward pass, for any linear motion."""
    smooth = np.array(states, float)
    for index in reversed(range(len(states) - 1)):
        predicted = carry @ covariances[index] @ carry.T + kick
        gain = covariances[index] @ carry.T @ np.linalg.inv(predicted)
        smooth[index] += gain @ (smooth[index + 1] - carry @ states[index])
    return smooth


def smoother(function: Any) -> str:
    rng = np.random.default_rng(0)
    states, roots = rng.normal(0, 10, (4, 2)).round(), rng.integers(1, 4, (4, 2, 2))
    covariances = roots @ roots.mT + np.eye(2)
    carry, kick = np.array([[1, 0.5], [0, 1]]), np.diag([0, 2.0])
    right = library_smoother(states, covariances, carry, kick)
    one_ahead = [
        library_smoother(states[i : i + 2], covariances[i : i + 2], carry, kick)[0]
        for i in range(len(states))
    ]
    slips = {
        "Return them in the order of time.": right[::-1],
        "Use the next frame's smoothed state, not its filtered one, so walk backwards.": one_ahead,
        "The surprise's covariance includes C.": library_smoother(
            states, covariances, carry, 0 * kick
        ),
    }
    tried = attempt(function, states=states, covariances=covariances, A=carry, C=kick)
    tried.compare(right, slips)
    return "Every frame now draws on the whole clip, for the price of a second pass."


def frames_worth(function: Any) -> str:
    for same, new, share in ((1.0, 6.0, 0.1), (2.0, 9.0, 0.03)):
        exact = new**2 / (((1 + share) * same) ** 2 - same**2)
        slips = {
            "Round up to a whole number of frames.": exact,
            "Round up, or the frames are not quite enough.": np.floor(exact),
            "The share is of the standard deviation, so square 1 + share.": np.ceil(
                new**2 / (share * same**2)
            ),
        }
        attempt(function, same=same, new=new, share=share).compare(np.ceil(exact), slips)
    return "With parts of 3° and 2°, three frames come within 10%. A thousand do little more."


def _looks(estimator: Estimator, image: np.ndarray, box: np.ndarray, shifts: Any) -> np.ndarray:
    """The angles through each moved box, and then through its mirror image, as (shifts, 2, 3)."""
    looks, width = [], image.shape[1]
    for dx, dy in shifts:
        x0, y0, x1, y1 = moved = box + np.array([dx, dy, dx, dy])
        mirrored = estimator(image[:, ::-1], np.array([width - x1, y0, width - x0, y1]))
        looks.append([as_angles(estimator(image, moved)), mirror_angles(as_angles(mirrored))])
    return np.array(looks)


def _mean_angles(looks: np.ndarray) -> np.ndarray:
    return angles_of(mean_rotation(rotation(looks.reshape(-1, 3))))


def library_opinions(
    estimator: Estimator, image: np.ndarray, box: np.ndarray, shifts: Any
) -> np.ndarray:
    """The mean rotation of several looks at one face, as angles."""
    return _mean_angles(_looks(estimator, image, box, shifts))


def opinions(function: Any) -> str:
    def estimator(image: np.ndarray, box: np.ndarray) -> np.ndarray:
        """Nearly upside down, and different for every box, and in a mirror."""
        x0, y0, x1, _ = box
        side = 1 if image[0, 0, 0] < image[0, -1, 0] else -1
        return np.array([x0 + y0, side * (20 + x1), side * (179 if side > 0 else -172)])

    image = np.zeros((20, 30, 3), np.uint8)
    image[:, 15:] = 200
    box, shifts = np.array([4.0, 3, 16, 15]), [(1, 0), (2, -1)]
    looks = _looks(estimator, image, box, shifts)
    tried = attempt(function, estimator=estimator, image=image, box=box, shifts=shifts)
    tried.require_shape((3,))
    unturned = np.stack([looks[:, 0], mirror_angles(looks[:, 1])])
    roll_unturned = np.stack([looks[:, 0], looks[:, 1] * [1, 1, -1]])
    slips = {
        "That is the mean of the angles. Average the rotations.": looks.mean(axis=(0, 1)),
        "Ask in the mirror too.": _mean_angles(looks[:, 0]),
        "Change the signs of a mirrored answer's yaw and roll.": _mean_angles(unturned),
        "A mirror changes the sign of the roll too.": _mean_angles(roll_unturned),
        "Move the box by each shift.": library_opinions(estimator, image, box, [(0, 0)]),
    }
    for reason, result in {"": _mean_angles(looks), **slips}.items():
        if angle_errors(tried.result, result).max() < 0.2:
            if reason:
                raise tried.wrong(reason)
            return "It works around any estimator, since it knows nothing of what is inside."
    raise tried.wrong(
        f"It gives {tried.result.round(1)}, and should give {_mean_angles(looks).round(1)}. "
        "Move the box first, and then mirror it, using the picture's width."
    )


def entry(function: Any) -> str:
    one = challenge.faces("validation", _CHECKING_SEED, count=1)
    attempt(function, image=one.image(0), box=one.boxes[0]).require_shape((3,))
    faces = challenge.faces("validation", _CHECKING_SEED)
    result, by_net = score(function, faces), score(load_method("net"), faces)
    if np.median(angle_errors(result.prediction.angles, by_net.prediction.angles)) < 1:
        raise Wrong("Those are net's answers. The entry must be your own.")
    report = f"Its error is {result.mean.value:.2f}°, and net's is {by_net.mean.value:.2f}°."
    if result.mean.value >= _PASS_MARK:
        raise Wrong(f"{report} Get it under {_PASS_MARK:g}°.")
    return f"{report} Now run the test, once."


EXERCISES = {
    "17.1": Exercise(any_depth, substitute=backward),
    "17.2": Exercise(dead_units),
    "17.3": choice(
        "b",
        a="That needs the errors on training faces to be like those on new ones. Are they?",
        b="It has half learned those crops by heart, so the factor comes out too small.",
        c="On which faces are the errors smaller? The factor is fitted to those.",
    ),
    "18.1": choice(
        "c",
        a="That needs a gain near 1, and so a large P. But every update makes P smaller.",
        b="That is the gain at the second frame. What is P after it, and so the next gain?",
        c="The gains are 1/2, 1/3, 1/4 and so on. It grows so sure that it stops listening.",
    ),
    "18.2": Exercise(smoother, substitute=library_smoother),
    "18.3": Exercise(frames_worth),
    "19.1": choice(
        "b",
        a="That holds for one chosen at random. But this one was chosen for its luck.",
        b="It won by luck on those faces, and luck does not carry over. So we keep a test set.",
        c="They are all equally good, so on new faces it has no edge.",
    ),
    "19.2": Exercise(opinions, substitute=library_opinions),
    "19.3": Exercise(entry),
}
