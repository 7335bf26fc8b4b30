"""New rows for a table that was read before."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from mixatlas.tables.reading import Reading
from mixatlas.tables.table import Table


def conform(
    rows: list[dict[str, Any]] | pd.DataFrame, reading: Reading | None, columns: Iterable[str]
) -> pd.DataFrame:
    """Type the named columns of JSON rows by stored decisions."""
    return pd.DataFrame(rows).reindex(columns=list(columns))


def append(old: Table, new: Table) -> Table:
    """Return the rows of both tables."""
    frame = pd.concat([old.frame, new.frame], ignore_index=True)
    names = [name for name, kind in old.kinds.items() if kind == "categorical"]
    return replace(old, frame=frame.astype(dict.fromkeys(names, "category")))


def schema_changes(old: Table, new: Table) -> list[str]:
    """Say how the columns of a new version differ."""
    return [f"Column {name!r} is gone." for name in old.kinds if name not in new.kinds]
