"""Subjects, such as customers, that have rows in both versions of a table."""

import numpy as np
import pandas as pd

from mixatlas._core.stats import sample_rows
from mixatlas.data.subjects import find_key
from mixatlas.retraining.new_rows import fingerprints, first_matches, generator
from mixatlas.retraining.remeasuring import Placed
from mixatlas.segments import Explorer
from mixatlas.tables import Table


def shared_key(current: Explorer, table: Table) -> str | None:
    """Return the column that names a row's subject in the current map's table and in ``table``."""
    old, options, target = current.sample, current.analysis.options, current.analysis.target
    key = options.key or options.groups or (target and target.key)
    key = key or find_key(old.frame, old.kinds, wanted=current.som.space_.columns)
    if key in table.kinds:
        return key
    # With one row for each customer, an identifier repeats only from one version to the next.
    identifiers = (name for name, kind in old.kinds.items() if kind == "identifier")
    return next((name for name in identifiers if _names_subjects(current, table, name)), None)


def earlier_rows(old: Table, new: Table, key: str) -> np.ndarray:
    """Return for each row of ``new`` the position of its subject's first row in ``old``, or -1."""
    found = first_matches(fingerprints(old, [key]), fingerprints(new, [key]))
    return np.where(new.frame[key].isna(), -1, found)


def with_departed_rows(
    old: Table, new: Table, key: str, rows: np.ndarray, origins: np.ndarray
) -> Table | None:
    """Add to ``new`` the rows that only ``old`` has of the subjects at ``rows``; None if none.

    ``origins`` gives each new row's position in ``old``, or -1.
    """
    departed = old.frame[key].notna().to_numpy(copy=True)
    departed &= pd.Index(fingerprints(old, [key])).isin(fingerprints(new.take(rows), [key]))
    departed[origins[origins >= 0]] = False
    if not departed.any():
        return None
    alike = [name for name, kind in new.kinds.items() if old.kinds.get(name) == kind]
    earlier = old.frame.loc[departed, alike]
    for name, dtype in new.frame.dtypes[alike].items():
        if isinstance(dtype, pd.CategoricalDtype):
            earlier[name] = earlier[name].where(earlier[name].isin(dtype.categories)).astype(dtype)
    return Table(pd.concat([new.frame, earlier], ignore_index=True), new.kinds)


def _names_subjects(current: Explorer, table: Table, name: str) -> bool:
    """Tell a customer's number from a row's: a customer's rows lie close together on the map."""
    if name not in table.kinds:
        return False
    earlier = earlier_rows(current.sample, table, name)
    rows = np.flatnonzero(earlier >= 0)
    if len(rows) < 2:
        return False
    rows, som = rows[sample_rows(len(rows))], current.som
    before = som.positions_[current.analysis.units[earlier[rows]]]
    after = som.positions_[Placed.on(som, table, rows).units]
    paired, unpaired = (
        np.linalg.norm(before - others, axis=1).mean()
        for others in (after, generator().permutation(after))
    )
    return bool(2 * paired < unpaired)
