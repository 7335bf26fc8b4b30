"""Write very long tables of 20 mixed columns and a target, at the speed of the file's encoder."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

BYTES_A_ROW = {".csv": 120, ".parquet": 30}

_PERIOD, _BLOCK_ROWS, _POOL_ROWS = 2**9, 2**18, 2**20
_N_GROUPS, _N_VALUES = 8, 12


def _pool(n_rows: int, seed: int) -> pa.Table:
    """Draw rows from eight overlapping groups, in an order of groups that repeats."""
    shapes, rng = np.random.default_rng(0), np.random.default_rng(seed + 1)
    group = np.resize(shapes.integers(_N_GROUPS, size=_PERIOD), n_rows)
    columns = {}
    for index in range(10):
        numbers = (shapes.normal(size=_N_GROUPS)[group] + rng.normal(size=n_rows)).round(4)
        columns[f"n{index}"] = pa.array(numbers, mask=rng.random(n_rows) < 0.01)
    values = [f"v{value}" for value in range(_N_VALUES)]
    for index in range(10):
        usual = shapes.integers(_N_VALUES, size=_N_GROUPS)[group]
        codes = np.where(rng.random(n_rows) < 0.5, usual, rng.integers(_N_VALUES, size=n_rows))
        columns[f"c{index}"] = pa.DictionaryArray.from_arrays(codes.astype(np.int32), values)
    is_case = rng.random(n_rows) < np.linspace(0.05, 0.9, _N_GROUPS)[group]
    columns["class"] = pa.DictionaryArray.from_arrays(is_case.astype(np.int32), ["no", "yes"])
    return pa.table(columns)


def _blocks(pool: pa.Table, n_rows: int, seed: int) -> Iterator[pa.Table]:
    """Yield new rows without drawing any: each column is cut from another place in the pool.

    The places are whole periods apart, so the cells of a row still come from one group.
    """
    rng = np.random.default_rng(seed)
    for start in range(0, n_rows, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, n_rows - start)
        places = _PERIOD * rng.integers(1 + (len(pool) - size) // _PERIOD, size=pool.num_columns)
        columns = [column.slice(at, size) for column, at in zip(pool.columns, places, strict=True)]
        yield pa.table(columns, pool.column_names)


def write_long_file(path: Path, n_rows: int, seed: int = 0) -> Path:
    """Write CSV or Parquet, as the suffix says. Every seed draws from the same eight groups."""
    pool = _pool(min(4 * n_rows, _POOL_ROWS), seed)
    if path.suffix == ".csv":
        pool = pool.cast(pa.schema(dict.fromkeys(pool.column_names, pa.string())))
        options = csv.WriteOptions(quoting_style="none")
        writer = csv.CSVWriter(path, pool.schema, write_options=options)
    else:  # Without Arrow's own schema, the categories are plain text, as most programs write them.
        writer = parquet.ParquetWriter(path, pool.schema, store_schema=False)
    with writer:
        for block in _blocks(pool, n_rows, seed):
            writer.write_table(block)
    return path
