"""Read the table that a command is given."""

import atexit
from pathlib import Path
from tempfile import TemporaryDirectory

from mixatlas import Table, read_table
from mixatlas._core.progress import Progress, silent
from mixatlas.options.reading import ReadOptions
from mixatlas.tables.reader import input_file
from mixatlas_server.settings import settings


def read_file(file: Path, options: ReadOptions, progress: Progress = silent) -> Table:
    """Read a small file into memory, and a large one into a temporary file."""
    into = None
    if file.is_file() and file.stat().st_size > input_file.KEPT_BYTES:
        folder = TemporaryDirectory(prefix="mixatlas-")
        atexit.register(folder.cleanup)
        into = Path(folder.name, "table.parquet")
    return read_table(file, options, into=into, limits=settings().limits, progress=progress)
