"""Write typed rows as Parquet while they arrive."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from mixatlas.options.reading import Limits
from mixatlas.tables.limits import check_bytes, check_shape


def write_parquet(
    batches: Iterable[pa.RecordBatch],
    file: BinaryIO,
    limits: Limits,
    progress: Callable[[int], object] = lambda n_rows: None,
) -> int:
    """Write each batch as a row group, stop at the first one past a limit, and count the rows.

    ``progress`` is given the count after each batch.
    """
    writer, n_rows, size = None, 0, 0
    with ExitStack() as stack:
        for batch in batches:
            n_rows, size = n_rows + batch.num_rows, size + batch.nbytes
            check_shape(n_rows, batch.num_columns, limits)
            check_bytes(size, limits.unpacked_bytes, "The result is")
            writer = writer or stack.enter_context(_writer(file, batch.schema))
            if batch.num_rows:
                writer.write_batch(batch)
            check_bytes(file.tell(), limits.file_bytes, "Stored as Parquet, the result is")
            progress(n_rows)
    return n_rows


def _writer(file: BinaryIO, schema: pa.Schema) -> pq.ParquetWriter:
    # A dictionary of numbers takes longer to build than all the rest, and saves little.
    texts = [field.name for field in schema if not pa.types.is_primitive(field.type)]
    texts = [name for name in texts if not pa.types.is_decimal(schema.field(name).type)]
    return pq.ParquetWriter(
        file, schema, compression="zstd", use_dictionary=texts, store_decimal_as_integer=True
    )
