"""The claims of Wang, Wu and Ji, by section, each judged by a paired comparison.

A claim is a quantity for each test face that the paper says is positive on average. It holds if
the 95% interval of its mean is above zero, and does not hold if that is below zero.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from headpose_lib.evaluation import tables as t
from headpose_lib.evaluation.intervals import bootstrap_mean, verdict
from headpose_lib.evaluation.trials import TRUE_LANDMARKS, Trials

KL, GRADIENT, DIRECT, MAXOUT = "rbm-kl", "rbm-gradient", "rbm-direct", "rbm-maxout"
COMPARABLE = 0.5  # degrees: our reading of "comparable"
ACCEPTABLE = 2.1  # degrees: the widest gap to true landmarks that the paper calls acceptable
Term = tuple[int, t.Condition, str]  # a sign, and whose error


@dataclass(frozen=True)
class Claim:
    """That a signed sum of errors, plus a margin, is positive."""

    section: str
    table: int
    text: str
    terms: tuple[Term, ...]
    margin: float = 0
    where: Callable[[np.ndarray], np.ndarray] = np.isfinite  # which faces, by their yaw bin

    def judge(self, trials: Trials, preset: str) -> dict[str, Any]:
        """The claim's row. In Tables I to III the paper compares the direct RBM on yaw alone."""
        on_yaw = self.table <= 3 and any(method == DIRECT for *_, method in self.terms)
        errors = sum(s * c.errors(trials, method, preset) for s, c, method in self.terms)
        values = np.asarray(errors)[:, [1] if on_yaw else slice(None)].mean(axis=1) + self.margin
        condition = self.terms[0][1]
        chosen = self.where(t.yaw_bins(condition.faces))
        mean = bootstrap_mean(values[chosen], condition.faces.groups[chosen])
        names = {"section": self.section, "table": self.table, "claim": self.text, "preset": preset}
        figures = {"advantage": mean.value, "low": mean.low, "high": mean.high}
        return names | condition.labels | figures | {"verdict": verdict(mean)}


def _beats(condition: t.Condition, winner: str, loser: str) -> tuple[Term, ...]:
    return (1, condition, loser), (-1, condition, winner)


def _loses_less(hard: t.Condition, easy: t.Condition, winner: str, loser: str) -> tuple[Term, ...]:
    return *_beats(hard, winner, loser), *_beats(easy, loser, winner)


def all_claims() -> Iterator[Claim]:
    """Every comparison that the paper's text draws."""
    for section, table, sizes in (
        ("IV-B1", 1, (t.LP_30, t.LP_20)),
        ("IV-B2", 2, (t.MUCT_30, t.MUCT_20)),
    ):
        for size in sizes:
            for rival in (KL, "sdm", "tcdcn", DIRECT):
                text = f"{GRADIENT} beats {rival} at {size.name}"
                yield Claim(section, table, text, _beats(size, GRADIENT, rival))
    text = f"{GRADIENT}'s lead over sdm is wider at 20 px"
    yield Claim("IV-B1", 1, text, _loses_less(t.LP_20, t.LP_30, GRADIENT, "sdm"))
    for rival in ("sdm", "tcdcn"):
        terms = _beats(t.LP_30, rival, GRADIENT)
        yield Claim(
            "IV-B1", 1, f"{rival} beats {GRADIENT} at yaw 0°", terms, where=lambda y: y == 0
        )
        text, terms = (
            f"{GRADIENT} beats {rival} at yaw 30° and more",
            _beats(t.LP_30, GRADIENT, rival),
        )
        yield Claim("IV-B1", 1, text, terms, where=lambda y: abs(y) >= 30)
    for method in (KL, GRADIENT, DIRECT, "sdm", "tcdcn"):
        terms = (1, t.MUCT_20, method), (-1, t.MUCT_30, method)
        yield Claim("IV-B2", 2, f"{method} is worse at 20 px than at 30 px", terms)

    for method in (KL, GRADIENT):
        text = f"{method} loses less to occlusion than {DIRECT}"
        yield Claim("IV-C", 3, text, _loses_less(t.LP_PATCHED, t.LP_30, method, DIRECT))
        for rival in ("sdm", "tcdcn"):
            text = f"{method} beats {rival} under occlusion"
            yield Claim("IV-C", 3, text, _beats(t.LP_PATCHED, method, rival))
        for table, condition, rival in (
            (4, t.COVERED, "sdm"),
            (4, t.COVERED, "tcdcn"),
            (4, t.COVERED, DIRECT),
            (5, t.AFLW_45, "sdm"),
            (5, t.AFLW_ALL, "sdm"),
        ):
            text = f"{method} is at most {COMPARABLE}° behind {rival} ({condition.name})"
            yield Claim("IV-D", table, text, _beats(condition, method, rival), COMPARABLE)

    for name, condition in (("MUCT", t.MUCT_30), ("AFLW2000", t.BENCHMARK)):
        yield Claim("IV-E", 6, f"{KL} beats {MAXOUT} on {name}", _beats(condition, KL, MAXOUT))
    text = f"{KL} is at most {ACCEPTABLE}° behind the true landmarks"
    yield Claim("IV-E", 6, text, _beats(t.BENCHMARK, KL, TRUE_LANDMARKS), ACCEPTABLE)


def verdicts(trials: Trials) -> pd.DataFrame:
    """Every claim, judged for both presets."""
    claims = sorted(all_claims(), key=lambda claim: claim.table)
    return pd.DataFrame(c.judge(trials, preset) for c in claims for preset in ("paper", "tuned"))
