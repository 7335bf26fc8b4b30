"""Reading and typing a CSV file, against plain pandas.read_csv."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from mixatlas import read_table


def write_tall(path: Path, n_rows: int) -> None:
    """Nine numbers and six categories, with 1% of the cells empty."""
    table = pa.Table.from_pandas(mixed_table(n_rows, 9, 5, missing=0.01))
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_census(path: Path, n_rows: int) -> None:
    """Six small whole numbers and nine categories with long names."""
    rng = np.random.default_rng(0)
    names = np.array([f"Category-{letter * 2}" for letter in "abcdefghijkl"])
    columns = {f"n{position}": rng.integers(100, size=n_rows) for position in range(6)}
    columns |= {f"c{position}": rng.choice(names, n_rows) for position in range(9)}
    pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def write_wide(path: Path, n_rows: int) -> None:
    numbers = np.random.default_rng(0).normal(size=(n_rows, 20_000))
    header = ",".join(f"g{position}" for position in range(numbers.shape[1]))
    np.savetxt(path, numbers, "%.4f", ",", header=header, comments="")


CASES: dict[str, tuple[Callable[[Path, int], None], int]] = {
    "tall": (write_tall, 1_000_000),
    "census": (write_census, 1_000_000),
    "wide": (write_wide, 60),
    "tall-x10": (write_tall, 10_000_000),
    "wide-x10": (write_wide, 600),
}


def measure(cases: list[str], repeats: int) -> Iterator[list[object]]:
    for name in cases:
        write, n_rows = CASES[name]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "table.csv")
            write(path, n_rows)
            n_columns = read_table(path).frame.shape[1]
            ours = median_seconds(partial(read_table, path), repeats)
            plain = median_seconds(partial(pd.read_csv, path), repeats)
            size = f"{path.stat().st_size / 1e6:,.0f} MB"
        shape = f"{n_rows:,} x {n_columns:,}"
        yield [name, shape, size, f"{ours:.2f} s", f"{plain:.2f} s", f"{ours / plain:.1f}"]


def main() -> None:
    arguments = parser(__doc__, data=False)
    arguments.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments.add_argument("--repeats", type=int, default=3)
    given = arguments.parse_args()
    print_setup("pandas", "pyarrow")
    header = ["Case", "Table", "File", "read_table", "pandas.read_csv", "Ratio"]
    print_table(header, measure(given.cases, given.repeats))


if __name__ == "__main__":
    main()
