"""Make each version a manifest of parts, keep a scored file's upload, and compress small blobs.

A version used to hold one table of all its rows. That table is kept as it is, and each of the
version's files becomes a part that names its range of rows there.
"""

from itertools import groupby
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_OF_DATASET = ("kinds", "markers", "orders", "missing", "stand_ins", "unify_case")
_JSON = sa.JSON(none_as_null=True)

Row = dict[str, Any]


def _columns(**types: Any) -> list[sa.ColumnClause[Any]]:
    return [sa.column(name, type_) for name, type_ in types.items()]


_versions = sa.table(
    "dataset_versions",
    *_columns(id=sa.Uuid, dataset_id=sa.Uuid, job_id=sa.Uuid, file_id=sa.Uuid, table_id=sa.Uuid),
    *_columns(last_part_id=sa.Uuid, basis_id=sa.Uuid, created_at=sa.DateTime),
    *_columns(number=sa.Integer, previous=sa.Integer, sent_as=sa.Integer, n_rows=sa.Integer),
    *_columns(filename=sa.Text, mode=sa.Text, action=sa.Text, superseded=sa.Boolean),
    *_columns(afresh=sa.Boolean, duplicate=sa.Boolean, options=_JSON, change=_JSON, sheets=_JSON),
)
_jobs = sa.table("jobs", *_columns(id=sa.Uuid, state=sa.Text, started_at=sa.DateTime))
_activity = sa.table(
    "activity", *_columns(subject_id=sa.Uuid, action=sa.Text, created_at=sa.DateTime)
)
_REQUIRED = {
    "action": sa.Text(),
    "change": _JSON,
    "afresh": sa.Boolean(),
    "duplicate": sa.Boolean(),
    "sent_as": sa.Integer(),
    "sheets": _JSON,
    "superseded": sa.Boolean(),
}


def _refer(batch: Any, table: str, column: str, target: str) -> None:
    batch.add_column(sa.Column(column, sa.Uuid()))
    batch.create_foreign_key(f"fk_{table}_{column}", target, [column], ["id"])
    batch.create_index(f"ix_{table}_{column}", [column])


