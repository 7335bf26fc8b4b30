"""Rows to score, as callers give them: with every required column, and any of the optional ones."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from mixatlas._core.wording import listing
from mixatlas.errors import ColumnError, MixatlasError
from mixatlas.tables import ColumnRule, Reading, Table, conform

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
        elif hasattr(rows, "__arrow_c_stream__") and not isinstance(rows, pd.DataFrame):
            rows = pa.table(rows).to_pandas()
        rules = reading.columns if reading else {}
        # Rows mostly have the same names, so each different list of names is matched once.
        if isinstance(rows, pd.DataFrame):
            absence = np.zeros(len(rows), int)
            spellings = [_spellings(rows.columns, required, optional, rules, "The table")]
            rows = rows.rename(columns={old: new for new, old in spellings[0].items()})
        else:
            places: dict[tuple[str, ...], int] = {}
            absence = np.array([places.setdefault(tuple(row), len(places)) for row in rows], int)
            firsts = np.unique(absence, return_index=True)[1]
            spellings = [
                _spellings(names, required, optional, rules, f"Row {first + 1}")
                for names, first in zip(places, firsts, strict=True)
            ]
        given = list(dict.fromkeys(name for found in spellings for name in found))
        as_given = dict(zip(given, given, strict=True))
        if not isinstance(rows, pd.DataFrame) and any(found != as_given for found in spellings):
            rows = [
                {name: row.get(spellings[at].get(name, name)) for name in given}
                for row, at in zip(rows, absence.tolist(), strict=True)
            ]
        absences = [[n for n in optional if not _has(found, n, rules)] for found in spellings]
        if not len(rows):
            return cls(pd.DataFrame(columns=required), absences, absence)
        lists = [name for name in given if name in rules and rules[name].separator]
        frame = conform(rows, reading, [name for name in given if name not in lists])
        options = conform(rows, reading, lists) if lists else {}
        for name in (name for name in required + optional if name in options):
            is_made = np.array([name not in found for found in spellings])[absence]
            own = frame[name].astype("str") if name in frame else None
            frame[name] = options[name].astype("str").where(is_made, own)
        return cls(frame, absences, absence)

    def absent_cells(self) -> dict[str, np.ndarray]:
        """Return a mask of rows for each column of ``frame`` that some rows lacked."""
        lacking = [set(names) for names in self.absences]
        return {
            name: np.array([name in names for names in lacking])[self.absence]
            for name in set(self.frame.columns).intersection(set().union(*lacking))
        }


def _has(names: Collection[str], column: str, rules: dict[str, ColumnRule]) -> bool:
    """Tell whether a column is among ``names``, or the multiple choice that it is an option of."""
    source = rules[column].source if column in rules else ""
    return column in names or bool(source and source in names)


def _spellings(
    names: Collection[Any],
    required: list[str],
    optional: list[str],
    rules: dict[str, ColumnRule],
    subject: str,
) -> dict[str, Any]:
    """Return how each column is spelt among ``names``: as it is, respaced, or by its label.

    A required column that is absent is refused: a misspelt name must not pass for a missing value.
    """
    known = {" ".join(str(name).split()): name for name in names} | {name: name for name in names}
    known = {n: known[r.label] for n, r in rules.items() if r.label and r.label in known} | known
    absent = {name for name in (*required, *optional) if name not in known}
    sources = {name: rules[name].source or name if name in rules else name for name in absent}
    if lacking := sorted({sources[name] for name in required if not _has(known, name, rules)}):
        raise ColumnError(
            f"{subject} lacks {listing([*map(repr, lacking)])}, which the map needs. "
            "Where a value is unknown, give the column and leave it empty or null."
        )
    return {
        name: known[name] for name in (*required, *optional, *sources.values()) if name in known
    }
