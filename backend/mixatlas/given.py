"""Rows to score, as callers give them: with every required column, and any of the optional ones."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.tables import Reading, Table, conform
from mixatlas.wording import listing

Rows: TypeAlias = list[dict[str, Any]] | pd.DataFrame | Table


@dataclass(frozen=True)
class Given:
    """Rows under the model's column names, read as its training file was."""

    frame: pd.DataFrame
    """The required columns, and each optional one that any row has. An absent cell is missing."""
    absences: list[list[str]]
    """Each different list of optional columns that some row lacks."""
    absence: np.ndarray
    """By row, its place in ``absences``."""

    @classmethod
    def of(
        cls, rows: Rows, reading: Reading | None, required: list[str], optional: list[str]
    ) -> Self:
        if isinstance(rows, Mapping | pd.Series | str | PathLike):
            raise MixatlasError("Rows to score are a Table, a DataFrame or a list of dictionaries.")
        if isinstance(rows, Table):
            rows, reading = rows.frame, None
        # Rows mostly have the same names, so each different list of names is matched once.
        if isinstance(rows, pd.DataFrame):
            absence = np.zeros(len(rows), int)
            spellings = [_spellings(rows.columns, required, optional, "The table")]
            rows = rows.rename(columns={old: new for new, old in spellings[0].items()})
        else:
            places: dict[tuple[str, ...], int] = {}
            absence = np.array([places.setdefault(tuple(row), len(places)) for row in rows], int)
            firsts = np.unique(absence, return_index=True)[1]
            spellings = [
                _spellings(names, required, optional, f"Row {first + 1}")
                for names, first in zip(places, firsts, strict=True)
            ]
        columns = required + [name for name in optional if any(name in s for s in spellings)]
        if not isinstance(rows, pd.DataFrame):
            rows = [
                {name: row.get(spellings[at].get(name, name)) for name in columns}
                for row, at in zip(rows, absence.tolist(), strict=True)
            ]
        frame = conform(rows, reading, columns) if len(rows) else pd.DataFrame(columns=columns)
        absences = [[name for name in optional if name not in found] for found in spellings]
        return cls(frame, absences, absence)

    def absent_cells(self) -> dict[str, np.ndarray]:
        """Return a mask of rows for each column of ``frame`` that some rows lacked."""
        lacking = [set(names) for names in self.absences]
        return {
            name: np.array([name in names for names in lacking])[self.absence]
            for name in set(self.frame.columns).intersection(set().union(*lacking))
        }


def _spellings(
    names: Collection[Any], required: list[str], optional: list[str], subject: str
) -> dict[str, Any]:
    """Return how each column is spelt among ``names``: exactly, or with other spacing.

    A required column that is absent is refused: a misspelt name must not pass for a missing value.
    """
    known = {" ".join(str(name).split()): name for name in names} | {name: name for name in names}
    if lacking := sorted(name for name in required if name not in known):
        raise ColumnError(
            f"{subject} lacks {listing([*map(repr, lacking)])}, which the map needs. "
            "Where a value is unknown, give the column and leave it empty or null."
        )
    return {name: known[name] for name in (*required, *optional) if name in known}
