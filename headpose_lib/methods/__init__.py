"""The estimators. Each has the same `fit`, `predict`, `save` and `load`: see `base.Method`."""

from importlib import import_module
from pathlib import Path

from headpose_lib.errors import HeadposeError
from headpose_lib.methods.base import Method, Prediction
from headpose_lib.storage import read_model

DEFAULT = "net"
# name: (module, class). A module is imported only when it is used, so the command starts fast.
SHIPPED_METHODS = {
    "net": ("net", "Net"),
    "rbm-kl": ("rbm_landmarks", "RBMKL"),
    "rbm-gradient": ("rbm_landmarks", "RBMGradient"),
    "rbm-maxout": ("rbm_landmarks", "RBMMaxout"),
    "rbm-direct": ("rbm_direct", "RBMDirect"),
    "sdm": ("sdm", "SDM"),
    "tcdcn": ("tcdcn", "TCDCN"),
    "patch": ("patch", "Patch"),
}


def method_class(name: str) -> type[Method]:
    """The class behind a method's name."""
    if name not in SHIPPED_METHODS:
        raise HeadposeError(
            f"There is no method {name!r}. There are: {', '.join(SHIPPED_METHODS)}."
        )
    module, attribute = SHIPPED_METHODS[name]
    return getattr(import_module(f"{__name__}.{module}"), attribute)


def load_method(name: str | None = None, model: str | Path | None = None) -> Method:
    """A trained method: the shipped one, or the one in a model file.

    With no name, the file decides. An RBM's file serves three methods, and gives `rbm-gradient`.
    """
    if name is None and model is not None:
        kind = read_model(model).kind
        name = "rbm-gradient" if kind == "rbm" else kind
        if name not in SHIPPED_METHODS:
            raise HeadposeError(f"{model} holds a {kind} model, which cannot estimate a pose.")
    return method_class(name or DEFAULT).load(model)


__all__ = ["DEFAULT", "SHIPPED_METHODS", "Method", "Prediction", "load_method", "method_class"]
