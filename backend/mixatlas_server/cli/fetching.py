"""Read a table from a database or an object store, for a command that runs with no server."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from mixatlas import Table, read_table
from mixatlas._core.progress import StageProgress
from mixatlas._core.wording import count, printable
from mixatlas.errors import MixatlasError
from mixatlas.options.reading import ReadOptions
from mixatlas.tables import append
from mixatlas.tables.limits import check_bytes
from mixatlas_server.remote import Remote, open_url
from mixatlas_server.remote.database import Database, Query
from mixatlas_server.remote.deadline import call_within, within
from mixatlas_server.remote.objects import ObjectStore
from mixatlas_server.remote.other_databases import OtherDatabase
from mixatlas_server.remote.parquet import write_parquet
from mixatlas_server.remote.urls import parse_url
from mixatlas_server.settings import settings


class Fetch:
    """A URL and what to read there. ``name`` is a title for it, which holds no secret."""

    def __init__(self, url: str, query: str | None, path: str | None) -> None:
        parts = parse_url(url)
        source: Remote
        self.read: Callable[[ReadOptions, StageProgress], Table]
        if parts.get_backend_name() == "sqlite":
            # Otherwise SQLite would create an empty database.
            if not Path(parts.database or "").is_file():
                raise MixatlasError(f"There is no file {parts.database}.")
            source = OtherDatabase(parts, may_be_local=True)
        else:
            source = open_url(url)
        if isinstance(source, Database) and query and not path:
            self.read = partial(_read_query, source, query)
        elif isinstance(source, ObjectStore) and not query:
            self.read = partial(_read_objects, source, path or "")
        else:
            raise MixatlasError("A database’s URL takes --query, and an object store’s --path.")
        self.name = path or Path(parts.database or "").name or parts.host or ""


def _read_query(
    database: Database, sql: str, reading: ReadOptions, progress: StageProgress
) -> Table:
    limits = settings().limits
    progress("Running the query", 0)
    batches = database.fetch(Query(sql, settings().max_source_seconds, limits))
    with tempfile.TemporaryFile() as file:
        if not write_parquet(batches, file, limits, lambda n: progress(count(n, "row"), 0)):
            raise MixatlasError("The query gave no rows.")
        file.seek(0)
        return read_table(file, reading, limits=limits)


def _read_objects(
    store: ObjectStore, path: str, reading: ReadOptions, progress: StageProgress
) -> Table:
    limits, seconds = settings().limits, settings().max_source_seconds
    found, table = call_within(seconds, lambda: store.matching(path)), None
    for at, each in enumerate(found):
        progress(printable(each.path), at / len(found))
        check_bytes(each.size or 0, limits.file_bytes, f"“{each.path}” is")
        with tempfile.TemporaryFile() as file:
            file.writelines(within(seconds, store.chunks(each.path)))
            file.seek(0)
            like = table.reading if table else None
            part = read_table(file, reading, filename=each.path, like=like, limits=limits)
        table = append(table, part, limits) if table else part
    assert table
    return table
