"""Let a job wait for others, and a worker say which lanes it serves."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("waits_for", sa.Uuid(), nullable=True))
    op.add_column("jobs", sa.Column("steps", sa.JSON(none_as_null=True), nullable=True))
    op.add_column("heartbeats", sa.Column("lanes", sa.JSON(none_as_null=True), nullable=True))
