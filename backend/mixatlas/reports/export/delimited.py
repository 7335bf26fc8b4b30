"""CSV in which no cell runs as a formula."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mixatlas._core.archive import File
from mixatlas.reports.export.columns import (
    Frames,
    is_text,
    map_batches,
    map_text,
    with_header,
    writing,
)

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# Text that starts with a sign but is no formula: a lone sign, a number or amount, or a telephone
# number.
_HARMLESS = r"^[+\-][$€£¥]?[0-9 .,]*([0-9][eE][+\-]?[0-9]+)?[%$€£¥]?$"


def write_csv(frame: pd.DataFrame | Frames, file: File) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run gains a leading apostrophe.

    Examples
    --------
    >>> import io
    >>> write_csv(pd.DataFrame({"note": ["=1+1", "-5"]}), file := io.BytesIO())  # Or give a path.
    >>> print(file.getvalue().decode().strip())
    "note"
    "'=1+1"
    "-5"
    """
    with writing(file) as sink:
        sink.writelines(csv_chunks(frame))


def csv_chunks(frame: pd.DataFrame | Frames, header: bool = True) -> Iterator[bytes]:
    """Yield what :func:`write_csv` writes, a few megabytes at a time."""
    frames = Frames.of(frame)
    empty, parts = with_header(frames)
    if header:
        names = _defused(pa.array(list(empty.columns), pa.large_string())).to_pylist()
        yield _lines(pa.table([pa.nulls(0)] * len(names), names), header=True)
    yield from map_batches(_rows, parts, frames.types)


def _rows(batch: pa.RecordBatch, _first_row: int) -> bytes:
    return _lines(pa.table([*map(_safe, batch.columns)], batch.column_names), header=False)


def _safe(column: pa.Array) -> pa.Array:
    if pa.types.is_struct(column.type):
        texts = _defused(column.field("text"))
        return pc.coalesce(texts, column.field("value").cast(texts.type))
    return map_text(_defused, column) if is_text(column) else column


def _lines(table: pa.Table, header: bool) -> bytes:
    sink = pa.BufferOutputStream()
    csv.write_csv(table, sink, csv.WriteOptions(include_header=header, batch_size=8192))
    return sink.getvalue().to_pybytes()


def _defused(texts: pa.Array) -> pa.Array:
    if _are_words_or_numbers(texts):
        return texts
    risky = pc.match_substring_regex(texts, _FORMULA)
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)


def _are_words_or_numbers(texts: pa.Array) -> bool:
    """Tell whether each text starts with a letter or digit, or is a plain negative number.

    Most columns are like that, and this takes a fifth of the time of matching the patterns.
    """
    zero, colon, letter = pa.array(["0", ":", "A"], texts.type)
    has_digit_first = pc.and_(pc.greater_equal(texts, zero), pc.less(texts, colon))
    others = texts.filter(pc.and_not(pc.less(texts, letter), has_digit_first))
    signs = pc.ascii_rtrim(others, "0123456789.")
    return not pc.is_in(signs, pa.array(["", "-"], texts.type)).false_count
