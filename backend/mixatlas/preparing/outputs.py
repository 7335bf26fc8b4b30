"""Give a query's result the names, types and rules with which it is read as a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation

from mixatlas.errors import ColumnError
from mixatlas.preparing.lineage import Traced
from mixatlas.preparing.repeating import has_sums, rounded
from mixatlas.preparing.stage import NUMBER, is_boolean
from mixatlas.preparing.syntax import Node
from mixatlas.tables.reader.sheet import unique_names
from mixatlas.tables.reading import ColumnRule, Reading

_NUMBERS = re.compile(r"u?(tiny|small|big|huge)?int(eger)?|float|double|decimal")


@dataclass(frozen=True)
class Outputs:
    """The columns of a result."""

    names: list[str]
    like: Reading
    """The rules of those whose kind is known. The kinds of the others are worked out as usual."""
    sums: list[bool]
    """Which may hold sums of fractions."""

    @classmethod
    def of(
        cls, rows: DuckDBPyRelation, traced: Sequence[Traced], is_grouped: bool, query: Node
    ) -> "Outputs":
        pairs = zip(rows.columns, traced, strict=True)
        names = unique_names([column.own_name or name for name, column in pairs], [])
        rules, sums, adds_up = {}, [], has_sums(query)
        for name, column, type_ in zip(names, traced, rows.types, strict=True):
            if type_.id == "struct":
                raise ColumnError(f"Column {name!r} is a struct. Select its fields, or unnest it.")
            rule = _passed_on(column.rule, type_.id)
            sums.append(adds_up and rule is None and type_.id == "double")
            # Otherwise a count named "orders_id" would be read as a code.
            if rule := rule or (NUMBER if is_grouped and _NUMBERS.fullmatch(type_.id) else None):
                rules[name] = rule
        return cls(names, Reading(columns=rules), sums)

    def finish(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        pairs = zip(batch.columns, self.sums, strict=True)
        arrays = [rounded(array) if is_sum else _readable(array) for array, is_sum in pairs]
        return pa.record_batch(arrays, self.names)


def _readable(array: pa.Array) -> pa.Array:
    """Turn intervals, as between two timestamps, into durations. A month counts as 30 days."""
    if array.type != pa.month_day_nano_interval():
        return array
    fields = np.frombuffer(array.buffers()[1], "i4,i4,i8")[array.offset :][: len(array)]
    days = 30 * fields["f0"].astype(np.int64) + fields["f1"]
    microseconds = days * 86_400_000_000 + fields["f2"] // 1000
    return pa.array(microseconds, pa.duration("us"), mask=np.asarray(array.is_null()))


def _passed_on(rule: ColumnRule | None, sql_type: str) -> ColumnRule | None:
    """Return what an input's rule says of its values, without how its file marked missing ones."""
    if rule is None or rule.kind is None:
        return None
    if rule.kind == "numeric":
        kept, fits = {"unit", "decimal", "largest"}, bool(_NUMBERS.fullmatch(sql_type))
    elif rule.kind == "date":
        kept, fits = {"day_first"}, sql_type.startswith(("date", "timestamp"))
    else:
        # A multiple-choice column's ``values`` are its options, not its cells, so they are not
        # kept.
        kept, fits = set() if rule.separator else {"values", "codes", "unit"}, sql_type == "varchar"
        fits = fits or (sql_type == "boolean" and is_boolean(rule))
    fields = {name: getattr(rule, name) for name in ("kind", "label", *kept)}
    return ColumnRule.model_construct(**fields) if fits else None
