"""The experiment of Aghajanian and Prince on AFLW, a stand-in for their web photos."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import pandas as pd

from headpose_lib.data import Faces, degrade, hold_out, load
from headpose_lib.evaluation.conditions import with_loose_boxes
from headpose_lib.evaluation.face_errors import error_table, with_numbered_groups
from headpose_lib.evaluation.patch_study import uniform_subset, yaw_figures
from headpose_lib.evaluation.trials import Trials
from headpose_lib.geometry import angle_errors
from headpose_lib.methods import Method, load_method
from headpose_lib.methods.patch import Patch

LABELS = {"dataset": "aflw", "stand_in": "web photos", "truth": "eq7"}
PRESETS = ("paper", "tuned")
# Each is a change to `tuned`, with two views of each face to save time.
SWEEPS = {"grid": (2, 5, 10, 20), "library_size": (8, 64, 512), "bumps": (2, 3, 9, 17)}


@cache
def study_faces() -> tuple[Faces, Faces, Faces, Faces]:
    """The training, library, validation and test faces. No two of them share a photo."""
    rest, library = hold_out(load("aflw", "train", yaw=90), 0.03)
    test = with_numbered_groups(load("aflw", "test", 1000, yaw=90))
    return rest.take(10_000), library, load("aflw", "validation", yaw=90), test


def study_model(trials: Trials, preset: str, **changes: Any) -> Patch:
    """The patch method trained on the 10,000 faces."""
    training, library, validation, _ = study_faces()
    settings = Patch.settings_for(preset, **changes)
    path = trials.path("patch", settings, training, library, validation)
    if not path.exists():
        trials.announce(f"training patch ({preset}) {changes or ''}")
        if settings.library == "faces":
            changes["library"] = library
        Patch.fit(training, preset, progress=True, validation=validation, **changes).save(path)
    return Patch.load(path)


def face_errors(trials: Trials) -> pd.DataFrame:
    """Each test face's error in yaw, for results/errors/patch.csv."""
    test, errors = study_faces()[-1], {}
    for preset in PRESETS:
        found = study_model(trials, preset).predict(test)
        errors["patch", preset] = angle_errors(found.angles, test.angles)
    return error_table(test, errors).drop(columns="yaw_bin")


def patch_table(trials: Trials) -> pd.DataFrame:
    """Every row of results/patch.csv."""
    return pd.DataFrame(
        LABELS
        | {"experiment": experiment, "method": method.name, "preset": preset, "setting": setting}
        | yaw_figures(faces, method.predict(faces).angles[:, 1])
        for experiment, method, preset, setting, faces in _runs(trials)
    )


def _runs(trials: Trials) -> Iterator[tuple[str, Method, str, Any, Faces]]:
    _, _, validation, test = study_faces()
    for preset in PRESETS:
        model = study_model(trials, preset)
        yield "main", model, preset, "all", test
        yield "main", model, preset, "uniform", test[uniform_subset(test.angles[:, 1])]
        yield "main", model, preset, "loose box", with_loose_boxes(test)

    libraries: dict[str, dict[str, Any]] = {
        "512 prototypes": {},
        "240 faces": {"library": "faces", "library_size": 240},
        "240 faces, sliding 2 px": {"library": "faces", "library_size": 240, "reach": 2},
    }
    for name, changes in libraries.items():
        yield "library", study_model(trials, "tuned", **changes), "tuned", name, test
    for name, values in SWEEPS.items():
        for value in values:
            model = study_model(trials, "tuned", copies=2, **{name: value})
            yield name, model, "tuned", value, validation

    shipped = [load_method("patch"), load_method("rbm-gradient")]
    every = load("aflw", "test", yaw=90)
    yield "shipped", shipped[0], "shipped", "tight box", every
    yield "shipped", shipped[0], "shipped", "loose box", with_loose_boxes(every)
    for method in shipped:
        for size in (60, 30, 20, 15, 10):
            yield "size", method, "shipped", size, degrade(test, size)
        for share in (0, 0.2, 0.35, 0.5, 0.65):
            yield "occlusion", method, "shipped", share, degrade(test, 30, occlusion=share)
