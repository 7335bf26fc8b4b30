"""What a version holds. It never changes, so all of it is cached and shared: do not alter it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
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
    ColumnKind,
    ColumnRead,
    FindingRead,
    Preview,
    ReadingRead,
)
from mixatlas_server.errors import Conflict

_MOST_VALUES = 50


@cached()
def _parts(last_part_id: UUID) -> list[DatasetPart]:
    with new_session(transactions=False) as db:
        return parts_up_to(db, last_part_id)


def _by_table(parts: Sequence[DatasetPart]) -> list[list[DatasetPart]]:
    """Group the neighbouring parts that lie in one stored table."""
    return [list(run) for _, run in groupby(parts, lambda part: part.table_id)]


def stored_tables(parts: Sequence[DatasetPart]) -> Iterator["mixatlas.Table"]:
    """Yield the parts' rows in order, loading one stored table at a time."""
    for run in _by_table(parts):
        table = mixatlas.Table.load(open_blob(run[0].table_id))
        if sum(part.n_rows for part in run) < len(table.frame):
            table = table.take(np.concatenate([p.first_row + np.arange(p.n_rows) for p in run]))
        yield table


@cached()
def table_by_id(last_part_id: UUID) -> "mixatlas.Table":
    findings = [Finding(**each.model_dump(exclude={"part"})) for each in _findings(last_part_id)]
    return mixatlas.tables.join(list(stored_tables(_parts(last_part_id))), findings)


@cached()
def _about(table_id: UUID) -> tuple[Reading, list[Finding]]:
    table = mixatlas.Table.load(open_blob(table_id), columns=[])
    return table.reading or Reading(), table.findings


def stored_reading(table_id: UUID) -> Reading:
    return _about(table_id)[0]


def findings_in(parts: Sequence[DatasetPart]) -> list[FindingRead]:
    """Return what was found in the parts. A change of layout needs the one file that it is for."""
    ends = [run[-1] for run in _by_table(parts)]
    joined = mixatlas.tables.join_findings([(p.filename, _about(p.table_id)[1]) for p in ends])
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
def _summary(last_part_id: UUID, name: str) -> ColumnSummary:
    return table_by_id(last_part_id).summary([name])[0]


def load_table(version: DatasetVersion) -> "mixatlas.Table":
    return table_by_id(require_read(version))


def load_reading(version: DatasetVersion) -> Reading:
    """Return a version's stored decisions, without loading its rows."""
    return stored_reading(_parts(require_read(version))[-1].table_id)


def kinds_of(version: DatasetVersion) -> dict[str, Kind]:
    return load_reading(version).kinds


def offered_weights(version: DatasetVersion) -> list[str]:
    """Return the plain survey weights. The rows are loaded only if a name suggests one."""
    kinds = kinds_of(version)
    return survey_weights(load_table(version).frame, kinds) if named_like_weights(kinds) else []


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
    return [
        ColumnRead(
            **dict(_summary(last_part_id, name)),
            markers=list(rule.markers),
            values=list(rule.values) if 0 < len(rule.values) <= _MOST_VALUES else None,
            separator=rule.separator,
            findings=said[name],
        )
        for name, rule in rules.items()
    ]


def preview(version: DatasetVersion, rows: slice, columns: slice) -> Preview:
    table = load_table(version)
    return Preview(
        columns=with_kinds([*table.kinds.items()][columns]), rows=table.preview(rows, columns)
    )


def require_read(version: DatasetVersion) -> UUID:
    """Return the id of a version's last part, which stands for all of its rows."""
    if version.last_part_id is None:
        raise Conflict(f"“{version.filename}” has not been read: {version.job.why_no_result}")
    return version.last_part_id
