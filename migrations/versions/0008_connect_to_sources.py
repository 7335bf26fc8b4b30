"""Add connections, and datasets whose rows come from running an origin."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "connections",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("sealed_url", sa.Text(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_connections"),
    )
    op.create_table(
        "connection_grants",
        _granting("connection_id", "connections"),
        _granting("project_id", "projects"),
        sa.PrimaryKeyConstraint("connection_id", "project_id", name="pk_connection_grants"),
    )
    op.create_index("ix_connection_grants_project_id", "connection_grants", ["project_id"])
    with op.batch_alter_table("datasets") as batch:
        batch.add_column(sa.Column("origin", sa.JSON(), nullable=True))
        batch.add_column(sa.Column("connection_id", sa.Uuid(), nullable=True))
        batch.create_index("ix_datasets_connection_id", ["connection_id"])
        batch.create_foreign_key(
            "fk_datasets_connection_id", "connections", ["connection_id"], ["id"]
        )
    with op.batch_alter_table("dataset_versions") as batch:
        batch.add_column(sa.Column("origin", sa.JSON(), nullable=True))
        batch.alter_column("file_id", existing_type=sa.Uuid(), nullable=True)


def _granting(column: str, table: str) -> sa.Column:
    key = sa.ForeignKey(f"{table}.id", name=f"fk_connection_grants_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Uuid(), key, nullable=False)
