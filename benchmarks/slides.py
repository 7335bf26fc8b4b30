"""Time the slides, the workbook and the report, on a real, a long and a wide table.

Each file is written by a new explorer, so its time includes the search for pockets.
"""

import io
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.common import median_seconds, mixed_table, parser, print_setup, print_table
from mixatlas import (
    Explorer,
    Table,
    analyze,
    read_table,
    write_report,
    write_slides,
    write_workbook,
)


def _telco(data: Path) -> tuple[Table, dict]:
    return read_table(data / "as-found" / "Telco-Customer-Churn.csv"), {"target": "Churn"}


def _long(_: Path) -> tuple[Table, dict]:
    frame = mixed_table(1_000_000, 10, 10, missing=0.02)
    return Table.from_frame(frame), {"target": "class", "columns": list(frame.columns[:-1])}


def _wide(_: Path) -> tuple[Table, dict]:
    options = {"target": "class", "columns": [f"n{n}" for n in range(20)]}
    return Table.from_frame(mixed_table(200, 19_999, 0)), options


TABLES = {"telco": _telco, "long": _long, "wide": _wide}


def timings(name: str, data: Path, repeats: int) -> Iterator[list[object]]:
    table, options = TABLES[name](data)
    first = Explorer(analyze(table, **options), table)

    def write(writer, segmentation) -> None:
        writer(Explorer(first.analysis, table, segmentation, first.digest), io.BytesIO())

    for explorer in (first, first.recut(12)):
        row = [name, "{:,} x {:,}".format(*table.frame.shape), len(explorer.segmentation.segments)]
        for writer in (write_slides, write_workbook, write_report):
            start = time.process_time()
            seconds = median_seconds(partial(write, writer, explorer.segmentation), repeats)
            row.append(f"{seconds:.2f} ({(time.process_time() - start) / repeats:.2f})")
        yield row


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    arguments.add_argument("--repeats", type=int, default=3)
    given = arguments.parse_args()
    print_setup("python-pptx", "xlsxwriter")
    print_table(
        ("Table", "Size", "Segments", "Slides, s (CPU s)", "Workbook", "Report"),
        (row for name in given.tables for row in timings(name, given.data, given.repeats)),
    )


if __name__ == "__main__":
    main()