def upgrade() -> None:
    op.add_column(
        "blobs", sa.Column("deflated", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    with op.batch_alter_table("scorings") as batch:
        _refer(batch, "scorings", "result_id", "blobs")
    op.execute("UPDATE scorings SET result_id = file_id WHERE summary IS NOT NULL")

    op.add_column("datasets", sa.Column("last_number", sa.Integer()))
    op.execute(
        "UPDATE datasets SET last_number = "
        "(SELECT coalesce(max(number), 0) FROM dataset_versions WHERE dataset_id = datasets.id)"
    )
    with op.batch_alter_table("datasets") as batch:
        batch.alter_column("last_number", nullable=False)

    parts = _create_parts()
    with op.batch_alter_table("dataset_versions") as batch:
        for name, type_ in (_REQUIRED | {"question": sa.Text()}).items():
            batch.add_column(sa.Column(name, type_))
        _refer(batch, "dataset_versions", "last_part_id", "dataset_parts")
        _refer(batch, "dataset_versions", "basis_id", "blobs")
    _convert(parts)
    with op.batch_alter_table("dataset_versions") as batch:
        for name in _REQUIRED:
            batch.alter_column(name, nullable=False)
        batch.drop_index("ix_dataset_versions_table_id")
        batch.drop_constraint("fk_dataset_versions_table_id", type_="foreignkey")
        batch.drop_column("table_id")
        batch.drop_column("previous")


def _create_parts() -> sa.Table:
    def reference(column: str, target: str, **options: Any) -> sa.Column[UUID]:
        key = sa.ForeignKey(f"{target}.id", name=f"fk_dataset_parts_{column}", **options)
        return sa.Column(column, sa.Uuid(), key, nullable=column == "previous_id", index=True)

    return op.create_table(
        "dataset_parts",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        reference("dataset_id", "datasets", ondelete="CASCADE"),
        reference("previous_id", "dataset_parts"),
        sa.Column("filename", sa.Text(), nullable=False),
        reference("file_id", "blobs"),
        sa.Column("digest", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        reference("table_id", "blobs"),
        sa.Column("first_row", sa.Integer(), nullable=False),
        sa.Column("n_rows", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_dataset_parts"),
    )


def _convert(parts: sa.Table) -> None:
    database = op.get_bind()
    retries = sa.select(_activity.c.subject_id, sa.func.max(_activity.c.created_at))
    retries = retries.where(_activity.c.action.like("retried the job%"))
    retried_at = dict(database.execute(retries.group_by(_activity.c.subject_id)).all())
    query = sa.select(_versions, _jobs.c.state, _jobs.c.started_at)
    query = query.join(_jobs, _jobs.c.id == _versions.c.job_id)
    rows = database.execute(query.order_by(_versions.c.dataset_id, _versions.c.number)).mappings()
    for _, group in groupby(rows.all(), lambda row: row["dataset_id"]):
        history = [dict(row, retried_at=retried_at.get(row["job_id"])) for row in group]
        for version in history:
            values = _request(version, history)
            if version["table_id"]:
                _trace(version, history)
                made = _parts(version)
                database.execute(parts.insert(), made)
                values |= {
                    "last_part_id": made[-1]["id"],
                    "basis_id": version["basis"],
                    "options": version["settings"] | made[-1]["options"],
                }
            database.execute(_versions.update().filter_by(id=version["id"]).values(values))


def _request(version: Row, history: list[Row]) -> Row:
    """Say what a version asked for, and whether it still waits."""
    number = version["number"]
    same_file = [other for other in history if other["file_id"] == version["file_id"]]
    first_read = min((other["number"] for other in same_file if other["table_id"]), default=number)
    is_correction = first_read < number
    is_overtaken = same_file[-1] is not version or (
        version["mode"] == "replace" and any(other["table_id"] for other in history[number:])
    )
    has_ended = version["state"] in ("failed", "cancelled")
    return {
        "action": "correct" if is_correction else version["mode"],
        "change": {name: value for name, value in version["options"].items() if value is not None},
        "afresh": False,
        "duplicate": False,
        "sent_as": number if is_correction else same_file[0]["number"],
        "sheets": [],
        "superseded": has_ended and is_overtaken and not is_correction,
    }


def _trace(version: Row, history: list[Row]) -> None:
    """Work out a version's files and settings from those of the version that it was built on.

    Should it hold rows of another version too, they count as those of its last file. They are
    kept even so, since a file that gives another number of rows is not read again.
    """
    base = next(
        (
            other
            for other in reversed(history[: version["previous"] or 0])
            if other["table_id"]
            and not (other["retried_at"] and other["retried_at"] > version["started_at"])
        ),
        None,
    )
    stated = {name: value for name, value in version["options"].items() if value is not None}
    settings = dict(base["settings"]) if base else {}
    for name in stated.keys() & _OF_DATASET:
        value = stated.pop(name)
        settings[name] = settings.get(name, {}) | value if isinstance(value, dict) else value
    files, basis, n_rows = [], base and base["table_id"], version["n_rows"]
    if base and version["mode"] == "append" and base["n_rows"] < n_rows:
        files, basis, n_rows = base["files"], base["basis"], n_rows - base["n_rows"]
    own = {"filename": version["filename"], "file_id": version["file_id"], "options": stated}
    version |= {"files": [*files, own | {"n_rows": n_rows}], "settings": settings, "basis": basis}


def _parts(version: Row) -> list[Row]:
    shared = {name: version[name] for name in ("dataset_id", "table_id", "created_at")}
    parts: list[Row] = []
    previous_id, first_row = None, 0
    for file in version["files"]:
        place = {"id": uuid4(), "previous_id": previous_id, "first_row": first_row}
        parts.append(file | shared | place)
        previous_id, first_row = place["id"], first_row + file["n_rows"]
    return parts
