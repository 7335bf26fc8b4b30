"""What a version holds. It never changes, so all of it is cached and shared: do not alter it."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from uuid import UUID

import mixatlas
from mixatlas.kinds import Kind
from mixatlas.tables import ColumnSummary, Finding, Reading
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.caching import MiB, cached_by_size
from mixatlas_server.datasets.models import DatasetVersion
from mixatlas_server.datasets.schemas import ColumnKind, ColumnRead, Preview, ReadingRead
from mixatlas_server.errors import Conflict

_MOST_VALUES = 50
COLUMN_BYTES = 2000
"""What a column costs in memory apart from its cells: its name, its rule and its arrays."""


def _table_bytes(table: "mixatlas.Table") -> int:
    cell_bytes = {"categorical": 2, "ordered": 2, "identifier": 40, "text": 100}
    row_bytes = sum(cell_bytes.get(kind, 8) for kind in table.kinds.values())
    return len(table.frame) * row_bytes + COLUMN_BYTES * len(table.kinds) + MiB


@cached_by_size(1024 * MiB, _table_bytes)
def table_by_id(table_id: UUID) -> "mixatlas.Table":
    return mixatlas.Table.load(open_blob(table_id))


@cached_by_size(128 * MiB, lambda about: COLUMN_BYTES * len(about[0].columns) + MiB)
def _about(table_id: UUID) -> tuple[Reading, list[Finding]]:
    table = mixatlas.Table.load(open_blob(table_id), columns=[])
    return table.reading or Reading(), table.findings


@lru_cache(maxsize=2000)
def _summary(table_id: UUID, name: str) -> ColumnSummary:
    return table_by_id(table_id).summary([name])[0]


def load_table(version: DatasetVersion) -> "mixatlas.Table":
    return table_by_id(_table_id(version))


def load_reading(version: DatasetVersion) -> Reading:
    """Return a version's stored decisions, without loading its rows."""
    return _about(_table_id(version))[0]


def kinds_of(version: DatasetVersion) -> dict[str, Kind]:
    return load_reading(version).kinds


def with_kinds(kinds: Iterable[tuple[str, Kind]]) -> list[ColumnKind]:
    return [ColumnKind(name=name, kind=kind) for name, kind in kinds]


def reading_of(version: DatasetVersion) -> ReadingRead:
    reading, findings = _about(_table_id(version))
    return ReadingRead(
        settled=reading.options,
        sheets=list(reading.sheets),
        findings=findings,
        kinds=Counter(reading.kinds.values()),
    )


def find_columns(
    version: DatasetVersion, search: str, kind: Kind | None, hinted: bool
) -> list[str]:
    reading, findings = _about(_table_id(version))
    flagged = {name for found in findings if found.level == "hint" for name in found.columns}
    search = search.strip().casefold()
    return [
        name
        for name, own in reading.kinds.items()
        if search in name.casefold() and kind in (None, own) and (not hinted or name in flagged)
    ]


def describe_columns(version: DatasetVersion, names: list[str]) -> list[ColumnRead]:
    table_id = _table_id(version)
    reading, findings = _about(table_id)
    said: dict[str, list[Finding]] = {name: [] for name in names}
    for finding in findings:
        for name in said.keys() & finding.columns:
            said[name].append(finding.about(name))
    rules = {name: reading.columns[name] for name in names}
    return [
        ColumnRead(
            **dict(_summary(table_id, name)),
            markers=list(rule.markers),
            values=list(rule.values) if 0 < len(rule.values) <= _MOST_VALUES else None,
            findings=said[name],
        )
        for name, rule in rules.items()
    ]


def preview(version: DatasetVersion, rows: slice, columns: slice) -> Preview:
    table = load_table(version)
    return Preview(
        columns=with_kinds([*table.kinds.items()][columns]), rows=table.preview(rows, columns)
    )


def _table_id(version: DatasetVersion) -> UUID:
    if version.table_id is None:
        raise Conflict(f"“{version.filename}” has not been read: {version.job.why_no_result}")
    return version.table_id
