"""A table's next version: what changed in it, and its rows added to the earlier ones."""

import pandas as pd

from mixatlas.errors import ColumnError
from mixatlas.options.reading import Limits
from mixatlas.tables.columns.labels import in_natural_order
from mixatlas.tables.findings import Remark, listed, to_findings
from mixatlas.tables.limits import check_shape
from mixatlas.tables.reading import Reading
from mixatlas.tables.table import Table


def append(old: Table, new: Table, limits: Limits | None = None) -> Table:
    """Return the rows of both tables, where ``new`` was read ``like`` the old one.

    The new rows must have every earlier column. Columns that they add are missing in the old rows.
    """
    if absent := [name for name in old.kinds if name not in new.kinds]:
        added = [name for name in new.kinds if name not in old.kinds]
        raise ColumnError(
            f"The rows to append lack {listed(absent, 10)}"
            + (f", and have {listed(added, 10)} instead" if added else "")
            + ". Correct the file, or replace the table rather than append to it."
        )
    kinds = old.kinds | new.kinds
    check_shape(len(old.frame) + len(new.frame), len(kinds), limits or Limits())
    before, after = old.frame.copy(deep=False), new.frame.copy(deep=False)
    for name, kind in old.kinds.items():
        if kind != kinds[name]:
            if before[name].notna().any():
                raise ColumnError(f"Column {name!r} is {kind}, but {kinds[name]} in the new rows.")
            del before[name]
        elif kind in ("categorical", "ordered"):
            before[name], after[name] = _shared_categories(before[name], after[name])
    frame = pd.concat([before, after], ignore_index=True)[list(kinds)]
    reading = new.reading and new.reading.only(kinds)
    originals = pd.concat(
        pd.DataFrame(part.originals, index=range(len(part.frame))) for part in (old, new)
    )
    return Table(
        frame,
        kinds,
        new.findings,
        reading,
        old.target or new.target,
        {name: cells.astype("str").array for name, cells in originals.items()},
    )


def schema_changes(old: Reading, new: Reading) -> list[str]:
    """Say how the columns of a new version differ from those of the one before."""
    remarks = [Remark("no longer there", name) for name in old.columns if name not in new.columns]
    for name, rule in new.columns.items():
        before = old.columns.get(name)
        if before is None:
            remarks.append(Remark("new", name))
        elif before.kind != rule.kind:
            remarks.append(
                Remark(f"{before.kind or 'empty'} before, now {rule.kind or 'empty'}", name)
            )
        elif rule.values != before.values and (added := set(rule.values) - set(before.values)):
            remarks.append(Remark(f"now also has {listed(in_natural_order(added))}", name))
    return [finding.text for finding in to_findings(remarks)]


def _shared_categories(before: pd.Series, after: pd.Series) -> tuple[pd.Series, pd.Series]:
    before, after = before.astype("category"), after.astype("category")
    values = after.cat.categories.union(before.cat.categories, sort=False)
    return before.cat.set_categories(values), after.cat.set_categories(values)
