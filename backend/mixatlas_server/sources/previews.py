"""The first rows of a query or of some objects, before any dataset is made."""

import io

import pyarrow as pa

import mixatlas
from mixatlas.data.kinds import Kind
from mixatlas.tables.reader.columns.arrays import as_text
from mixatlas_server.datasets.contents import with_kinds
from mixatlas_server.remote.database import Database, Query
from mixatlas_server.remote.objects import ObjectStore
from mixatlas_server.remote.shapes import family_of
from mixatlas_server.remote.watermark import can_be_watermark
from mixatlas_server.settings import settings
from mixatlas_server.sources.schemas import SourcePreview

_ROWS, _COLUMNS, _CHARACTERS = 20, 50, 200
_LARGEST_OBJECT = 8 * 2**20
"""An object is read whole, so a larger one is left to a job."""
_KINDS: dict[str | None, Kind] = {
    **dict.fromkeys(("numbers", "durations"), "numeric"),
    **dict.fromkeys(("dates", "zoned times"), "date"),
}


def of_query(database: Database, sql: str, seconds: float) -> SourcePreview:
    batches = database.fetch(Query(sql, seconds, settings().limits, first_rows=_ROWS))
    table = pa.Table.from_batches(list(batches))
    shown = table.select(range(min(_COLUMNS, table.num_columns)))
    cells = [
        [cell and cell[:_CHARACTERS] for cell in as_text(c).to_pylist()] for c in shown.columns
    ]
    kinds = [(f.name, _KINDS.get(family_of(f.type), "categorical")) for f in shown.schema]
    return SourcePreview(
        columns=with_kinds(kinds),
        rows=[list(row) for row in zip(*cells, strict=True)],
        watermarks=[field.name for field in table.schema if can_be_watermark(field.type)],
        objects=None,
    )


def of_objects(store: ObjectStore, path: str) -> SourcePreview:
    first, *others = store.matching(path)
    columns, rows = [], []
    if (first.size or 0) <= _LARGEST_OBJECT:
        file = io.BytesIO(b"".join(store.chunks(first.path)))
        limits = settings().limits.model_copy(update={"unpacked_bytes": 16 * _LARGEST_OBJECT})
        table = mixatlas.read_table(file, filename=first.path, limits=limits)
        columns = with_kinds([*table.kinds.items()][:_COLUMNS])
        rows = table.preview(slice(0, _ROWS), slice(0, _COLUMNS))
    return SourcePreview(columns=columns, rows=rows, watermarks=[], objects=1 + len(others))
