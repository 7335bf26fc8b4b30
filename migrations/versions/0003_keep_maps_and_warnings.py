"""Let a schedule delete its old maps, and a dismissed warning return when its run fails again."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("schedules", sa.Column("keep_maps", sa.Integer(), nullable=True))
    op.add_column("runs", sa.Column("dismissed_attempt", sa.Integer(), nullable=True))
    op.add_column(
        "runs", sa.Column("suspect", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute(
        "UPDATE runs SET dismissed_attempt = (SELECT attempt FROM jobs WHERE jobs.id = runs.job_id)"
        " WHERE dismissed"
    )
    op.drop_column("runs", "dismissed")
