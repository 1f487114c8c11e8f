import json
from dataclasses import asdict

import numpy as np
import pytest

from headpose_lib import HeadposeError
from headpose_lib.methods import method_class


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("rbm-kl", {"preset": "best"}, "no preset 'best'. It has: paper, paper-converged, tuned"),
        ("rbm-kl", {"hiden": 5}, "Unknown setting hiden. There are: hidden, epochs"),
        ("rbm-kl", {"hidden": 0}, "hidden must be a whole number that is at least 1, not 0"),
        ("rbm-kl", {"epochs": 2.5}, "epochs must be a whole number"),
        ("rbm-kl", {"epochs": True}, "epochs must be a whole number"),
        ("rbm-kl", {"rate": "0.1"}, "rate must be a number that is above 0, not '0.1'"),
        ("rbm-kl", {"rate": np.inf}, "rate must be a number"),
        ("rbm-kl", {"dropout": 1}, "at least 0 and below 1, not 1"),
        ("rbm-kl", {"clamped": "no"}, "clamped must be True or False"),
        ("rbm-kl", {"optimiser": "sgd"}, "one of 'momentum', 'adam'"),
        ("rbm-kl", {"ascent_rate": 0}, "None or a number that is above 0"),
        ("rbm-kl", {"ascent_limit": None}, "ascent_limit must be a whole number"),
        ("sdm", {"cells": 0.2}, "cells must be a list in which each item is a number"),
        ("sdm", {"cells": [0.2, -1]}, "cells must be"),
        ("sdm", {"cells": []}, "at least one stage"),
        ("sdm", {"copies": 10**400}, "copies must be"),
        ("tcdcn", {"validation": 8}, "validation must be"),
        ("tcdcn", {"size": 36}, "multiple of 8"),
        ("patch", {"library": "photos"}, "one of 'faces', 'prototypes'"),
        ("patch", {"looks": 7}, "at most 6"),
        ("patch", {"penalty": 0}, "penalty must be"),
        *(
            (name, {"seed": -1}, "seed must be")
            for name in ("rbm-kl", "sdm", "tcdcn", "patch", "ridge")
        ),
        ("ridge", {"penalty": -1}, "penalty must be"),
        ("mean-pose", {"copies": 2}, "Unknown setting copies"),
    ],
)
def test_fit_refuses_a_bad_setting_by_name(name, changes, message, train):
    with pytest.raises(HeadposeError, match=message):
        method_class(name).fit(train, **changes)


def test_numpy_values_become_ones_that_a_model_file_can_hold():
    settings = method_class("sdm").settings_for(
        copies=np.int64(3), penalty=np.float32(0.5), cells=np.array([0.25, 0.125])
    )
    assert settings.cells == (0.25, 0.125)
    stored = json.loads(json.dumps(asdict(settings)))
    assert (stored["copies"], stored["penalty"], stored["size"]) == (3, 0.5, 40)
