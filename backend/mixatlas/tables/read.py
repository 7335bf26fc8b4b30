"""Read a file into a typed table."""

import gzip
import io
from pathlib import Path
from typing import Any

import pandas as pd

from mixatlas.archive import File
from mixatlas.errors import ReadError
from mixatlas.options.reading import Limits, ReadOptions
from mixatlas.progress import Progress, silent
from mixatlas.tables.reading import ColumnRule, Reading
from mixatlas.tables.table import Table


def read_table(
    source: File,
    options: ReadOptions | None = None,
    *,
    filename: str | None = None,
    like: Reading | None = None,
    limits: Limits = Limits(),  # noqa: B008
    progress: Progress = silent,
    **fields: Any,
) -> Table:
    """Read a file."""
    data = source.read() if hasattr(source, "read") else Path(source).read_bytes()
    if data[:2] == b"\x1f\x8b":
        data = gzip.decompress(data)
    if not data.strip():
        raise ReadError("The file is empty.")
    if b"\0" in data[:4096]:
        raise ReadError("The file is an image or other binary data, not a table.")
    separator = max(",;\t", key=lambda mark: data[:4096].count(mark.encode()))
    frame = pd.read_csv(io.BytesIO(data), sep=separator, encoding_errors="replace")
    kinds = Table.from_frame(frame).kinds
    for name in [name for name, kind in kinds.items() if kind == "categorical"]:
        if frame[name].nunique() > max(20, len(frame) / 2):
            kinds[name] = "identifier"
        else:
            frame[name] = frame[name].astype("str").astype("category")
    rules = {name: ColumnRule(kind=kind) for name, kind in kinds.items()}
    return Table(frame, kinds, reading=Reading(columns=rules))
