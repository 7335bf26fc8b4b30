"""Refuse options that do not suit a table's columns, before any work is queued or done."""

from collections.abc import Mapping

from mixatlas.data.inputs import no_such_column
from mixatlas.data.kinds import MAPPABLE, Kind
from mixatlas.errors import ColumnError, TargetError
from mixatlas.options.analysis import AnalysisOptions


def check_columns(kinds: Mapping[str, Kind], options: AnalysisOptions) -> None:
    if options.target is not None and options.target not in kinds:
        raise TargetError(no_such_column(options.target, kinds, "target"))
    if options.target is None and options.positive is not None:
        raise TargetError("The option positive names a class of the target, so it needs a target.")
    keys = [name for name in (options.key, options.groups) if name is not None]
    if options.target in keys:
        raise ColumnError(f"The target {options.target!r} cannot also name the rows' subjects.")
    if options.key in (*options.pinned, *(options.columns or ())):
        raise ColumnError(f"The key {options.key!r} cannot also be a column on the map.")
    for name in (*keys, *(options.weights or ()), *(options.hierarchies or ())):
        if name not in kinds:
            raise ColumnError(no_such_column(name, kinds))
    if options.row_weights is not None:
        _check_row_weights(options.row_weights, kinds, options)
    seen = set()
    for name in options.columns or ():
        if name not in kinds:
            raise ColumnError(no_such_column(name, kinds))
        if name == options.target:
            raise ColumnError(f"The target {name!r} cannot also be a column on the map.")
        if kinds[name] not in MAPPABLE:
            raise ColumnError(f"Column {name!r} is read as {kinds[name]}; change its kind first.")
        if name in seen:
            raise ColumnError(f"Column {name!r} is listed twice.")
        seen.add(name)


def _check_row_weights(name: str, kinds: Mapping[str, Kind], options: AnalysisOptions) -> None:
    if name not in kinds:
        raise ColumnError(no_such_column(name, kinds, "weight column"))
    if name in (options.target, options.key, options.groups):
        role = "the target" if name == options.target else "what names the rows' subjects"
        raise ColumnError(f"The weights {name!r} cannot also be {role}.")
    if name in (*options.pinned, *(options.columns or ())):
        raise ColumnError(f"The weights {name!r} cannot also be a column on the map.")
    if kinds[name] != "numeric":
        raise ColumnError(
            f"Weights must be numbers, but {name!r} is read as {kinds[name]}; "
            "change its kind first."
        )
