"""Rows to score, typed by the decisions that were stored for a file."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mixatlas.errors import ColumnError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.findings import listed
from mixatlas.tables.reader.columns.date_spellings import STAMP
from mixatlas.tables.reader.columns.interpret import interpret
from mixatlas.tables.reader.columns.numeric import check_fractions, marker_numbers
from mixatlas.tables.reader.formats.arrow import series_array
from mixatlas.tables.reader.frames import join_columns
from mixatlas.tables.reader.grid import TEXT, cell_text
from mixatlas.tables.reader.sheet import Sheet
from mixatlas.tables.reading import ColumnRule, Reading

_FEW_ROWS = 20
_NUMBER_TYPES = {int, float, bool, type(None)}


def conform(
    rows: Sequence[Mapping[str, Any]] | pd.DataFrame,
    reading: Reading | None,
    columns: Iterable[str],
) -> pd.DataFrame:
    """Return the named columns of some rows, read as a file's cells were.

    A value may be typed, such as 1234.5, or written as in the file, such as "1.234,50 €". An absent
    column is an error, and so is a word among numbers or dates; null is a missing value. A
    multiple-choice column brings the yes/no columns of its options.

    Examples
    --------
    >>> import io
    >>> from mixatlas import read_table
    >>> table = read_table(io.BytesIO("plan;fee\\nBasic;9,50 €\\nPlus;19,00 €\\n".encode()))
    >>> conform([{"fee": "1.234,50 €"}, {"fee": 7}], table.reading, ["fee"])["fee"].tolist()
    [1234.5, 7.0]
    """
    names = list(columns)
    if reading is None:
        given = _by_column(rows, names)
        return pd.DataFrame({name: _inferred(values) for name, values in given.items()}, copy=False)
    arrays, cells = {}, {}
    for name, values in _by_column(rows, names).items():
        arrays[name] = _as_it_is(name, values, reading.columns[name])
        if arrays[name] is None:
            cells[name] = _as_array(values, reading.columns[name])
    if cells and len(rows):
        sheet = Sheet(list(cells), list(cells.values()))
        typed = interpret(sheet, ReadOptions(), reading, strict=True)
        arrays |= {name: column.values for name, column in typed.items()}
    return join_columns(arrays)


def _by_column(
    rows: Sequence[Mapping[str, Any]] | pd.DataFrame, names: list[str]
) -> dict[str, Any]:
    try:
        if isinstance(rows, pd.DataFrame):
            return {name: rows[name].array for name in names}
        return {name: [row[name] for row in rows] for name in names}
    except KeyError as error:
        raise ColumnError(
            f"The column {listed([str(error.args[0])])} is absent. Give null for a missing value."
        ) from error


def _inferred(values: Any) -> Any:
    return pd.Series(values).array if isinstance(values, list) else values


def _as_it_is(name: str, values: Any, rule: ColumnRule) -> Any:
    """Return values that need no reading as an array, which is the usual case and the quick one."""
    if rule.kind == "numeric":
        return _as_numbers(name, values, rule)
    if rule.kind == "date":
        return _as_dates(values, rule)
    if isinstance(values, list) and len(values) <= _FEW_ROWS and "" not in rule.codes:
        is_known = all(value is None or value in rule.values for value in values)
        return pd.array(values, "str") if is_known else None
    return None


def _as_numbers(name: str, values: Any, rule: ColumnRule) -> np.ndarray | None:
    is_list = isinstance(values, list)
    if not is_list and values.dtype.name.lower() == "float32":
        return None
    if not (set(map(type, values)) <= _NUMBER_TYPES if is_list else values.dtype.kind in "iufb"):
        return None
    try:
        numbers = np.array(values if is_list else values.to_numpy(float, na_value=np.nan), float)
    except OverflowError:
        return None
    numbers[np.isinf(numbers)] = np.nan
    for marker in marker_numbers(rule.markers, rule.decimal) if rule.markers else ():
        numbers[numbers == marker] = np.nan
    check_fractions(name, numbers, rule)
    return numbers


def _as_dates(values: Any, rule: ColumnRule) -> Any:
    if rule.markers:
        return None
    if not isinstance(values, list):
        # Times with a zone have no NumPy dtype, and must first be converted to UTC.
        return values if isinstance(values.dtype, np.dtype) and values.dtype.kind == "M" else None
    try:
        return pa.array(values, TEXT).cast(STAMP).to_numpy(zero_copy_only=False)
    except (pa.ArrowException, UnicodeError):
        return None


def _as_array(values: Any, rule: ColumnRule) -> pa.ChunkedArray:
    if not isinstance(values, list) and not pd.api.types.is_object_dtype(values.dtype):
        return series_array(pd.Series(values, copy=False))
    cells = values if isinstance(values, list) else values.to_numpy(object, na_value=None).tolist()
    if rule.kind == "date":
        cells = [cell.start_time if isinstance(cell, pd.Period) else cell for cell in cells]
    elif rule.kind == "numeric":
        # With an exponent, a typed 1.234 cannot pass for 1234 in a file of decimal commas.
        cells = [float(cell) if isinstance(cell, bool | Decimal) else cell for cell in cells]
        cells = [f"{cell:.17e}" if isinstance(cell, float) and cell % 1 else cell for cell in cells]
    try:
        return pa.chunked_array([[c if type(c) is str else cell_text(c) for c in cells]], TEXT)
    except UnicodeError as error:
        raise ColumnError("A value holds broken characters.") from error
