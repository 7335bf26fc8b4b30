"""Make small tables behave as long ones, and forbid loading those whole."""

import io
import os
from pathlib import Path

BATCH_ROWS = 100
_FOLDER = Path(__file__).parent
_PATHS = f"{_FOLDER / 'hooks'}", f"{_FOLDER.parent.parent}", os.environ.get("PYTHONPATH")
ENVIRONMENT = {"PYTHONPATH": os.pathsep.join(filter(None, _PATHS))}
"""In a server's environment, calls :func:`shrink_batches` in each of its processes."""


def shrink_batches(patch=setattr):
    from mixatlas.tables import storage
    from mixatlas.tables.stored import StoredTable

    def unless_long(name):
        load = getattr(StoredTable, name).fget

        def guarded(table):
            assert not table.is_long, f"{name} loads all {table.n_rows} rows of a long table"
            return load(table)

        return property(guarded)

    patch(storage, "BATCH_ROWS", BATCH_ROWS)
    patch(storage, "GROUP_ROWS", 30)
    for name in ("frame", "originals"):
        patch(StoredTable, name, unless_long(name))


def stored(table):
    """Return a table's twin that stays in a Parquet file."""
    table.save(file := io.BytesIO())
    return type(table).open(file)
