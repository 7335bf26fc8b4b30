"""What a version holds. It never changes, so all of it is cached and shared: do not alter it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING
from uuid import UUID

import numpy as np

import mixatlas
from mixatlas.data.kinds import Kind
from mixatlas.data.row_weights import named_like_weights, survey_weights
from mixatlas.tables import ColumnSummary, Finding, Reading
from mixatlas.tables.scopes import of_layout
from mixatlas_server.blobs.files import open_blob
from mixatlas_server.caching import cached
from mixatlas_server.database.engine import new_session
from mixatlas_server.datasets.manifests import parts_up_to
from mixatlas_server.datasets.models import DatasetPart, DatasetVersion
from mixatlas_server.datasets.schemas import (
    CellPreview,
    ColumnKind,
    ColumnRead,
    FindingRead,
    ReadingRead,
)
from mixatlas_server.errors import Conflict

if TYPE_CHECKING:
    from mixatlas.tables.table_file import TableFile

_MOST_VALUES = 50
_RUN_ROWS = 5000


@cached()
def _parts(last_part_id: UUID) -> list[DatasetPart]:
    with new_session(transactions=False) as db:
        return parts_up_to(db, last_part_id)


def _by_table(parts: Sequence[DatasetPart]) -> list[list[DatasetPart]]:
    """Group the neighbouring parts that lie in one stored table."""
    return [list(run) for _, run in groupby(parts, lambda part: part.table_id)]


def stored_table(parts: Sequence[DatasetPart], findings: list[Finding]) -> "mixatlas.Table":
    """Return the parts as one table, which reads rows only when it is asked for them."""
    from mixatlas.tables.stored import Part, StoredTable

    ranges: list[Part] = []
    for part in parts:
        file, first, n_rows = _file(part.table_id), part.first_row, part.n_rows
        if ranges and ranges[-1].file is file and ranges[-1].first_row + ranges[-1].n_rows == first:
            before = ranges.pop()
            first, n_rows = before.first_row, before.n_rows + n_rows
        ranges.append(Part(file, first, n_rows))
    return StoredTable(ranges, findings)


@cached()
def table_by_id(last_part_id: UUID) -> "mixatlas.Table":
    findings = [Finding(**each.model_dump(exclude={"part"})) for each in _findings(last_part_id)]
    return stored_table(_parts(last_part_id), findings)


@cached()
def _file(table_id: UUID) -> "TableFile":
    from mixatlas.tables.table_file import TableFile

    return TableFile(partial(open_blob, table_id))


def stored_reading(table_id: UUID) -> Reading:
    return _file(table_id).about.reading or Reading()


def findings_in(parts: Sequence[DatasetPart]) -> list[FindingRead]:
    """Return what was found in the parts. A change of layout needs the one file that it is for."""
    ends = [run[-1] for run in _by_table(parts)]
    found = [(part.filename, _file(part.table_id).about.findings) for part in ends]
    joined = mixatlas.tables.join_findings(found)
    findings = []
    for finding, places in joined:
        part = ends[places[0]].file_id if len(places) == 1 else None
        changes = tuple(each for each in finding.changes if part or not of_layout(each.options))
        findings.append(FindingRead(**dict(finding) | {"changes": changes, "part": part}))
    return findings


@cached()
def _findings(last_part_id: UUID) -> list[FindingRead]:
    return findings_in(_parts(last_part_id))


@cached()
def _summaries(last_part_id: UUID, names: tuple[str, ...]) -> dict[str, ColumnSummary]:
    return dict(zip(names, table_by_id(last_part_id).summary(names), strict=True))


def load_table(version: DatasetVersion) -> "mixatlas.Table":
    """Return a version's table, without reading its rows."""
    return table_by_id(require_read(version))


def load_reading(version: DatasetVersion) -> Reading:
    """Return a version's stored decisions, without loading its rows."""
    return stored_reading(_parts(require_read(version))[-1].table_id)


def kinds_of(version: DatasetVersion) -> dict[str, Kind]:
    return load_reading(version).kinds


def offered_weights(version: DatasetVersion) -> list[str]:
    """Return the plain survey weights. Rows are read only if a name suggests one."""
    kinds = kinds_of(version)
    if not (names := named_like_weights(kinds)):
        return []
    table = load_table(version)
    # Sample a long table in a few runs of adjacent rows, so that few row groups are read.
    n_runs = 20 if table.is_long else 1
    starts = range(0, table.n_rows, -(-table.n_rows // n_runs))
    length = _RUN_ROWS if table.is_long else table.n_rows
    rows = np.unique(np.add.outer(starts, np.arange(length)).clip(max=table.n_rows - 1))
    return survey_weights(table.take(rows, names).frame, kinds)


def with_kinds(kinds: Iterable[tuple[str, Kind]]) -> list[ColumnKind]:
    return [ColumnKind(name=name, kind=kind) for name, kind in kinds]


def reading_of(version: DatasetVersion, part: DatasetPart) -> ReadingRead:
    of_file = stored_reading(part.table_id)
    return ReadingRead(
        settled=of_file.options,
        sheets=list(of_file.sheets),
        findings=_findings(require_read(version)),
        kinds=Counter(kinds_of(version).values()),
    )


def find_columns(
    version: DatasetVersion, search: str, kind: Kind | None, hinted: bool
) -> list[str]:
    reading, findings = load_reading(version), _findings(require_read(version))
    flagged = {name for found in findings if found.level == "hint" for name in found.columns}
    search, labels = search.strip().casefold(), reading.labels
    return [
        name
        for name, own in reading.kinds.items()
        if search in f"{name}\n{labels.get(name, '')}".casefold()
        and kind in (None, own)
        and (not hinted or name in flagged)
    ]


def describe_columns(version: DatasetVersion, names: list[str]) -> list[ColumnRead]:
    last_part_id = require_read(version)
    reading, findings = load_reading(version), _findings(last_part_id)
    said: dict[str, list[Finding]] = {name: [] for name in names}
    for finding in findings:
        for name in said.keys() & finding.columns:
            said[name].append(finding.about(name))
    rules = {name: reading.columns[name] for name in names}
    summaries = _summaries(last_part_id, tuple(names))
    return [
        ColumnRead(
            **dict(summaries[name]),
            markers=list(rule.markers),
            values=list(rule.values) if 0 < len(rule.values) <= _MOST_VALUES else None,
            separator=rule.separator,
            findings=said[name],
        )
        for name, rule in rules.items()
    ]


def preview(version: DatasetVersion, rows: slice, columns: slice) -> CellPreview:
    table = load_table(version)
    return CellPreview(
        columns=with_kinds([*table.kinds.items()][columns]), rows=table.preview(rows, columns)
    )


def require_read(version: DatasetVersion) -> UUID:
    """Return the id of a version's last part, which stands for all of its rows."""
    if version.last_part_id is None:
        raise Conflict(f"“{version.filename}” has not been read: {version.job.why_no_result}")
    return version.last_part_id
