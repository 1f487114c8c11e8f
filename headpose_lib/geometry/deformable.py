"""The 3D deformable model of Wang, Wu and Ji (Eq. 3): a mean face and the ways faces differ."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from headpose_lib.storage import SHIPPED, ModelFile, explaining_damage, read_model, write_model


@dataclass(frozen=True, eq=False)
class DeformableModel:
    """D landmarks in the head's own frame, in units of about one face height.

    Each of the K basis shapes is one standard deviation long, so real faces have coefficients
    q ~ N(0, I).
    """

    mean: np.ndarray  # (D, 3)
    basis: np.ndarray  # (K, D, 3)
    scheme: str = "ibug68"

    @classmethod
    def from_shapes(cls, shapes: np.ndarray, components: int, scheme: str = "ibug68") -> Self:
        """Principal component analysis of (N, D, 3) shapes that share one frame."""
        mean = shapes.mean(axis=0)
        deviations = (shapes - mean).reshape(len(shapes), -1)
        _, lengths, directions = np.linalg.svd(deviations, full_matrices=False)
        basis = (directions * lengths[:, None] / np.sqrt(len(shapes) - 1))[:components]
        return cls(mean, basis.reshape(len(basis), -1, 3), scheme)

    @property
    def components(self) -> int:
        """K, the number of shape coefficients."""
        return len(self.basis)

    def shape(self, coefficients: np.ndarray) -> np.ndarray:
        """Eq. 3: the (..., D, 3) shapes for (..., K) coefficients."""
        return self.mean + np.tensordot(coefficients, self.basis, axes=1)

    def truncated(self, components: int) -> Self:
        """The same model with only its largest components."""
        return type(self)(self.mean, self.basis[:components], self.scheme)

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The model as members of a model file."""
        return {"shape_mean": self.mean, "shape_basis": self.basis}

    @classmethod
    def from_file(cls, file: ModelFile) -> Self:
        """The model in a file that holds `to_arrays` and the setting ``scheme``."""
        return cls(file.arrays["shape_mean"], file.arrays["shape_basis"], file.settings["scheme"])

    def save(self, path: str | Path) -> None:
        """Write a model file."""
        write_model(path, ModelFile("shape", {"scheme": self.scheme}, self.to_arrays()))

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model file."""
        with explaining_damage(path):
            return cls.from_file(read_model(path))


@cache
def face_model(scheme: str = "ibug68") -> DeformableModel:
    """The shipped model of a landmark scheme. The same q is the same face in every scheme."""
    return DeformableModel.load(SHIPPED / f"shape-{scheme}.npz")
