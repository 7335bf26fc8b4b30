"""Keep the files that export jobs write."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    owners = {"project_id": "projects", "analysis_id": "analyses", "job_id": "jobs"}
    op.create_table(
        "exports",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        *(
            sa.Column(
                column,
                sa.Uuid(),
                sa.ForeignKey(f"{table}.id", name=f"fk_exports_{column}", ondelete="CASCADE"),
                nullable=False,
            )
            for column, table in owners.items()
        ),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("file_id", sa.Uuid(), sa.ForeignKey("blobs.id", name="fk_exports_file_id")),
        sa.Column("used_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_exports"),
        sa.UniqueConstraint("analysis_id", "key", name="uq_exports_analysis_id_key"),
    )
    for columns in (["job_id"], ["file_id"], ["project_id", "created_at", "id"]):
        op.create_index(f"ix_exports_{'_'.join(columns)}", "exports", columns)
