"""The rows that an estimator learns from, with the target set apart."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import pandas as pd

from mixatlas.data.kinds import Kind
from mixatlas.data.target import Target


@dataclass(frozen=True)
class Inputs:
    """The rows to learn from."""

    frame: pd.DataFrame
    """Every column that was given, the target's included."""
    kinds: dict[str, Kind]
    """The columns to learn from: neither the target, nor identifiers, nor text."""
    target: Target | None


def no_such_column(name: str, known: Any, role: str = "column") -> str:
    """Return a message for an unknown name, with the closest known one."""
    by_fold = {column.casefold(): column for column in known}
    close = get_close_matches(name.casefold(), by_fold, n=1)
    hint = f" Did you mean {by_fold[close[0]]!r}?" if close else ""
    return f"The {role} {name!r} is not in the table.{hint}"
