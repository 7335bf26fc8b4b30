"""Dimensions that a map is trained on beside its columns, computed from each row by a model."""

from pkgutil import resolve_name
from typing import ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from mixatlas._core.archive import State

# Each kind of lens, by the name under which it is stored.
_KINDS = {"guide": "mixatlas.som.guide:Guide", "groups": "mixatlas.groups.lens:Groups"}


class Lens(Protocol):
    """A fitted function from a row to a few numbers.

    A map trains on these numbers as if they were further columns, so rows that a model treats
    alike lie together. Each ordinary column has a variance of about 1. The larger the lens's
    variances, the more it decides the layout.
    """

    kind: ClassVar[str]

    @property
    def columns(self) -> list[str]:
        """The columns that it reads, which need not be among the map's axes."""

    @property
    def variances(self) -> np.ndarray:
        """The variance of each dimension over the training rows."""

    def project(self, frame: pd.DataFrame) -> np.ndarray:
        """Return rows x dimensions of ``float32``, centred, and alike for a row in any batch."""

    def to_state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self: ...


def lens_to_state(lens: Lens | None) -> State | None:
    """Return a lens as JSON values and arrays, under the name of its kind."""
    return {"kind": lens.kind, "state": lens.to_state()} if lens else None


def lens_from_state(stored: State | None) -> Lens | None:
    """Rebuild what :func:`lens_to_state` returned."""
    return resolve_name(_KINDS[stored["kind"]]).from_state(stored["state"]) if stored else None
