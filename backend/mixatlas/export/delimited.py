"""CSV in which no cell runs as a formula."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from mixatlas.archive import File
from mixatlas.export.columns import batches, is_text, map_text, plain_table, writing

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
# A lone sign, a signed number or a spaced telephone number computes nothing.
_HARMLESS = r"^[+\-][0-9 .,]*([0-9][eE][+\-]?[0-9]+)?%?$"


def write_csv(frame: pd.DataFrame, file: File) -> None:
    """Write UTF-8 CSV. Text that a spreadsheet would run gains a leading apostrophe."""
    with writing(file) as sink:
        sink.writelines(csv_chunks(frame))


def csv_chunks(frame: pd.DataFrame) -> Iterator[bytes]:
    """Yield what :func:`write_csv` writes, a few megabytes at a time."""
    names = _defused(pa.array(list(frame.columns), pa.large_string())).to_pylist()
    yield _lines(pa.table([pa.nulls(0)] * len(names), names), header=True)
    for columns in batches(plain_table(frame)):
        safe = [map_text(_defused, column) if is_text(column) else column for column in columns]
        yield _lines(pa.table(safe, names), header=False)


def _lines(table: pa.Table, header: bool) -> bytes:
    sink = pa.BufferOutputStream()
    csv.write_csv(table, sink, csv.WriteOptions(include_header=header, batch_size=8192))
    return sink.getvalue().to_pybytes()


def _defused(texts: pa.Array) -> pa.Array:
    risky = pc.match_substring_regex(texts, _FORMULA)
    if not risky.true_count:
        return texts
    risky = pc.and_not(risky, pc.match_substring_regex(texts, _HARMLESS))
    return pc.if_else(risky, pc.utf8_replace_slice(texts, 0, 0, "'"), texts)
