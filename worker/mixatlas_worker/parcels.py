"""The form in which one worker hands data to another, through the database.

It is JSON with NumPy arrays, Arrow tables and bytes at any depth. It is not a pickle, so that
whoever can write to the database cannot thereby run code on a worker.
"""

import io
import json
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa

_ATTACHED = "$attached"
_QUICKLY_COMPRESSED = pa.ipc.IpcWriteOptions(compression="zstd", use_threads=False)


def write_parcel(value: Any, file: BinaryIO) -> None:
    """Write ``value`` as an Arrow stream of binary cells: its attachments, then its JSON."""
    cells: list[Any] = []

    def attach(part: Any) -> Any:
        if isinstance(part, np.generic):
            return part.item()
        sink = io.BytesIO()
        if isinstance(part, np.ndarray):
            form = "array"
            np.save(sink, part, allow_pickle=False)
        elif isinstance(part, pa.Table):
            form = "table"
            with pa.ipc.new_stream(sink, part.schema) as stream:
                stream.write_table(part)
        else:
            form, sink = "bytes", io.BytesIO(part)
        cells.append(sink.getvalue())
        return {_ATTACHED: [form, len(cells) - 1]}

    cells.append(json.dumps(value, default=attach).encode())
    batch = pa.record_batch({"cells": pa.array(cells, pa.large_binary())})
    with pa.ipc.new_stream(file, batch.schema, options=_QUICKLY_COMPRESSED) as stream:
        stream.write_batch(batch)


def read_parcel(file: BinaryIO) -> Any:
    """Return what :func:`write_parcel` wrote. As in JSON, tuples come back as lists."""
    cells = pa.ipc.open_stream(file.read()).read_next_batch()["cells"]

    def restore(node: dict[str, Any]) -> Any:
        if node.keys() != {_ATTACHED}:
            return node
        form, place = node[_ATTACHED]
        if form == "table":
            return pa.ipc.open_stream(cells[place].as_buffer()).read_all()
        data = cells[place].as_py()
        return np.load(io.BytesIO(data), allow_pickle=False) if form == "array" else data

    return json.loads(cells[-1].as_py(), object_hook=restore)
