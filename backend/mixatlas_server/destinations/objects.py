"""Replace an object in an S3-compatible store, all at once.

The rows go to a hidden draft beside it, which the store then copies into place. Uploading straight
to the object would not do: pyarrow completes an upload even when an error has cut it short.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from mixatlas.reports.export.delimited import csv_chunks
from mixatlas_server.destinations.consignment import Consignment, DestinationError, Owner


def _write_parquet(rows: Consignment, file: pa.NativeFile) -> None:
    with pq.ParquetWriter(file, rows.schema, compression="zstd") as writer:
        for batch in rows.batches:
            writer.write_batch(batch)


def _write_csv(rows: Consignment, file: pa.NativeFile) -> None:
    for number, batch in enumerate(rows.batches):
        frame = batch.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
        file.writelines(csv_chunks(frame, header=number == 0))


_FORMATS: dict[str, tuple[str, Callable[[Consignment, pa.NativeFile], None]]] = {
    "parquet": ("application/vnd.apache.parquet", _write_parquet),
    "csv": ("text/csv; charset=utf-8", _write_csv),
}


def format_of(path: str) -> str:
    """Return "parquet" or "csv", by the end of an object's name."""
    if not (found := re.search(r"\.(parquet|csv)\Z", path, re.IGNORECASE)):
        raise DestinationError(f"“{path}” must end in .parquet or .csv, which decides its format.")
    return found[1].lower()


def check_object(store: fs.FileSystem, key: str, owner: Owner) -> None:
    """Refuse an object that is not ``owner``'s to replace. ``key`` begins with the bucket."""
    found, label = store.get_file_info(key), b""
    if found.type == fs.FileType.NotFound:
        return
    if found.is_file:
        with store.open_input_file(key) as file:
            label = file.metadata().get("Content-Type", b"")
    owner.check(label.decode(errors="replace"), f"“{key}”")


def replace_object(store: fs.FileSystem, key: str, rows: Consignment) -> None:
    """Make ``rows`` the object's content. After a failure the old object is there."""
    media_type, write = _FORMATS[format_of(key)]
    folder, _, name = key.rpartition("/")
    stem = f"{folder}/.{name}.mixatlas-"
    draft = stem + uuid4().hex
    try:
        metadata = {"Content-Type": f"{media_type}; {rows.owner.mark}"}
        with store.open_output_stream(draft, compression=None, metadata=metadata) as file:
            write(rows, file)
        check_object(store, key, rows.owner)
        # An object store has no locks, so stop earlier writers by deleting their drafts: one that
        # has stalled then has nothing to copy. List the drafts before confirming, so that none of a
        # later writer is among them.
        beside = [each.path for each in store.get_file_info(fs.FileSelector(folder))]
        rows.confirm()
        for path in beside:
            if path.startswith(stem) and path != draft:
                with suppress(FileNotFoundError):
                    store.delete_file(path)
        store.copy_file(draft, key)
    finally:
        with suppress(OSError):  # The next writer deletes a draft that is left.
            store.delete_file(draft)
