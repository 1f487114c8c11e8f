"""Check a method's settings, whether they come from a caller or from a model file.

Settings are a frozen dataclass, and each field's annotation says what it may hold: `bool`, `int`,
`float`, `str`, a `Literal`, ``X | None``, ``tuple[X, ...]``, or a number with a `Range`.
"""

import math
import reprlib
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, fields
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import numpy as np

from headpose_lib.errors import HeadposeError

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Range:
    """The bounds of a number. None means that there is no such bound."""

    least: float | None = None
    most: float | None = None
    above: float | None = None
    below: float | None = None

    def __contains__(self, value: float) -> bool:
        return (
            (self.least is None or value >= self.least)
            and (self.most is None or value <= self.most)
            and (self.above is None or value > self.above)
            and (self.below is None or value < self.below)
        )

    def __str__(self) -> str:
        bounds = {
            "at least": self.least,
            "above": self.above,
            "at most": self.most,
            "below": self.below,
        }
        return " and ".join(f"{words} {n:,}" for words, n in bounds.items() if n is not None)


LARGEST_CROP = 256  # pixels
Count = Annotated[int, Range(least=1)]
Seed = Annotated[int, Range(least=0)]
Positive = Annotated[float, Range(above=0)]
NonNegative = Annotated[float, Range(least=0)]
Share = Annotated[float, Range(least=0, below=1)]
CropSize = Annotated[int, Range(least=4, most=LARGEST_CROP)]
Margin = Annotated[float, Range(least=0.1, most=10)]  # the crop's side over the face's
Jitter = Annotated[float, Range(least=0, most=1)]  # of a training box, as a share of the face
Components = Annotated[int, Range(least=0)]  # of the deformable model


def build(kind: type[Settings], values: Mapping[str, Any]) -> Settings:
    """Settings from their values by name, each of which is checked."""
    if not isinstance(values, Mapping):
        raise HeadposeError(f"Settings are names with values, not {reprlib.repr(values)}.")
    known = {field.name: field for field in fields(kind)}  # type: ignore[arg-type]
    if unknown := sorted(set(values) - set(known)):
        names = ", ".join(known) or "none"
        raise HeadposeError(f"Unknown setting {', '.join(unknown)}. There are: {names}.")
    required = [name for name, field in known.items() if field.default is MISSING]
    if missing := [name for name in required if name not in values]:
        raise HeadposeError(f"Missing setting {', '.join(missing)}.")
    return kind(**{name: checked(name, values[name], known[name].type) for name in values})


def changed(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """The same settings with some changes, each of which is checked."""
    names = [field.name for field in fields(settings)]  # type: ignore[arg-type]
    return build(type(settings), {**{name: getattr(settings, name) for name in names}, **changes})


def checked(name: str, value: Any, allowed: Any) -> Any:
    """A value that its annotation allows, in plain Python types, or else an error that names it."""
    try:
        return _convert(value, allowed)
    except (ValueError, OverflowError):
        raise HeadposeError(
            f"The setting {name} must be {_describe(allowed)}, not {reprlib.repr(value)}."
        ) from None


def _convert(value: Any, allowed: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    form, parts = get_origin(allowed), get_args(allowed)
    is_number = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
    if form is Annotated and (number := _convert(value, parts[0])) in parts[1]:
        return number
    if form is Literal and value in parts:
        return value
    if form in (Union, UnionType) and parts[1:] == (NoneType,):
        return None if value is None else _convert(value, parts[0])
    if form is tuple and isinstance(value, list | tuple):
        return tuple(_convert(item, parts[0]) for item in value)
    if allowed is int and is_number and isinstance(value, Integral):
        return int(value)
    if allowed is float and is_number:
        return float(value)
    if allowed in (bool, str) and isinstance(value, allowed):
        return value
    raise ValueError


def _describe(allowed: Any) -> str:
    form, parts = get_origin(allowed), get_args(allowed)
    if form is Annotated:
        return f"{_describe(parts[0])} that is {parts[1]}"
    if form is Literal:
        return f"one of {', '.join(map(repr, parts))}"
    if form in (Union, UnionType):
        return f"None or {_describe(parts[0])}"
    if form is tuple:
        return f"a list in which each item is {_describe(parts[0])}"
    return {bool: "True or False", int: "a whole number", float: "a number", str: "text"}[allowed]
