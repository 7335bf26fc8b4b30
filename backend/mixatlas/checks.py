"""Refuse options that do not suit a table's columns, before any work is queued or done."""

from collections.abc import Mapping

from mixatlas.errors import ColumnError, TargetError
from mixatlas.inputs import no_such_column
from mixatlas.kinds import MAPPABLE, Kind
from mixatlas.options.analysis import AnalysisOptions


def check_columns(kinds: Mapping[str, Kind], options: AnalysisOptions) -> None:
    if options.target is not None and options.target not in kinds:
        raise TargetError(no_such_column(options.target, kinds, "target"))
    groups = [] if options.groups is None else [options.groups]
    for name in (*groups, *(options.weights or ()), *(options.hierarchies or ())):
        if name not in kinds:
            raise ColumnError(no_such_column(name, kinds))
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
