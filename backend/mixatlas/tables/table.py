"""A frame together with what its columns mean."""

from dataclasses import dataclass, field
from typing import Any, Self

import pandas as pd

from mixatlas.errors import ColumnError
from mixatlas.kinds import Kind


@dataclass(frozen=True)
class Table:
    """Typed rows, the kind of each column, and notes on how they were read."""

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[Any] = field(default_factory=list)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> Self:
        """Wrap a frame without copying it, taking each column's kind from its dtype."""
        frame = frame.set_axis(frame.columns.map(str), axis="columns")
        if frame.columns.has_duplicates:
            repeated = frame.columns[frame.columns.duplicated()][0]
            raise ColumnError(f"Two columns are named {repeated!r}; rename one.")
        return cls(frame, {name: _kind_of(dtype) for name, dtype in frame.dtypes.items()})


def _kind_of(dtype: Any) -> Kind:
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordered" if dtype.ordered else "categorical"
    if dtype.kind == "M":
        return "date"
    return "numeric" if dtype.kind in "iuf" else "categorical"
