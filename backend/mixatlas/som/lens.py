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

    Weights on columns can only stretch the table. A lens can also bend it, so that rows lie
    together because a model treats them alike. Its dimensions are added to the columns' own, each
    of which has a variance of about 1, so the larger its variances, the more the lens decides.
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
    return {"kind": lens.kind, "state": lens.to_state()} if lens else None


def lens_from_state(stored: State | None) -> Lens | None:
    return resolve_name(_KINDS[stored["kind"]]).from_state(stored["state"]) if stored else None
