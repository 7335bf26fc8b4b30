"""Columns that arrive with a type: numbers and dates pass straight through, the rest as text."""

from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixatlas.data.kinds import LARGEST_NUMBER
from mixatlas.tables.findings import listed
from mixatlas.tables.reader.columns.column import Known, TypedColumn, written_numbers
from mixatlas.tables.reader.columns.date_spellings import STAMP, is_never
from mixatlas.tables.reader.columns.labels import kind_of_whole_numbers
from mixatlas.tables.reader.columns.numeric import (
    check_fractions,
    largest_of,
    marker_numbers,
    narrowed,
    numeric_rule,
)
from mixatlas.tables.reader.grid import TEXT, cell_text
from mixatlas.tables.reading import SECONDS, ColumnRule

_PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
_LONGEST_NUMBER = 1e15
"""A whole number of 16 digits is a code, and a float would lose its last ones."""


def read_array(column: Known, array: pa.ChunkedArray) -> TypedColumn | None:
    """Return an array's numbers or dates, or None if its cells are to be read as text."""
    kind, type_, stored = column.known_kind, array.type, column.stored
    is_period = getattr(type_, "extension_name", "") == "pandas.period"
    if (
        stored
        and kind == "numeric"
        and not stored.unit
        and (is_period or pa.types.is_duration(type_))
    ):
        # The earlier version read these durations or periods as plain numbers, so do the same.
        array = array.cast(pa.int64())
    if kind in (None, "date") and (stamps := _stamps(array)) is not None:
        values = stamps.to_numpy()
        if column.markers or is_never(values).any():
            column.declared = ColumnRule(kind="date")
            return None
        if getattr(type_, "tz", None):
            column.say("times with a zone were converted to UTC")
        return TypedColumn(values.copy(), ColumnRule(kind="date"), column.remarks)
    if kind in (None, "numeric") and (values := _numbers(array, kind == "numeric")) is not None:
        return _read_numbers(column, values, array.type)
    return None


def _read_numbers(column: Known, values: np.ndarray, type_: pa.DataType) -> TypedColumn | None:
    """Read numbers that arrived typed. Return None for codes, which are read as text instead."""
    is_duration = pa.types.is_duration(type_)
    if column.known_kind is None and not is_duration:
        is_exact = pa.types.is_integer(type_) or getattr(type_, "scale", None) == 0
        if is_exact and np.fmax.reduce(np.abs(values)) >= _LONGEST_NUMBER:
            return None
        if (kind := kind_of_whole_numbers(column, values)) != "numeric":
            column.declared = ColumnRule(kind=kind, markers=column.markers)
            return None
    before = column.stored if column.stored and column.stored.kind == "numeric" else None
    markers, decimal = column.markers, before.decimal if before else "."
    blanked = np.abs(values) > LARGEST_NUMBER
    if markers:
        blanked |= np.isin(values, marker_numbers(markers, decimal))
    originals = None
    if blanked.any():
        originals = written_numbers(values, blanked)
        texts = list(map(cell_text, np.unique(values[blanked]).tolist()))
        column.say(f"{listed(texts)} read as missing", cells=column.count(blanked))
        values = np.where(blanked, np.nan, values)
    if is_duration:
        column.say("durations were read as seconds")
    largest = None
    if before and before.largest and not column.settled:
        check_fractions(column.name, values, before)
        largest = max(before.largest, largest_of(values))
    unit = SECONDS if is_duration else before.unit if before else ""
    values = narrowed(values)
    values = values if values.flags.writeable else values.copy()
    return TypedColumn(
        values, numeric_rule(markers, decimal, unit, largest), column.remarks, originals=originals
    )


def plain_numbers(array: pa.ChunkedArray) -> np.ndarray | None:
    """Return numbers, durations and booleans as floats and dates as such, or None for the rest."""
    if (stamps := _stamps(array)) is not None:
        return stamps.to_numpy()
    # These floats are only ranked, so float32 need not go through text for exact digits.
    return array.to_numpy().astype(float) if array.type == pa.float32() else _numbers(array, True)


def _numbers(array: pa.ChunkedArray, takes_booleans: bool) -> np.ndarray | None:
    type_ = array.type
    if pa.types.is_duration(type_):
        return array.cast(pa.int64()).to_numpy() / _PER_SECOND[type_.unit]
    if type_ == pa.float32() or pa.types.is_decimal(type_):
        # Going through text makes a float32 0.1 equal to the 0.1 of any other file.
        array = array.cast(TEXT).cast(pa.float64())
    elif pa.types.is_boolean(type_) and takes_booleans:
        array = array.cast(pa.int8())
    elif not (pa.types.is_integer(type_) or pa.types.is_floating(type_)):
        return None
    return array.to_numpy().astype(float, copy=False)


def _stamps(array: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Return dates in microseconds of UTC, and periods as their first moment."""
    if getattr(array.type, "extension_name", "") == "pandas.period":
        array = pa.chunked_array([pa.array(pd.PeriodIndex(array.to_pandas()).to_timestamp())])
    is_date = pa.types.is_timestamp(array.type) or pa.types.is_date(array.type)
    return array.cast(STAMP, safe=False) if is_date else None


def as_texts(arrays: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    """Convert neighbours of one type together: a call for each is slow in a wide table."""
    texts = []
    for type_, run in groupby(arrays, key=lambda array: array.type):
        alike = list(run)
        whole = as_text(pa.chunked_array([c for array in alike for c in array.chunks], type_))
        height = len(alike[0])
        texts += [whole.slice(at * height, height) for at in range(len(alike))]
    return texts


def as_text(array: pa.ChunkedArray) -> pa.ChunkedArray:
    """Write each value as a cell of a text file would hold it."""
    if pa.types.is_dictionary(array.type):
        labels = [as_text(pa.chunked_array([chunk.dictionary])) for chunk in array.chunks]
        parts = [
            texts.take(chunk.indices) for texts, chunk in zip(labels, array.chunks, strict=True)
        ]
        return pa.chunked_array([chunk for part in parts for chunk in part.chunks], TEXT)
    if pa.types.is_boolean(array.type):
        array = pc.if_else(array, "True", "False")
    elif pa.types.is_floating(array.type):
        array = pc.if_else(pc.is_nan(array), None, array)
    elif not pa.types.is_date(array.type) and (stamps := _stamps(array)) is not None:
        array = stamps
    if not isinstance(array.type, pa.BaseExtensionType) and not pa.types.is_duration(array.type):
        try:
            return array.cast(TEXT)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            pass
    return pa.chunked_array([pa.array(map(cell_text, array.to_pylist()), TEXT)])
