"""Score a long file on one single-threaded worker and then on two, with Postgres and Redis."""

import hashlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from benchmarks.common import mixed_table, parser, print_setup, print_table
from benchmarks.jobs import upload
from benchmarks.service import running, seconds_between
from tests.live import Server, wait_until

_DISTINCT_ROWS = 1_000_000
_TRAINING_ROWS = 50_000
_PATIENCE = 3600


def write_files(folder: Path, n_rows: int) -> tuple[Path, Path]:
    """Write a table to train on, and one of ``n_rows`` that repeats a million different rows."""
    rows = pa.Table.from_pandas(mixed_table(_DISTINCT_ROWS, 10, 10), preserve_index=False)
    training, long = folder / "training.csv", folder / "long.csv"
    unquoted = csv.WriteOptions(quoting_style="none")
    csv.write_csv(rows[:_TRAINING_ROWS], training, unquoted)
    rows = rows.drop_columns("class")
    with csv.CSVWriter(long, rows.schema, write_options=unquoted) as writer:
        for start in range(0, n_rows, len(rows)):
            writer.write_table(rows[: n_rows - start])
    return training, long


def score(server: Server, analysis: str, file: Path) -> tuple[float, int, str]:
    """Return the job's seconds, and the lines and digest of its result, which is then deleted."""
    client = server.client
    scoring = f"/scorings/{upload(client, file, f'/analyses/{analysis}/scorings')}"
    job = client.ok("GET", scoring)["job"]
    digest, n_lines = hashlib.sha256(), 0
    with client.stream("GET", f"{scoring}/rows.csv") as response:
        for chunk in response.iter_bytes():
            digest.update(chunk)
            n_lines += chunk.count(b"\n")
    client.ok("DELETE", scoring)
    return seconds_between(job, "started_at", "finished_at"), n_lines, digest.hexdigest()


def measure(n_rows: int) -> Iterator[list[str]]:
    with tempfile.TemporaryDirectory() as folder, running("team", threads=1) as server:
        client = server.client
        client.timeout = _PATIENCE
        training, long = write_files(Path(folder), n_rows)
        request = {"dataset_id": client.upload(training), "target": "class"}
        analysis = client.finish("/analyses", json=request)
        client.cancel_evaluations()
        score(server, analysis, training)  # Loads the model and the kernels.
        alone, n_lines, digest = score(server, analysis, long)
        if n_lines != n_rows + 1:
            raise RuntimeError(f"The result has {n_lines:,} lines.")
        yield ["1", f"{alone:.1f}", f"{n_rows / alone:,.0f}", "", ""]

        server.spawn(*server.command, "worker", "--lanes", "quick")
        wait_until(lambda: client.ok("GET", "/health")["workers"] == 2, 120)
        together, _, same = score(server, analysis, long)
        figures = f"{together:.1f}", f"{n_rows / together:,.0f}", f"{alone / together:.2f}"
        yield ["2", *figures, "yes" if same == digest else "NO"]


if __name__ == "__main__":
    arguments = parser(__doc__, data=False)
    arguments.add_argument(
        "--rows", type=int, default=15_000_000, help="needs 600 bytes of disk a row"
    )
    given = arguments.parse_args()
    print_setup("celery", "pyarrow")
    header = ["Workers", "Seconds", "Rows a second", "Times as fast", "Same bytes"]
    print_table(header, measure(given.rows))
