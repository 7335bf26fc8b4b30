"""Time and peak memory of a default fit and an assignment, up to five million mixed rows.

Each size runs in a fresh process, whose whole resident memory is counted: the table, Python and
the libraries included.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks import common
from mixatlas import GMixSOM


def write_table(path: Path, n_rows: int, n_numeric: int, n_categorical: int) -> None:
    frame = common.mixed_table(n_rows, n_numeric, n_categorical, missing=0.02)
    frame.to_pickle(path)  # Unlike drawing the rows, reading this needs no room besides the table.


def measure(path: Path) -> list[str]:
    frame = pd.read_pickle(path)
    GMixSOM(guided=True).fit(frame.head(1000), "class")
    start = time.perf_counter()
    som = GMixSOM(guided=True).fit(frame, "class")
    fitted = time.perf_counter()
    som.assign(frame)
    seconds = f"{fitted - start:.2f}", f"{time.perf_counter() - fitted:.2f}"
    table = frame.memory_usage(deep=True).sum()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    peak *= 1 if sys.platform == "darwin" else 1024
    memory = f"{table / 1e6:.0f}", f"{peak / 1e6:.0f}", f"{peak / table:.1f}"
    return [f"{len(frame):,}", str(som.n_units_), *seconds, *memory]


def main() -> None:
    parser = common.parser(__doc__, data=False)
    parser.add_argument("--rows", type=int, nargs="+", default=[500_000, 1_500_000, 5_000_000])
    parser.add_argument("--numeric", type=int, default=10)
    parser.add_argument("--categorical", type=int, default=10)
    args = parser.parse_args()
    common.print_setup()
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        path, rows = Path(folder, "table"), []
        for n_rows in args.rows:
            pool.apply(write_table, (path, n_rows, args.numeric, args.categorical))
            rows.append(pool.apply(measure, (path,)))
    header = ["Rows", "Units", "Fit, s", "Assign, s", "Table, MB", "Peak, MB", "Peak / table"]
    common.print_table(header, rows)


if __name__ == "__main__":
    main()
