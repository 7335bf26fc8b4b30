"""Keep how each version of a prepared dataset was made, and the previews of preparations."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _owner(table: str, column: str, owner: str) -> sa.Column:
    key = sa.ForeignKey(f"{owner}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Uuid(), key, nullable=False)


def upgrade() -> None:
    op.create_table(
        "prepared_versions",
        _owner("prepared_versions", "version_id", "dataset_versions"),
        sa.Column("sql", sa.Text(), nullable=False),
        sa.Column("input_versions", sa.JSON(), nullable=False),
        sa.Column("findings", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("version_id", name="pk_prepared_versions"),
    )
    op.create_table(
        "previews",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        _owner("previews", "project_id", "projects"),
        _owner("previews", "dataset_id", "datasets"),
        _owner("previews", "job_id", "jobs"),
        sa.Column("origin", sa.JSON(), nullable=False),
        sa.Column("result", sa.JSON()),
        sa.Column("error", sa.Text()),
        sa.PrimaryKeyConstraint("id", name="pk_previews"),
    )
    for columns in (["dataset_id"], ["job_id"], ["project_id", "created_at", "id"]):
        op.create_index(f"ix_previews_{'_'.join(columns)}", "previews", columns)
