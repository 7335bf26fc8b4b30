"""What estimators accept: a Table, a DataFrame or an array, and a target by value or by name."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mixatlas.data.inputs import Inputs, no_such_column
from mixatlas.data.kinds import MAPPABLE, TargetKind
from mixatlas.data.target import Target
from mixatlas.errors import ColumnError, MixatlasError, TargetError
from mixatlas.options.reading import Limits
from mixatlas.tables import Table, read_table

_NO_LIMITS = Limits(**dict.fromkeys(Limits.model_fields, 2**62))
"""Limits guard the loading of files. A frame is in memory already."""


def as_table(X: Any) -> Table:
    """Return ``X`` as a Table. A frame's columns mean what they would in a file."""
    if not hasattr(X, "__arrow_c_stream__") or isinstance(X, pd.Series):
        return as_given(X)
    if not isinstance(X, pd.DataFrame):
        return read_table(X, limits=_NO_LIMITS)
    plain = Table.from_frame(X)
    if X.empty:
        return plain
    table = read_table(plain.frame, limits=_NO_LIMITS)
    return replace(table, frame=table.frame.set_axis(X.index))


def as_given(X: Any) -> Table:
    """Return ``X`` with its columns as they are, as estimators take them.

    An array's columns are named x0, x1 and so on.
    """
    if isinstance(X, Table):
        return X
    if isinstance(X, str | PathLike):
        raise MixatlasError(f"Read the file first: read_table({str(X)!r}).")
    if hasattr(X, "__arrow_c_stream__") and not isinstance(X, pd.DataFrame | pd.Series):
        X = pa.table(X).to_pandas(date_as_object=False)
    if not isinstance(X, pd.DataFrame):
        from sklearn.utils import check_array  # Slow to import, and only arrays need it.

        array = check_array(X, dtype=None, ensure_all_finite=False)
        names = [f"x{position}" for position in range(array.shape[1])]
        X = pd.DataFrame(array, columns=names, copy=False).infer_objects()
    return Table.from_frame(X)


def as_frame(X: Any, fitted_names: Collection[str], estimator: str) -> pd.DataFrame:
    """Return rows for a fitted estimator. An array's columns take the names seen at fit time."""
    if isinstance(X, Table):
        return X.frame
    if isinstance(X, pd.DataFrame):
        is_ready = X.columns.inferred_type == "string" and X.columns.is_unique
        return X if is_ready else Table.from_frame(X).frame
    frame = as_given(X).frame
    if hasattr(X, "__arrow_c_stream__"):
        return frame
    if frame.shape[1] != len(fitted_names):
        raise ColumnError(  # In scikit-learn's words, which its checks look for.
            f"X has {frame.shape[1]} features, but {estimator} is expecting "
            f"{len(fitted_names)} features as input."
        )
    return frame.set_axis(list(fitted_names), axis="columns")


def split_inputs(X: Any, y: Any = None, target_kind: TargetKind = "auto") -> Inputs:
    """Separate the columns to learn from and the target.

    ``y`` is an array, a column's name or a :class:`Target`. A name, or a Series or Target named
    like a column, takes that column out of the inputs.
    """
    table = as_given(X)
    if not len(table.frame):
        raise MixatlasError("The table has no rows.")
    target = None if y is None else as_target(table, y, target_kind)
    taken = y if isinstance(y, str) else getattr(y, "name", None)
    kinds = {
        name: kind
        for name, kind in table.kinds.items()
        if kind in MAPPABLE and (taken is None or name != str(taken))
    }
    if not kinds:
        raise ColumnError(
            "There is no usable column: a map needs numbers, categories or dates "
            "besides the target, identifiers and free text."
        )
    return Inputs(table.frame, kinds, target)


def as_target(table: Table, y: Any, target_kind: TargetKind) -> Target:
    """Return ``y``, an array or a column's name, as the target of a table's rows."""
    if isinstance(y, str):
        if y not in table.kinds:
            raise TargetError(no_such_column(y, table.kinds, "target"))
        return Target.learn(table.frame[y], table.kinds[y], target_kind)
    if not isinstance(y, Target):
        series = y if isinstance(y, pd.Series) else pd.Series(np.asarray(y).ravel())
        name = "target" if series.name is None else str(series.name)
        alone = Table.from_frame(series.infer_objects().to_frame(name))
        y = Target.learn(alone.frame[name], alone.kinds[name], target_kind)
    if len(y.codes) != len(table.frame):
        raise TargetError(f"The target has {len(y.codes):,} rows, the table {len(table.frame):,}.")
    return y
