"""Give schedules a key, a destination and recipients of notices, and runs what they scored."""

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    with op.batch_alter_table("schedules") as batch:
        batch.add_column(_flag("retrain", sa.true()))
        batch.add_column(sa.Column("key", sa.Text()))
        batch.add_column(sa.Column("place", sa.Text()))
        batch.add_column(sa.Column("seen_analysis_id", sa.Uuid()))
        batch.add_column(sa.Column("seen_edits", sa.Integer()))
        _add_reference(batch, "schedules", "connection_id", "connections")
        _add_reference(batch, "schedules", "scored_version_id", "dataset_versions", "SET NULL")
        _add_reference(batch, "schedules", "members_id", "blobs")
    with op.batch_alter_table("runs") as batch:
        batch.add_column(_flag("repeats", sa.false()))
        batch.add_column(sa.Column("withheld", sa.Text()))
        for name in ("rescored_drift", "scored", "movement"):
            batch.add_column(sa.Column(name, sa.JSON()))
        _add_reference(batch, "runs", "changes_id", "blobs")

    _create(
        "notice_recipients",
        _key("notice_recipients", "schedule_id", "schedules", "CASCADE"),
        _key("notice_recipients", "connection_id", "connections"),
        unique=("schedule_id", "connection_id"),
    )
    op.create_index("ix_notice_recipients_connection_id", "notice_recipients", ["connection_id"])
    _create(
        "notices",
        _key("notices", "project_id", "projects", "CASCADE"),
        _key("notices", "run_id", "runs", "CASCADE"),
        _key("notices", "recipient_id", "notice_recipients", "SET NULL"),
        _key("notices", "job_id", "jobs", "CASCADE"),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("recipient_name", "title", "body")
        ),
        unique=("run_id", "recipient_id"),
    )
    for columns in (["project_id", "created_at", "id"], ["recipient_id"], ["job_id"]):
        op.create_index(f"ix_notices_{'_'.join(columns)}", "notices", columns)


def _flag(name: str, default: sa.ColumnElement) -> sa.Column:
    return sa.Column(name, sa.Boolean(), nullable=False, server_default=default)


def _add_reference(
    batch: BatchOperations, table: str, column: str, to: str, ondelete: str | None = None
) -> None:
    batch.add_column(sa.Column(column, sa.Uuid()))
    batch.create_index(f"ix_{table}_{column}", [column])
    batch.create_foreign_key(f"fk_{table}_{column}", to, [column], ["id"], ondelete=ondelete)


def _key(table: str, column: str, to: str, ondelete: str | None = None) -> sa.Column:
    key = sa.ForeignKey(f"{to}.id", name=f"fk_{table}_{column}", ondelete=ondelete)
    return sa.Column(column, sa.Uuid(), key, nullable=ondelete == "SET NULL")


def _create(table: str, *columns: sa.Column, unique: tuple[str, str]) -> None:
    op.create_table(
        table,
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        *columns,
        sa.PrimaryKeyConstraint("id", name=f"pk_{table}"),
        sa.UniqueConstraint(*unique, name=f"uq_{table}_{'_'.join(unique)}"),
    )
